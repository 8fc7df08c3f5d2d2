//! One run of a sort on the PTX interpreter: what its kernels did, and the time that this comes to.

use crate::cell::Problem;
use crate::emulation::{Outcome, too_long};
use crate::model::{Advice, Prediction};
use crate::store::rounded;
use crate::{Basis, Cell, Error, Estimate, Status, Totals};
use gpusort_core::{Family, GpuSort, Task};
use gpusort_device::{Device, Emulation};
use gpusort_files::escape::spreadsheet_text;
use gpusort_keys::Distribution;
use gpusort_ptx::{KernelCounts, KernelTrace, Line, Machine, Tally, Trace};

/// The version of the tables' columns. A later one only adds to them.
const FORMAT_VERSION: u32 = 1;
/// So many go into a sweep's results, and `inspect` shows the rest.
const KEPT_REMARKS: usize = 2;

/// One run of one sort.
#[derive(Debug, Clone)]
pub struct Inspection {
    /// The sort's name.
    pub algorithm: String,
    /// Its family.
    pub family: Family,
    /// What it was to sort.
    pub task: Task,
    /// The keys of the run that the counts and the verdict are of. They are fewer if the task is too long to interpret.
    pub counted: usize,
    /// The keys' distribution.
    pub distribution: Distribution,
    /// How it ended.
    pub status: Status,
    /// What was wrong, or why it did not run.
    pub reason: Option<String>,
    /// In the order in which they first ran. It is empty unless the run reached its end.
    pub kernels: Vec<KernelCounts>,
    /// Of the same run.
    pub trace: Trace,
    /// The CPU time that a submission's own host code took in that run, on this machine.
    pub host_code_ms: f64,
    /// For the task, if the sort was right. A [`Series`](crate::Series) adds it.
    pub prediction: Option<Prediction>,
    /// The same, best first.
    pub advice: Vec<Advice>,
    /// Races and other flaws, and why a sort that is right has no prediction.
    pub remarks: Vec<String>,
}

impl Inspection {
    /// The most warp instructions in one run, which is about half a minute's work.
    pub const INSTRUCTIONS: u64 = 300_000_000;

    /// One that has not run.
    pub fn new(algorithm: &str, family: Family, task: Task, distribution: Distribution) -> Self {
        Self {
            algorithm: algorithm.into(),
            family,
            task,
            counted: task.len,
            distribution,
            status: Status::Skipped,
            reason: None,
            kernels: Vec::new(),
            trace: Trace::default(),
            host_code_ms: 0.0,
            prediction: None,
            advice: Vec::new(),
            remarks: Vec::new(),
        }
    }

    /// Runs `sort` on a fresh interpreter, in this process, and checks its result.
    pub fn run(&mut self, sort: &dyn GpuSort, seed: u64) {
        let problem = Problem {
            task: self.task,
            distribution: Some(self.distribution),
            segmenting: None,
            seed,
        };
        let outcome = match Device::interpreted(Emulation::WHOLE_H100) {
            Ok(device) => {
                let reference = problem.reference(&[]);
                Outcome::of(sort, &device, reference, Self::INSTRUCTIONS, Machine::start_tracing)
            }
            Err(error) => Outcome::ended(Status::Skipped, error),
        };
        Outcome {
            status: self.status,
            reason: self.reason,
            kernels: self.kernels,
            trace: self.trace,
        } = outcome;
    }

    /// The text of a file of a built-in sort, by the compiler's name for it.
    pub fn built_in_source(path: &str) -> Option<String> {
        // NVRTC puts the working folder before the name of a built-in file.
        let built_in = gpusort_kernels::FILES.iter().find(|it| path.ends_with(it.path));
        built_in.map(|file| file.text.into()).or_else(|| std::fs::read_to_string(path).ok())
    }

    /// Adds the text of each line that its advice names. `source` gives that of a file.
    pub fn quote(&mut self, source: impl Fn(&str) -> Option<String>) {
        let text = |line: &Line| {
            let index = line.number.checked_sub(1)? as usize;
            Some(source(&line.file)?.lines().nth(index)?.trim().to_owned())
        };
        self.advice.iter_mut().for_each(|advice| advice.source = advice.cure.line().and_then(text));
    }

    /// Why a run that passes [`INSTRUCTIONS`](Self::INSTRUCTIONS) is skipped.
    pub fn too_long() -> String {
        too_long(Self::INSTRUCTIONS)
    }

    pub(crate) fn was_too_long(&self) -> bool {
        self.reason == Some(Self::too_long())
    }

    /// The run that was made, as the results keep it.
    pub fn cell(&self) -> Cell {
        let cell =
            Cell::new(&self.algorithm, &self.task.with_len(self.counted), self.distribution.name());
        let counts = Totals::of(&self.kernels).filter(|_| self.status == Status::Ok);
        let remarks = self.remarks.iter().take(KEPT_REMARKS);
        let reason =
            self.reason.iter().chain(remarks).cloned().reduce(|all, next| all + "; " + &next);
        Cell { status: self.status, reason, counts, ..cell }
    }

    /// Its prediction, likewise.
    pub fn estimate(&self) -> Option<Estimate> {
        let Prediction { ref gpu, split, range_ms: [low_ms, high_ms], .. } =
            *self.prediction.as_ref()?;
        let (Cell { algorithm, key, value, distribution, .. }, n) = (self.cell(), self.task.len);
        let basis = if self.counted == n { Basis::Interpreted } else { Basis::Extrapolated };
        let (gpu, estimated_ms) = (gpu.clone(), split.total_ms());
        Some(Estimate {
            algorithm,
            key,
            value,
            distribution,
            n,
            estimated_ms,
            low_ms,
            high_ms,
            gpu,
            basis,
            split,
        })
    }

