//! `compare check`.

use crate::names::choose_algorithms;
use crate::output::{Outcome, note, print, progress_bar};
use anyhow::Result;
use clap::{Args, ValueEnum};
use gpusort_core::Info;
use gpusort_measure::conformance::Depth;
use gpusort_measure::{Check, CheckDevice, Status, Verdict};

#[derive(Args)]
pub struct CheckArgs {
    /// Algorithms, or `all`; see `compare list`
    #[arg(long, value_name = "A,B", value_delimiter = ',', default_value = "all")]
    algos: Vec<String>,
    /// Where kernels run
    #[arg(long, value_enum, default_value = "auto")]
    device: CheckOn,
    /// Run few enough cases for compute-sanitizer
    #[arg(long)]
    quick: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum CheckOn {
    /// On the GPU if there is one; otherwise on the emulator
    Auto,
    /// On the GPU; fail if there is none
    Gpu,
    /// On the CPU, through the emulator
    Emulator,
}

pub fn run(arguments: &CheckArgs, known: &[Info]) -> Result<Outcome> {
    let mut check = Check::new(choose_algorithms(&arguments.algos, known)?);
    check.depth = if arguments.quick { Depth::Quick } else { Depth::Full };
    check.device = match arguments.device {
        CheckOn::Auto => CheckDevice::Auto,
        CheckOn::Gpu => CheckDevice::Gpu,
        CheckOn::Emulator => CheckDevice::Emulator,
    };

    let bar = progress_bar("{spinner} checking {elapsed}")?;
    // A failure to print shows again in the last line.
    let verdicts = check.run(
        |warning| bar.suspend(|| note(warning)),
        |verdict| drop(bar.suspend(|| print(&line(verdict)))),
    )?;
    drop(bar);

    let count =
        |test: fn(Status) -> bool| verdicts.iter().filter(|verdict| test(verdict.status)).count();
    let (passed, failed, skipped) =
        (count(|s| s == Status::Ok), count(Status::is_fault), count(|s| s == Status::Skipped));
    print(&format!("{passed} passed, {failed} failed, {skipped} skipped\n"))?;
    Ok(if failed > 0 { Outcome::Faulty } else { Outcome::Right })
}

fn line(verdict: &Verdict) -> String {
    let Verdict { algorithm, device, status, cases, reason, .. } = verdict;
    let status =
        if status.is_fault() { status.to_string().to_uppercase() } else { status.to_string() };
    let detail = reason.clone().unwrap_or_else(|| format!("{cases} cases"));
    format!("{status:<8}{algorithm:<19} on {device}: {detail}\n")
}
