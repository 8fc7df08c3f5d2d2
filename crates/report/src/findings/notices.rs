//! What a reader must know before trusting the findings.

use crate::Report;
use crate::forecast::gpus;
use crate::lists::{grouped, in_words};
use crate::panel::Panel;
use crate::report::{Origin, Run};

/// Other programs that take more of the CPU than this move its times by more than their noise.
const BUSY: f64 = 0.15;

/// Warnings, and then which times were not measured by the sweep.
pub fn notices(report: &Report, panels: &[Panel]) -> Vec<String> {
    report.runs.iter().flat_map(warnings).chain(sources(report, panels)).collect()
}

fn names<'n>(all: impl Iterator<Item = &'n str>) -> Option<String> {
    let names = Vec::from_iter(grouped(all, |name| *name).iter().map(|same| same[0]));
    (!names.is_empty()).then(|| in_words(&names))
}

fn warnings(run: &Run) -> Vec<String> {
    let results = &run.results;
    let faulty =
        results.cells.iter().chain(&results.emulated).filter(|cell| cell.status.is_fault());
    let faults = names(faulty.map(|cell| &*cell.algorithm))
        .map(|names| format!("WRONG OR FAILED: {names}. A run that went wrong has no time."));
    let stopped =
        (!results.complete).then(|| "The sweep had not ended when this was saved.".into());
    let has_times = results.cells.iter().any(|cell| cell.time().is_some());
    let busy = results.busy_share.filter(|&share| share > BUSY && has_times).map(|share| {
        format!(
            "The machine was busy: other programs took about {:.0}% of the CPU, so the CPU's times are too long and uneven. Close them and run again.",
            100.0 * share
        )
    });
    let unsorted = results.algorithms.iter().filter(|sort| sort.unsorted).map(|sort| {
        format!("{} does less than the other sorts: its result is unsorted, and differs from run to run.", sort.name)
    });
    let all = [faults, stopped, busy].into_iter().flatten().chain(unsorted);
    all.map(|sentence| run.credited(&sentence)).collect()
}

fn sources(report: &Report, panels: &[Panel]) -> Option<String> {
    let has_stored = report.runs.iter().any(|run| run.origin == Origin::Stored);
    let stored = has_stored.then(|| {
        "This machine has no GPU, so the GPU sorts' times are stored ones, measured on another machine's H100.".into()
    });
    let forecasts = || panels.iter().flat_map(|panel| &panel.forecasts);
    let estimated = names(forecasts().map(|it| &*it.sort.name)).map(|names| {
        format!(
            "The times of {names} are estimates from a model of the {}. The true time is expected within the range in brackets, plus any work that the sort's own code does on the CPU.",
            gpus(forecasts())
        )
    });
    let difference = (has_stored && estimated.is_some()).then(|| {
        "An estimate includes calling the sort on an idle GPU and waiting for it. The stored times leave out that cost: about 15 µs, or more for a sort of many short launches.".into()
    });
    let sentences = Vec::from_iter([stored, estimated, difference].into_iter().flatten());
    (!sentences.is_empty()).then(|| sentences.join(" "))
}
