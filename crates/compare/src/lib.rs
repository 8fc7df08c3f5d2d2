//! The `compare` command, as a function that also takes sorts of your own.

mod algorithms;
mod calibrate;
mod check;
mod cli;
mod devices;
mod diff;
mod doctor;
mod drawing;
mod ending;
#[cfg(target_os = "linux")]
mod estimates;
mod explain;
#[cfg(target_os = "linux")]
mod grade;
#[cfg(target_os = "linux")]
mod inspect;
mod list;
mod names;
mod output;
mod profile;
mod reading;
mod report;
#[cfg(target_os = "linux")]
mod run;
mod setup;
mod sharding;
mod sort;
mod submissions;
mod sweep;
mod warm;

#[doc(hidden)]
pub use algorithms::{DEFAULT, NOT_IN_ALL, algorithms};
#[doc(hidden)]
pub use ending::Allocator;

use anyhow::Result;
use clap::{CommandFactory, Parser};
use cli::{Cli, Command};
use gpusort_core::GpuSort;
use gpusort_foreign::Nvcc;
use gpusort_measure::worker;
use output::Outcome;
use std::process::ExitCode;

/// Does what this process's arguments ask of `compare`, with `own` sorts beside the built-in ones. They
/// join the default sweep, the conformance suite of `check`, and the other commands.
///
/// Call it first in `main`. Sorts run in worker processes, which are this same program started again.
///
/// ```no_run
/// # use gpusort_radix::Radix as MySort;
/// fn main() -> std::process::ExitCode {
///     compare::main_with(vec![Box::new(MySort)])
/// }
/// ```
pub fn main_with(own: Vec<Box<dyn GpuSort>>) -> ExitCode {
    match run(Cli::parse(), own) {
        Ok(Outcome::Right) => ExitCode::SUCCESS,
        Ok(Outcome::Faulty) => ExitCode::from(1),
        Ok(Outcome::Status(status)) => ExitCode::from(status),
        Err(error) => {
            output::note(&format!("error: {error:#}"));
            ExitCode::from(if error.downcast_ref().is_some_and(is_failure) { 1 } else { 2 })
        }
    }
}

/// Parses a command line, and runs nothing.
#[doc(hidden)]
pub fn check_arguments<'a>(words: impl Iterator<Item = &'a str>) -> Result<(), clap::Error> {
    Cli::try_parse_from(["compare"].into_iter().chain(words)).map(drop)
}

/// Whether a sort is to blame, and not what it was asked or what the machine lacks.
fn is_failure(error: &gpusort_core::Error) -> bool {
    use gpusort_core::Error::{Device, Foreign};
    use gpusort_device::Error::{Compile, Driver, Fault};
    matches!(error, Foreign { .. } | Device(Compile { .. } | Driver { .. } | Fault { .. }))
}

fn run(cli: Cli, own: Vec<Box<dyn GpuSort>>) -> Result<Outcome> {
    let nvcc = || cli.cub_include.as_deref().map_or(Ok(Nvcc::default()), Nvcc::with_cub);
    let mut sorts = algorithms(nvcc()?);
    let mut usual = cli.sweep.usual_algorithms(&sorts);
    usual.splice(..0, own.iter().map(|sort| sort.info().name));
    own.into_iter().try_for_each(|sort| algorithms::add(&mut sorts, sort))?;
    #[cfg(target_os = "linux")]
    if gpusort_grade::is_child() {
        gpusort_grade::serve(&sorts);
    }
    let (sharded, rank) =
        if cli.command.is_none() { cli.sweep.sharded()? } else { Default::default() };
    if let Some(row) = sorts.iter_mut().find(|sort| sort.info().name == sharded.info().name) {
        *row = Box::new(sharded);
    }
    let (rows, entries): (Vec<_>, Vec<_>) = cli.sweep.submissions.rows()?.into_iter().unzip();
    sorts.extend(rows);
    if worker::is_worker() {
        worker::serve(&sorts);
        return Ok(Outcome::Right);
    }
    #[cfg(unix)]
    ending::watch_for_signals();
    let known: Vec<_> = sorts.iter().map(|sort| sort.info()).collect();
    match cli.command {
        None => sweep::run(&cli.sweep, &known, &usual, &entries, rank),
        Some(Command::Check(arguments)) => check::run(&arguments, &known),
        Some(Command::List) => list::run(&known, &usual),
        Some(Command::Doctor) => doctor::run(&nvcc()?),
        Some(Command::Setup) => setup::run(),
        Some(Command::Sort(arguments)) => sort::run(&arguments, &sorts),
        Some(Command::Warm(arguments)) => warm::run(&arguments),
        Some(Command::Report(arguments)) => report::run(&arguments),
        Some(Command::Diff(arguments)) => diff::run(&arguments),
        Some(Command::Profile(arguments)) => profile::run(&arguments, &sorts),
        Some(Command::Calibrate(arguments)) => calibrate::run(&arguments),
        Some(Command::Explain(arguments)) => explain::run(&arguments, &sorts),
        #[cfg(target_os = "linux")]
        Some(Command::Inspect(arguments)) => inspect::run(&arguments, &sorts),
        #[cfg(target_os = "linux")]
        Some(Command::Grade(arguments)) => grade::run(arguments, &known),
        #[cfg(target_os = "linux")]
        Some(Command::Kit(arguments)) => grade::kit(&arguments, &known),
        #[cfg(target_os = "linux")]
        Some(Command::CheckAssignment(arguments)) => grade::check_assignment(&arguments),
        #[cfg(target_os = "linux")]
        Some(Command::Run(arguments)) => run::run(&arguments),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "compare", &mut script);
            output::print(&String::from_utf8_lossy(&script)).map(|()| Outcome::Right)
        }
    }
}