    /// The sum over its kernels.
    pub fn total(&self) -> KernelCounts {
        let sum = |part: fn(&KernelCounts) -> u64| {
            self.kernels.iter().map(part).fold(0, u64::saturating_add)
        };
        KernelCounts {
            name: self.algorithm.clone(),
            launches: sum(|kernel| kernel.launches),
            threads: sum(|kernel| kernel.threads),
            lines: self.kernels.iter().flat_map(|kernel| kernel.lines.clone()).collect(),
        }
    }

    /// Each table's file and how it starts.
    pub const TABLES: [(&str, &str); 2] = [
        ("counts.csv", "algorithm,key,value,distribution,n,kernel,launches"),
        (
            "bottlenecks.csv",
            "algorithm,key,value,distribution,n,estimated_ms,low_ms,high_ms,gpu,basis",
        ),
    ];

    /// Their contents.
    pub fn tables(all: &[Self]) -> crate::Result<[Vec<u8>; 2]> {
        let table = |start: &str, more: &[&str], write: WriteRows| {
            let mut writer = csv::Writer::from_writer(Vec::new());
            writer.write_record(start.split(',').chain(more.iter().copied()))?;
            all.iter().try_for_each(|run| write(run, &mut writer))?;
            writer.into_inner().map_err(|error| csv::Error::from(error.into_error()))
        };
        let counts =
            [&COUNTS.map(|it| it.0)[..], &["threads", "format_version"], &NEEDS.map(|it| it.0)]
                .concat();
        let both = || {
            let counts = table(Self::TABLES[0].1, &counts, Self::write_counts)?;
            Ok([counts, table(Self::TABLES[1].1, &PARTS, Self::write_estimate)?])
        };
        both().map_err(|error: csv::Error| Error::Invalid(error.to_string()))
    }

    /// The first columns of both.
    fn subject(&self) -> impl serde::Serialize {
        let Cell { algorithm, key, value, distribution, .. } = self.cell();
        (spreadsheet_text(&algorithm), key, value, distribution, self.task.len)
    }

    /// A row for each kernel, if it sorted all of the task's keys.
    fn write_counts(&self, writer: &mut csv::Writer<Vec<u8>>) -> csv::Result<()> {
        let is_whole = self.status == Status::Ok && self.counted == self.task.len;
        for kernel in self.kernels.iter().filter(|_| is_whole) {
            let traced = self.trace.kernels.iter().find(|it| it.name == kernel.name);
            let total = kernel.total();
            writer.serialize((
                self.subject(),
                (spreadsheet_text(&kernel.name), kernel.launches),
                COUNTS.map(|count| count.1(&total)),
                (kernel.threads, FORMAT_VERSION),
                NEEDS.map(|count| traced.map(count.1)),
            ))?;
        }
        Ok(())
    }

    fn write_estimate(&self, writer: &mut csv::Writer<Vec<u8>>) -> csv::Result<()> {
        let Some((it, prediction)) = self.estimate().zip(self.prediction.as_ref()) else {
            return Ok(());
        };
        writer.serialize((
            self.subject(),
            [it.estimated_ms, it.low_ms, it.high_ms].map(rounded),
            (spreadsheet_text(&it.gpu), it.basis),
            it.split.parts().map(|(_, ms)| rounded(ms)),
            (rounded(prediction.starved_ms), self.counted, FORMAT_VERSION),
        ))
    }
}

type WriteRows = fn(&Inspection, &mut csv::Writer<Vec<u8>>) -> csv::Result<()>;

const PARTS: [&str; 8] = [
    "launches_ms",
    "memory_ms",
    "instructions_ms",
    "latency_ms",
    "host_ms",
    "starved_ms",
    "counted_n",
    "format_version",
];

/// A column's name, and its count from a trace.
type TracedColumn = (&'static str, fn(&KernelTrace) -> u64);

const NEEDS: [TracedColumn; 9] = [
    ("block_threads", |it| it.needs.threads.into()),
    ("shared_bytes", |it| it.needs.shared_bytes.into()),
    ("registers", |it| it.needs.registers.into()),
    ("local_bytes", |it| it.needs.local_bytes.into()),
    ("l2_sectors", |it| it.demand.l2_sectors as u64),
    ("contended_atomics", |it| it.demand.contended_atomics as u64),
    ("chain_cycles", |it| it.demand.longest_cycles as u64),
    ("chain_near_trips", |it| it.demand.longest_near_trips as u64),
    ("chain_far_trips", |it| it.demand.longest_far_trips as u64),
];

/// A column's name, and its count.
type Column = (&'static str, fn(&Tally) -> u64);

const COUNTS: [Column; 14] = [
    ("global_requests", |tally| tally.global_requests),
    ("global_sectors", |tally| tally.global_sectors),
    ("shared_requests", |tally| tally.shared_requests),
    ("shared_wavefronts", |tally| tally.shared_wavefronts),
    ("needed_sectors", |tally| tally.needed_sectors),
    ("needed_wavefronts", |tally| tally.needed_wavefronts),
    ("global_atomics", |tally| tally.global_atomics),
    ("shared_atomics", |tally| tally.shared_atomics),
    ("barriers", |tally| tally.barriers),
    ("branches", |tally| tally.branches),
    ("divergent_branches", |tally| tally.divergent_branches),
    ("instructions", |tally| tally.instructions),
    ("active_lanes", |tally| tally.active_lanes),
    ("diverged_lanes", |tally| tally.diverged_lanes),
];
