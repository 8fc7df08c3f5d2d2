//! What a sweep found. This is the shape of `results.json`; see `docs/results.md`.

use crate::{BitRange, Estimate, Machine};
use gpusort_core::{Info, Place};
use gpusort_keys::{KeyType, ValueType};
use gpusort_ptx::{KernelCounts, Tally};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Why `--device cpu` skips a cell.
pub(crate) const ONLY_CPU: &str = "only the CPU was asked for";

/// Rises whenever an older release could misread a newer file.
pub(crate) const FORMAT_VERSION: u32 = 2;

/// Version 2 adds a cell's `bits` and `top`. A sweep with neither keeps this version, so older releases open it.
pub(crate) const VERSION_FOR_PLAIN_SORTS: u32 = 1;

/// A whole sweep.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Results {
    /// The version of this format.
    pub format_version: u32,
    /// The command line, one argument an element.
    pub command: Vec<String>,
    /// When it started, in seconds since 1970.
    pub started_unix: u64,
    /// Whether it ran to its end.
    pub complete: bool,
    /// The seed of the inputs.
    pub seed: u64,
    /// The seconds that one run of a cell was allowed.
    pub budget_seconds: f64,
    /// Where it ran.
    pub machine: Machine,
    /// Software versions, by name.
    pub versions: BTreeMap<String, String>,
    /// The sorts, in the order asked for.
    pub algorithms: Vec<Info>,
    /// Whether every row was timed [from an idle GPU](crate::Sweep::from_idle).
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub from_idle: bool,
    /// The share of the CPU that other programs took meanwhile, from 0 to 1, if that was probed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub busy_share: Option<f64>,
    /// Runs of the GPU sorts on the emulator, each sort's by ascending length. They have no times.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub emulated: Vec<Cell>,
    /// Times that a model predicts for sorts that could not be timed here.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub estimates: Vec<Estimate>,
    /// One for each sort and input, in the order measured.
    pub cells: Vec<Cell>,
}

impl Results {
    /// Whether any sort was wrong or failed.
    pub fn has_faults(&self) -> bool {
        self.cells.iter().chain(&self.emulated).any(|cell| cell.status.is_fault())
    }

    /// Whether GPU sorts were asked for on a machine that has no GPU.
    pub fn lacked_gpu(&self) -> bool {
        let needs_gpu = |sort: &Info| matches!(sort.place, Place::Kernels | Place::Gpu);
        let was_declined = |cell: &Cell| cell.reason.as_deref() == Some(ONLY_CPU);
        self.machine.gpu.is_none()
            && self.algorithms.iter().any(needs_gpu)
            && !self.cells.iter().any(was_declined)
    }

    /// Keeps only the sorts, cells, emulated runs and estimates for which `keep` holds.
    pub fn retain(&mut self, keep: impl Fn(&Info, &Cell) -> bool) {
        let sorts = std::mem::take(&mut self.algorithms);
        let is_kept =
            |cell: &Cell| sorts.iter().any(|it| it.name == cell.algorithm && keep(it, cell));
        self.cells.retain(is_kept);
        self.emulated.retain(is_kept);
        self.estimates.retain(|estimate| is_kept(&estimate.cell()));
        let is_left = |sort: &Info| {
            self.cells.iter().any(|cell| cell.algorithm == sort.name)
                || self.estimates.iter().any(|estimate| estimate.algorithm == sort.name)
        };
        self.algorithms = sorts.into_iter().filter(is_left).collect();
    }
}

/// How a cell ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    /// The output was right.
    Ok,
    /// The output differed from the reference.
    Wrong,
    /// The sort reported an error, crashed or hung.
    Failed,
    /// It was not run.
    Skipped,
}

impl Status {
    /// Whether the sort is to blame.
    pub fn is_fault(self) -> bool {
        matches!(self, Self::Wrong | Self::Failed)
    }

    /// What an error from a sort counts as. Lacking a tool or memory is the machine's doing.
    pub(crate) fn of(error: &gpusort_core::Error) -> Self {
        use gpusort_core::Error::{Device, Unsupported};
        use gpusort_device::Error::{MissingTool, NoGpu, OutOfMemory};
        match error {
            Unsupported(_) | Device(NoGpu(_) | MissingTool { .. } | OutOfMemory { .. }) => {
                Self::Skipped
            }
            _ => Self::Failed,
        }
    }
}

impl std::fmt::Display for Status {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Ok => "ok",
            Self::Wrong => "wrong",
            Self::Failed => "failed",
            Self::Skipped => "skipped",
        })
    }
}

/// One sort on one input. Only an `ok` cell has times.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cell {
    /// The sort's name.
    pub algorithm: String,
    /// The type of the keys.
    pub key: KeyType,
    /// The type of the values.
    pub value: ValueType,
    /// The name of the keys' distribution, or of their file.
    pub distribution: String,
    /// If segments were sorted apart: their length, or `zipf`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub segment_length: Option<String>,
    /// The bits that decided the order, unless all did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bits: Option<BitRange>,
    /// How many keys were wanted, unless all were.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub top: Option<usize>,
    /// The number of keys.
    pub n: usize,
    /// How it ended.
    pub status: Status,
    /// Why, unless it is `ok`. A submission's run on the emulator also has its first flaws here, even if it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Times of the sort alone, in the order taken.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub samples_ms: Vec<f64>,
    /// For a GPU row, times of upload, sort and download together.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub end_to_end_samples_ms: Vec<f64>,
    /// The name and median time of each phase, for a sort that keeps them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub phases_ms: Vec<(String, f64)>,
    /// The number of digit passes, for a radix sort that knows it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub passes: Option<u32>,
    /// The scratch that the sort took, beyond the spare arrays that every row is lent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scratch_bytes: Option<usize>,
    /// For a peer that can be called in several ways, the one that was timed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub form: Option<String>,
    /// For a run on the PTX interpreter, what its kernels did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub counts: Option<Totals>,
}

