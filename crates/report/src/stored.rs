//! The results that come with the program: an H100's times, and the built-in sorts' counts.

use crate::units::date;
use gpusort_core::Family;
use gpusort_measure::{Cell, Results, Status};
use std::collections::HashSet;
use std::sync::LazyLock;

static SWEEPS: LazyLock<Vec<Results>> = LazyLock::new(|| gpusort_stored::SWEEPS.map(parse).into());
static COUNTS: LazyLock<Results> = LazyLock::new(|| parse(gpusort_stored::COUNTS));

fn parse(text: &str) -> Results {
    serde_json::from_str(text).expect("a test reads every stored sweep")
}

/// Which GPU, when, and with which release.
pub fn credit(results: &Results) -> String {
    let card = results.machine.gpu.as_ref().map_or("", |gpu| &gpu.name);
    let version = results.versions.get("gpusort").map_or("", String::as_str);
    format!("{card}, {}, gpusort {version}", date(results.started_unix))
}

/// For a sweep that lacked a GPU: the stored sweep that has most of the cells that it skipped, cut down to those
/// and the copies beside them.
pub fn stand_in(own: &Results) -> Option<Results> {
    let skipped =
        own.cells.iter().filter(|cell| own.lacked_gpu() && cell.status == Status::Skipped);
    let is_on_gpu = |cell: &&Cell| {
        own.algorithms.iter().any(|sort| sort.name == cell.algorithm && sort.family != Family::Cpu)
    };
    let wanted: HashSet<_> =
        skipped.filter(is_on_gpu).map(|cell| (&*cell.algorithm, cell.input(), cell.n)).collect();
    wanted.iter().next()?;
    let suits = |cell: &Cell| {
        cell.status == Status::Ok && wanted.contains(&(&*cell.algorithm, cell.input(), cell.n))
    };
    let count = |sweep: &&Results| sweep.cells.iter().filter(|cell| suits(cell)).count();
    let best = SWEEPS.iter().rev().max_by_key(count).filter(|sweep| count(sweep) > 0)?;
    let problems: HashSet<_> =
        best.cells.iter().filter(|cell| suits(cell)).map(|cell| (cell.input(), cell.n)).collect();
    let mut results = best.clone();
    results.retain(|sort, cell| {
        suits(cell) || (sort.family == Family::Floor && problems.contains(&(cell.input(), cell.n)))
    });
    results.emulated = stored_counts(&results);
    Some(results)
}

/// The counts that this version's kernels have on the cells that `results` timed, as far as they are stored.
pub fn stored_counts(results: &Results) -> Vec<Cell> {
    let timed = results.cells.iter().filter(|cell| cell.status == Status::Ok);
    let timed: HashSet<_> = timed.map(|cell| (&cell.algorithm, cell.input(), cell.n)).collect();
    let is_timed = |cell: &&Cell| timed.contains(&(&cell.algorithm, cell.input(), cell.n));
    COUNTS.emulated.iter().filter(|cell| cell.counts.is_some()).filter(is_timed).cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stored_results_are_whole_and_of_an_h100() {
        for sweep in SWEEPS.iter() {
            assert!(credit(sweep).contains("H100") && !sweep.has_faults(), "{:?}", sweep.command);
        }
        assert!(stored_counts(&SWEEPS[0]).iter().any(|cell| cell.algorithm == "radix"));
    }
}
