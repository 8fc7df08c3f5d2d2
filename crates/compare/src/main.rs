//! The `compare` command, with no sorts but its own.

fn main() -> std::process::ExitCode {
    compare::main_with(Vec::new())
}
