//! The `compare` command, with no sorts but its own.

#[global_allocator]
static ALLOCATOR: compare::Allocator = compare::Allocator;

fn main() -> std::process::ExitCode {
    compare::main_with(Vec::new())
}
