//! What became of the GPU sorts on the emulator.

use crate::group::describe;
use crate::lists::grouped;
use crate::verdict::verdict;
use gpusort_files::escape::printable;
use gpusort_measure::{Cell, Results, Status, format_size};

/// Each sort's runs. A sweep with a GPU has proved its sorts there, and keeps only their counts.
fn runs(results: &Results) -> Vec<Vec<&Cell>> {
    grouped(results.emulated.iter().filter(|_| results.machine.gpu.is_none()), |cell| {
        &cell.algorithm
    })
}

/// A line for each sort: how far it sorted correctly, or why it did not.
pub fn verdicts(results: &Results) -> Vec<String> {
    let line = |cells: Vec<&Cell>| {
        let (first, last) = (cells[0], cells[cells.len() - 1]);
        let (name, reason) = (&last.algorithm, last.reason.as_deref().unwrap_or_default());
        let from = if cells.len() > 1 { format_size(first.n) + " to " } else { String::new() };
        printable(&match last.status {
            Status::Ok => {
                let flaws = cells.iter().rev().find_map(|cell| cell.reason.as_ref());
                let flaws = flaws.map(|flaws| format!(", but beware: {flaws}")).unwrap_or_default();
                format!(
                    "{name} sorted {from}{} {} correctly{flaws}",
                    format_size(last.n),
                    describe(last)
                )
            }
            Status::Skipped => format!("{name} could not run: {reason}"),
            _ => verdict(last),
        })
    };
    runs(results).into_iter().map(line).collect()
}

/// For a machine on which nothing was counted, though the sorts are not to blame.
pub fn install_hint(results: &Results) -> Option<&'static str> {
    let is_to_blame =
        |cell: &Cell| cell.status.is_fault() || cell.status == Status::Ok && cell.reason.is_some();
    let is_uncounted = results.emulated.iter().all(|cell| cell.counts.is_none());
    (is_uncounted && !results.emulated.iter().all(is_to_blame)).then_some(
        "Counting launches, bytes and instructions needs NVIDIA's compilers, but no GPU: run `compare setup`",
    )
}
