//! Comparing two sweeps, cell by cell.

use crate::{Cell, Results, Spread};
use std::collections::HashMap;

/// The least relative change that counts. Samples show the scatter within one run, and miss what
/// differs between runs: where memory lies, clocks, and on a CPU the machine's other work.
const GPU_NOISE: f64 = 0.05;
const CPU_NOISE: f64 = 0.15;

/// With fewer samples than this the quartiles say little, and the least change doubles.
const ENOUGH_SAMPLES: usize = 5;

/// What became of one cell.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shift {
    /// It takes less time, beyond the noise.
    Faster,
    /// It takes more.
    Slower,
    /// Neither.
    WithinNoise,
    /// It is wrong or fails in the new sweep.
    Faulty,
    /// It had a time, and the new sweep skipped it or was stopped before it.
    Lost,
    /// The new sweep was not asked for it.
    OnlyOld,
    /// Only the new sweep has a time for it.
    OnlyNew,
}

/// One cell of either sweep.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Change<'a> {
    /// The new cell, or the old one if there is none.
    pub cell: &'a Cell,
    /// The old time.
    pub old: Option<Spread>,
    /// The new time.
    pub new: Option<Spread>,
    /// The factor by which the two medians may differ by chance, less one.
    pub noise: f64,
    /// The verdict.
    pub shift: Shift,
}

impl Change<'_> {
    /// The new median over the old one.
    pub fn ratio(&self) -> Option<f64> {
        Some(self.new?.median / self.old?.median)
    }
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
    /// Matches the cells by algorithm, types, distribution, segments and size.
    pub fn new(old: &'a Results, new: &'a Results) -> Self {
        let identity =
            |c: &'a Cell| (&c.algorithm, c.key, c.value, &c.distribution, &c.segment_length, c.n);
        let mut unmatched: HashMap<_, _> = old.cells.iter().map(|c| (identity(c), c)).collect();
        let mut pairs: Vec<_> =
            new.cells.iter().map(|cell| (unmatched.remove(&identity(cell)), Some(cell))).collect();
        let lost = old.cells.iter().filter(|cell| unmatched.contains_key(&identity(cell)));
        pairs.extend(lost.map(|cell| (Some(cell), None)));
        let changes = pairs.into_iter().filter_map(|(a, b)| change(a, b, new.complete)).collect();
        Self { changes, differences: differences(old, new) }
    }

    /// Whether any cell has a time in both sweeps.
    pub fn has_common_cells(&self) -> bool {
        self.changes.iter().any(|change| change.ratio().is_some())
    }

    /// Whether a cell is faulty, lost, or slower beyond the noise and by more than this share.
    pub fn regresses(&self, allowed: f64) -> bool {
        self.changes.iter().any(|change| match change.shift {
            Shift::Slower => change.ratio().is_some_and(|ratio| ratio > 1.0 + allowed),
            shift => matches!(shift, Shift::Faulty | Shift::Lost),
        })
    }
}

fn change<'a>(old: Option<&'a Cell>, new: Option<&'a Cell>, complete: bool) -> Option<Change<'a>> {
    let (cell, both) = (new.or(old)?, [old, new].into_iter().flatten());
    let on_gpu = both.clone().all(|cell| cell.end_to_end().is_some());
    let few = both.clone().any(|cell| cell.samples_ms.len() < ENOUGH_SAMPLES);
    let least = if on_gpu { GPU_NOISE } else { CPU_NOISE } * if few { 2.0 } else { 1.0 };
    let scatter: f64 = both.filter_map(Cell::time).map(|t| (t.high - t.low) / t.median).sum();
    let noise = least + scatter;

    let times = (old.and_then(Cell::time), new.and_then(Cell::time));
    let shift = match times {
        _ if new.is_some_and(|cell| cell.status.is_fault()) => Shift::Faulty,
        (Some(old), Some(new)) if new.median > old.median * (1.0 + noise) => Shift::Slower,
        (Some(old), Some(new)) if old.median > new.median * (1.0 + noise) => Shift::Faster,
        (Some(_), Some(_)) => Shift::WithinNoise,
        (Some(_), None) if new.is_some() || !complete => Shift::Lost,
        (Some(_), None) => Shift::OnlyOld,
        (None, Some(_)) => Shift::OnlyNew,
        (None, None) => return None,
    };
    Some(Change { cell, old: times.0, new: times.1, noise, shift })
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
