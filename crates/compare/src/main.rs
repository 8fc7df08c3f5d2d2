//! `compare`: parse, validate, run, print.

mod check;
mod cli;
mod devices;
mod diff;
mod explain;
#[cfg(target_os = "linux")]
mod grade;
mod list;
mod output;
mod profile;
mod reading;
mod report;
mod sharding;
mod sort;
mod sweep;

use anyhow::Result;
use clap::{CommandFactory, Parser};
use cli::{Cli, Command};
use gpusort_core::GpuSort;
use gpusort_foreign::{Nvcc, Submission};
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
            ExitCode::from(if error.downcast_ref().is_some_and(is_failure) { 1 } else { 2 })
        }
    }
}

/// Whether a sort is to blame, and not what it was asked or what the machine lacks.
fn is_failure(error: &gpusort_core::Error) -> bool {
    use gpusort_core::Error::{Device, Foreign};
    use gpusort_device::Error::{Compile, Driver, Fault};
    matches!(error, Foreign { .. } | Device(Compile { .. } | Driver { .. } | Fault { .. }))
}

fn run(cli: Cli) -> Result<Outcome> {
    let nvcc = cli.cub_include.as_deref().map(Nvcc::with_cub).transpose()?;
    let mut sorts = compare::algorithms(nvcc.unwrap_or_default());
    #[cfg(target_os = "linux")]
    if gpusort_grade::is_child() {
        gpusort_grade::serve(&sorts);
    }
    let (sharded, rank) =
        if cli.command.is_none() { cli.sweep.sharded()? } else { Default::default() };
    if let Some(row) = sorts.iter_mut().find(|sort| sort.info().name == sharded.info().name) {
        *row = Box::new(sharded);
    }
    let submissions = cli.sweep.submissions()?;
    let entries: Vec<_> = submissions.iter().map(Submission::entry).collect();
    sorts.extend(submissions.into_iter().map(|submission| Box::new(submission) as _));
    if worker::is_worker() {
        worker::serve(&sorts);
        return Ok(Outcome::Right);
    }
    let known: Vec<_> = sorts.iter().map(|sort| sort.info()).collect();
    match cli.command {
        None => sweep::run(&cli.sweep, &known, &entries, rank),
        Some(Command::Check(arguments)) => check::run(&arguments, &known),
        Some(Command::List) => list::run(&known),
        Some(Command::Sort(arguments)) => sort::run(&arguments, &sorts),
        Some(Command::Report(arguments)) => report::run(&arguments),
        Some(Command::Diff(arguments)) => diff::run(&arguments),
        Some(Command::Profile(arguments)) => profile::run(&arguments, &sorts),
        Some(Command::Explain(arguments)) => explain::run(&arguments, &sorts),
        #[cfg(target_os = "linux")]
        Some(Command::Grade(arguments)) => grade::run(&arguments, &known),
        #[cfg(target_os = "linux")]
        Some(Command::Kit(arguments)) => grade::kit(&arguments, &known),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "compare", &mut script);
            output::print(&String::from_utf8_lossy(&script)).map(|()| Outcome::Right)
        }
    }
}
