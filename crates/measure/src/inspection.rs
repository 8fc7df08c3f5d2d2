//! Counting what a sort's kernels do, on the PTX interpreter.

use crate::cell::Problem;
use crate::emulation::{Outcome, too_long};
use crate::{Error, Status};
use gpusort_core::{Family, GpuSort, Task};
use gpusort_device::{Device, Emulation};
use gpusort_files::escape::spreadsheet_text;
use gpusort_keys::{Distribution, ValueType};
use gpusort_ptx::{KernelCounts, Line, Tally, Waste};

/// The version of [`Inspection::table`]'s columns. A later one only adds to them.
const FORMAT_VERSION: u32 = 1;

/// One run of one sort.
#[derive(Debug, Clone)]
pub struct Inspection {
    /// The sort's name.
    pub algorithm: String,
    /// Its family.
    pub family: Family,
    /// What it sorted.
    pub task: Task,
    /// The keys' distribution.
    pub distribution: Distribution,
    /// How it ended.
    pub status: Status,
    /// What was wrong, or why it did not run.
    pub reason: Option<String>,
    /// In the order in which they first ran. It is empty unless the run reached its end.
    pub kernels: Vec<KernelCounts>,
    /// Its worst lines, each with its text if that is at hand.
    pub wastes: Vec<(Waste, Option<String>)>,
    /// Races and other flaws that did not stop it.
    pub remarks: Vec<String>,
}

impl Inspection {
    /// The most warp instructions in one run, which is about half a minute's work.
    pub const INSTRUCTIONS: u64 = 300_000_000;

    /// One that has not run.
    pub fn new(algorithm: &str, family: Family, task: Task, distribution: Distribution) -> Self {
        let (reason, kernels, wastes, remarks) = Default::default();
        let (algorithm, status) = (algorithm.into(), Status::Skipped);
        Self { algorithm, family, task, distribution, status, reason, kernels, wastes, remarks }
    }

    /// Enters the counts. `source` gives the text of a file that the compiler named.
    pub fn count(&mut self, kernels: Vec<KernelCounts>, source: impl Fn(&str) -> Option<String>) {
        let text = |line: &Line| {
            let index = line.number.checked_sub(1)? as usize;
            Some(source(&line.file)?.lines().nth(index)?.trim().to_owned())
        };
        let with_text = |waste: Waste| {
            let text = text(&waste.line);
            (waste, text)
        };
        self.wastes = Waste::worst(&kernels).into_iter().map(with_text).collect();
        self.kernels = kernels;
    }

    /// Runs `sort` on a fresh interpreter, in this process, and checks its result. A run that takes more than
    /// `instructions` is skipped.
    pub fn run(&mut self, sort: &dyn GpuSort, seed: u64, instructions: u64) {
        let problem = Problem {
            task: self.task,
            distribution: Some(self.distribution),
            segmenting: None,
            seed,
        };
        let outcome = match Device::interpreted(Emulation::WHOLE_H100) {
            Ok(device) => Outcome::of(sort, &device, problem.reference(&[]), instructions),
            Err(error) => Outcome::ended(Status::Skipped, error),
        };
        (self.status, self.reason) = (outcome.status, outcome.reason);
        // NVRTC puts the working folder before the name of a built-in file.
        let built_in =
            |path: &str| gpusort_kernels::FILES.iter().find(|it| path.ends_with(it.path));
        self.count(outcome.kernels, |path| match built_in(path) {
            Some(file) => Some(file.text.into()),
            None => std::fs::read_to_string(path).ok(),
        });
    }

    /// Why a run was given up.
    pub fn too_long(instructions: u64) -> String {
        too_long(instructions)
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

    /// The contents of `counts.csv`: a row for each kernel of each run that sorted its keys.
    pub fn table(all: &[Self]) -> crate::Result<String> {
        let unwritable = |error: csv::Error| Error::Invalid(error.to_string());
        let mut writer = csv::Writer::from_writer(Vec::new());
        let names = Self::FIRST_COLUMNS.split(',').chain(COUNTS.map(|count| count.0));
        writer.write_record(names.chain(["threads", "format_version"])).map_err(unwritable)?;
        for run in all.iter().filter(|run| run.status == Status::Ok) {
            let Task { key, value, len, is_argsort, .. } = run.task;
            let value = if is_argsort { ValueType::Index } else { value };
            for kernel in &run.kernels {
                let (total, name) = (kernel.total(), spreadsheet_text(&kernel.name));
                let row = (
                    (spreadsheet_text(&run.algorithm), key, value, run.distribution.name(), len),
                    (name, kernel.launches),
                    COUNTS.map(|count| count.1(&total)),
                    (kernel.threads, FORMAT_VERSION),
                );
                writer.serialize(row).map_err(unwritable)?;
            }
        }
        let bytes = writer.into_inner().map_err(|error| unwritable(error.into_error().into()))?;
        Ok(String::from_utf8_lossy(&bytes).into())
    }

    /// How [`table`](Self::table) starts.
    pub const FIRST_COLUMNS: &str = "algorithm,key,value,distribution,n,kernel,launches";
}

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
