//! Comparing two sweeps, cell by cell.

use crate::{Cell, Contrast, Results, Shift, Span, Spread};
use std::collections::HashMap;

/// One time of a cell of either sweep.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Change<'a> {
    /// The new cell, or the old one if there is none.
    pub cell: &'a Cell,
    /// The old time.
    pub old: Option<Spread>,
    /// The new time.
    pub new: Option<Spread>,
    /// Which time those are.
    pub span: Span,
    /// The new time over the old, if there are both.
    pub contrast: Option<Contrast>,
    /// The verdict.
    pub shift: Shift,
}

/// Every cell that has a time in either sweep, or a fault in the new one.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Diff<'a> {
    /// The new sweep's cells, in its order, and then those that it lacks.
    pub changes: Vec<Change<'a>>,
    /// How the sweeps' conditions differ, which would explain a change too.
    pub differences: Vec<String>,
}

impl<'a> Diff<'a> {
    /// Matches the cells by algorithm, input and size.
    pub fn new(old: &'a Results, new: &'a Results) -> Self {
        let identity = |c: &'a Cell| (&c.algorithm, c.input(), c.n);
        let mut unmatched: HashMap<_, _> = old.cells.iter().map(|c| (identity(c), c)).collect();
        let mut pairs: Vec<_> =
            new.cells.iter().map(|cell| (unmatched.remove(&identity(cell)), Some(cell))).collect();
        let lost = old.cells.iter().filter(|cell| unmatched.contains_key(&identity(cell)));
        pairs.extend(lost.map(|cell| (Some(cell), None)));
        let changes = pairs.into_iter().flat_map(|(a, b)| {
            let with_transfers = change(a, b, Span::EndToEnd, new.complete);
            let with_transfers = with_transfers.filter(|change| change.contrast.is_some());
            change(a, b, Span::Sort, new.complete).into_iter().chain(with_transfers)
        });
        let changes = changes.collect();
        Self { changes, differences: differences(old, new) }
    }

    /// Whether any cell has a time in both sweeps.
    pub fn has_common_cells(&self) -> bool {
        self.changes.iter().any(|change| change.contrast.is_some())
    }

    /// Whether a cell is faulty, lost, or slower beyond the noise and by more than this share.
    pub fn regresses(&self, allowed: f64) -> bool {
        self.changes.iter().any(|change| match change.shift {
            Shift::Slower => change.contrast.is_some_and(|it| it.ratio > 1.0 + allowed),
            shift => matches!(shift, Shift::Faulty | Shift::Lost),
        })
    }
}

fn change<'a>(
    old: Option<&'a Cell>,
    new: Option<&'a Cell>,
    span: Span,
    complete: bool,
) -> Option<Change<'a>> {
    let [before, after] = [old, new].map(|cell| Spread::of(span.samples(cell?)));
    let contrast = old.zip(new).and_then(|(old, new)| Contrast::of(old, new, span));
    let shift = match (before, after) {
        _ if new.is_some_and(|cell| cell.status.is_fault()) => Shift::Faulty,
        (Some(_), Some(_)) => contrast?.shift,
        (Some(_), None) if new.is_some() || !complete => Shift::Lost,
        (Some(_), None) => Shift::OnlyOld,
        (None, Some(_)) => Shift::OnlyNew,
        (None, None) => return None,
    };
    Some(Change { cell: new.or(old)?, old: before, new: after, span, contrast, shift })
}

fn differences(old: &Results, new: &Results) -> Vec<String> {
    let conditions = |results: &Results| {
        let machine = &results.machine;
        let gpu = machine.gpu.as_ref().map_or("none", |gpu| &gpu.name);
        let fixed = [
            ("GPU", gpu.into()),
            ("CPU", machine.cpu.clone()),
            ("threads", machine.threads.to_string()),
            ("seed", results.seed.to_string()),
            ("timing", if results.from_idle { "from an idle GPU" } else { "queued ahead" }.into()),
        ];
        let fixed = fixed.map(|(name, value)| (name.to_owned(), value));
        fixed.into_iter().chain(results.versions.clone()).collect::<Vec<_>>()
    };
    let before: HashMap<String, String> = conditions(old).into_iter().collect();
    let changed = conditions(new).into_iter().filter_map(|(name, now)| {
        let then = before.get(&name).filter(|then| **then != now)?;
        Some(format!("{name}: {then}, then {now}"))
    });
    changed.collect()
}
