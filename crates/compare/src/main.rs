//! `compare`: parse, validate, run, print.

mod check;
mod cli;
mod list;
mod output;
mod sweep;

use anyhow::Result;
use clap::Parser;
use cli::{Cli, Command};
use gpusort_foreign::Nvcc;
use gpusort_measure::worker;
use std::process::ExitCode;

/// Whether every sort that ran was right.
#[must_use]
enum Outcome {
    Right,
    Faulty,
}

fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(Outcome::Right) => ExitCode::SUCCESS,
        Ok(Outcome::Faulty) => ExitCode::from(1),
        Err(error) => {
            output::note(&format!("error: {error:#}"));
            ExitCode::from(2)
        }
    }
}

fn run(cli: Cli) -> Result<Outcome> {
    let nvcc = cli.cub_include.as_deref().map(Nvcc::with_cub).transpose()?;
    let sorts = compare::algorithms(nvcc.unwrap_or_default());
    if worker::is_worker() {
        worker::serve(&sorts);
        return Ok(Outcome::Right);
    }
    let known: Vec<_> = sorts.iter().map(|sort| sort.info()).collect();
    match cli.command {
        None => sweep::run(cli.sweep, &known),
        Some(Command::Check(arguments)) => check::run(&arguments, &known),
        Some(Command::List) => list::run(&known),
    }
}
