//! `compare`, with no subcommand.

use crate::Outcome;
use crate::cli::{SweepArgs, SweepOn, choose_algorithms};
use crate::output::{note, print, progress_bar};
use anyhow::Result;
use gpusort_core::Info;
use gpusort_measure::{Progress, Sweep, SweepDevice, format_size};
use gpusort_report::Folder;

pub fn run(arguments: SweepArgs, known: &[Info]) -> Result<Outcome> {
    let mut sweep = Sweep::new(choose_algorithms(&arguments.algos, known)?, arguments.sizes.0);
    (sweep.keys, sweep.values, sweep.distributions) =
        (arguments.types.0, arguments.values.0, arguments.dists.0);
    (sweep.budget, sweep.seed) = (arguments.budget, arguments.seed);
    sweep.device = match arguments.device {
        SweepOn::Auto => SweepDevice::Auto,
        SweepOn::Gpu => SweepDevice::Gpu,
        SweepOn::Cpu => SweepDevice::Cpu,
    };
    let mut folder = Folder::open(&arguments.out)?;

    let bar = progress_bar("{bar:30} {pos}/{len} {elapsed:>3} {wide_msg}")?;
    let results = sweep.run(|progress| {
        match progress {
            Progress::Started { cells, no_gpu, .. } => {
                if let Some(reason) = no_gpu {
                    bar.suspend(|| note(&format!("GPU rows are skipped: {reason}")));
                }
                bar.set_length(cells as u64);
                bar.set_message("compiling");
            }
            Progress::Measuring(cell) => {
                bar.set_message(format!(
                    "{}, {} {} {}",
                    cell.algorithm,
                    format_size(cell.n),
                    cell.distribution,
                    cell.key
                ));
            }
            Progress::Measured(results) => {
                folder.update(results)?;
                if let Some(cell) = results.cells.last().filter(|cell| cell.status.is_fault()) {
                    bar.suspend(|| note(&gpusort_report::verdict(cell)));
                }
                bar.inc(1);
            }
            _ => {}
        }
        Ok(())
    })?;
    drop(bar);

    print(&gpusort_report::table(&results))?;
    note(&format!("Results and plots are in {}", arguments.out.display()));
    Ok(if results.has_faults() { Outcome::Faulty } else { Outcome::Right })
}
