//! Builds the command into `OUT_DIR`, from where maturin puts it in the wheel. It is a program of its own, since it
//! starts itself again as a worker and copies itself into an autograder.

use std::env::var;
use std::path::PathBuf;
use std::process::Command;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    if var("CARGO_FEATURE_COMMAND").is_err() {
        return Ok(());
    }
    for source in ["..", "../../kernels", "../../reports", "../../Cargo.toml", "../../Cargo.lock"] {
        println!("cargo::rerun-if-changed={source}");
    }
    let (out, target) = (PathBuf::from(var("OUT_DIR")?), var("TARGET")?);
    // The outer build holds the lock of its own folder. The `dev` profile is the one that the README's commands use.
    let status = Command::new(var("CARGO")?)
        .args([
            "build",
            "--locked",
            "--package",
            "compare",
            "--bin",
            "compare",
            "--target",
            &target,
            "--target-dir",
        ])
        .arg(out.join("build"))
        .envs([("CARGO_INCREMENTAL", "0"), ("CARGO_PROFILE_DEV_STRIP", "symbols")])
        .status()?;
    if !status.success() {
        return Err("the command did not build".into());
    }
    let name = if target.contains("windows") { "compare.exe" } else { "compare" };
    std::fs::copy(out.join("build").join(target).join("debug").join(name), out.join(name))?;
    Ok(())
}