/// The types that a cell sorted, and what it was asked for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Kind {
    key: KeyType,
    value: ValueType,
    bits: Option<BitRange>,
    top: Option<usize>,
}

/// Such as `u32 keys`, `u64 keys with u32 values by bits 0..45`, or `f32 keys, the first 50`.
impl std::fmt::Display for Kind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} keys", self.key)?;
        if self.value != ValueType::None {
            write!(f, " with {} values", self.value)?;
        }
        self.bits.map_or(Ok(()), |bits| write!(f, " by bits {bits}"))?;
        self.top.map_or(Ok(()), |k| write!(f, ", the first {k}"))
    }
}

impl From<&gpusort_core::Task> for Kind {
    fn from(task: &gpusort_core::Task) -> Self {
        Cell::new("", task, "").kind()
    }
}

/// Counts, summed over all kernels of one run. `docs/results.md` defines them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Totals {
    pub launches: u64,
    pub instructions: u64,
    pub global_bytes: u64,
    pub shared_wavefronts: u64,
    pub barriers: u64,
}

impl Totals {
    /// None if no kernel was counted.
    pub(crate) fn of(kernels: &[KernelCounts]) -> Option<Self> {
        let sum: Tally = kernels.iter().map(KernelCounts::total).sum();
        kernels.first().map(|_| Self {
            launches: kernels.iter().map(|kernel| kernel.launches).sum(),
            instructions: sum.instructions,
            global_bytes: sum.global_bytes(),
            shared_wavefronts: sum.shared_wavefronts,
            barriers: sum.barriers,
        })
    }
}

impl Cell {
    /// A cell with no times.
    pub(crate) fn new(algorithm: &str, task: &gpusort_core::Task, distribution: &str) -> Self {
        let value = if task.is_argsort { ValueType::Index } else { task.value };
        let plain = Self::plain(algorithm, task.key, value, distribution, task.len);
        Self { bits: BitRange::of(task), top: task.top, ..plain }
    }

    /// The same, for a sort of whole keys in one array.
    pub(crate) fn plain(
        algorithm: &str,
        key: KeyType,
        value: ValueType,
        distribution: &str,
        n: usize,
    ) -> Self {
        Self {
            algorithm: algorithm.into(),
            key,
            value,
            distribution: distribution.into(),
            segment_length: None,
            bits: None,
            top: None,
            n,
            status: Status::Ok,
            reason: None,
            samples_ms: Vec::new(),
            end_to_end_samples_ms: Vec::new(),
            phases_ms: Vec::new(),
            passes: None,
            scratch_bytes: None,
            form: None,
            counts: None,
        }
    }

    pub(crate) fn ended(self, status: Status, reason: impl ToString) -> Self {
        Self { status, reason: Some(reason.to_string()), ..self }
    }

    /// What it sorted, but for the length: cells that agree in this belong in one plot.
    pub fn input(&self) -> (Kind, &str, Option<&str>) {
        (self.kind(), &self.distribution, self.segment_length.as_deref())
    }

    /// What was asked for, whatever the keys were.
    pub fn kind(&self) -> Kind {
        Kind { key: self.key, value: self.value, bits: self.bits, top: self.top }
    }

    /// The time of the sort alone, if the cell is `ok`.
    pub fn time(&self) -> Option<Spread> {
        Spread::of(&self.samples_ms).filter(|_| self.status == Status::Ok)
    }

    /// The time with both transfers, if the cell is `ok` and ran on a GPU.
    pub fn end_to_end(&self) -> Option<Spread> {
        Spread::of(&self.end_to_end_samples_ms).filter(|_| self.status == Status::Ok)
    }
}

/// The middle of some samples and their scatter, in milliseconds.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Spread {
    /// The fastest.
    pub min: f64,
    /// The first quartile.
    pub low: f64,
    /// The median.
    pub median: f64,
    /// The third quartile.
    pub high: f64,
    /// The slowest.
    pub max: f64,
}

impl Spread {
    pub(crate) fn of(samples: &[f64]) -> Option<Self> {
        let mut sorted = samples.to_vec();
        sorted.sort_by(f64::total_cmp);
        let last = sorted.len().checked_sub(1)?;
        let [min, low, median, high, max] = [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| {
            let place = share * last as f64;
            let (below, above) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
            below + (above - below) * place.fract()
        });
        Some(Self { min, low, median, high, max })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quartiles_interpolate() {
        assert_eq!(Spread::of(&[]), None);
        assert_eq!(Spread::of(&[7.0]).unwrap().high, 7.0);
        assert_eq!(
            Spread::of(&[4.0, 1.0, 3.0, 2.0]),
            Some(Spread { min: 1.0, low: 1.75, median: 2.5, high: 3.25, max: 4.0 })
        );
    }
}
