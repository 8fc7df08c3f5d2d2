//! The sweep: every chosen sort on every chosen input, as the parent process runs it.

use crate::cell::{Method, Problem};
use crate::load::Load;
use crate::results::{FORMAT_VERSION, ONLY_CPU, VERSION_FOR_PLAIN_SORTS};
use crate::worker::{Reply, Request, Target, Worker};
use crate::{BitRange, Cell, Error, Machine, Result, Results, SegmentLength, Status, format_size};
use gpusort_core::{Info, Options, Place, Task};
use gpusort_files::Keys;
use gpusort_keys::{Distribution, KeyType, ValueType};
use std::time::SystemTime;

/// A device holds the input, a working copy and the spare arrays.
const COPIES_ON_DEVICE: u64 = 3;
/// The host holds the input, the reference and an output to check.
const COPIES_FOR_CHECKING: u64 = 3;
/// A CPU sort of pairs zips them, and may need as much again.
const COPIES_FOR_ZIPPING: u64 = 2;

/// Where a sweep runs the sorts that need a GPU.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SweepDevice {
    /// On the first GPU if there is one; otherwise they are skipped.
    #[default]
    Auto,
    /// On the first GPU; it is an error if there is none.
    Gpu,
    /// They are skipped.
    Cpu,
}

/// What to measure. Every sort is run on every combination of the lists.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Sweep {
    /// The sorts. The worker must serve sorts of these names.
    pub algorithms: Vec<Info>,
    /// The numbers of keys.
    pub sizes: Vec<usize>,
    /// The key types.
    pub keys: Vec<KeyType>,
    /// The value types.
    pub values: Vec<ValueType>,
    /// The distributions.
    pub distributions: Vec<Distribution>,
    /// The lengths of segments that are sorted apart; with none, arrays are sorted whole.
    pub segment_lengths: Vec<SegmentLength>,
    /// The bits that decide the order, which every key type must have; with none, all do.
    pub bits: Option<BitRange>,
    /// How many keys are wanted of the array or of each segment; with none, all are.
    pub top: Option<usize>,
    /// Where GPU sorts run.
    pub device: SweepDevice,
    /// A cell whose one run is predicted to take more seconds than this is skipped.
    pub budget: f64,
    /// Whether every cell after a wrong or failed one is skipped, as ranks that keep in step need.
    pub stops_at_fault: bool,
    /// Whether every row starts on an idle GPU and ends with a wait for it, as a submission must, since it does not
    /// use the sweep's stream. Otherwise a row's first launches are queued while the cache is being overwritten.
    pub from_idle: bool,
    /// The seed of the inputs.
    pub seed: u64,
    /// A name and the user's own keys, which then stand in for the key types and distributions.
    /// Each size takes that many keys from their start.
    pub own_keys: Option<(String, Keys)>,
}

/// What a running sweep reports.
#[derive(Debug)]
#[non_exhaustive]
pub enum Progress<'a> {
    /// The arguments were accepted; there are no cells yet.
    Started {
        /// The results so far.
        results: &'a Results,
        /// The number of cells to come.
        cells: usize,
        /// Why GPU rows will be skipped, if they will.
        no_gpu: Option<&'a str>,
    },
    /// This cell is about to be measured.
    Measuring(&'a Cell),
    /// The last cell of these results has just ended.
    Measured(&'a Results),
}

impl Sweep {
    /// These sorts on uniform `u32` keys of these sizes, with a budget of 2 s and seed 1.
    pub fn new(algorithms: Vec<Info>, sizes: Vec<usize>) -> Self {
        Self {
            algorithms,
            sizes,
            keys: vec![KeyType::U32],
            values: vec![ValueType::None],
            distributions: vec![Distribution::Uniform],
            segment_lengths: Vec::new(),
            bits: None,
            top: None,
            device: SweepDevice::Auto,
            budget: 2.0,
            stops_at_fault: false,
            from_idle: false,
            seed: 1,
            own_keys: None,
        }
    }

    /// Measures every cell in a [`worker`](crate::worker) process. An error from `report` ends the
    /// sweep.
    pub fn run(&self, mut report: impl FnMut(Progress) -> Result<()>) -> Result<Results> {
        if !(self.budget > 0.0 && self.budget.is_finite()) {
            return Err(Error::Invalid(format!(
                "the budget must be a positive number of seconds, not {}",
                self.budget
            )));
        }
        let mut worker = match &self.own_keys {
            Some((name, keys)) if self.sizes.iter().any(|&len| len == 0 || len > keys.len()) => {
                let cure = if keys.is_empty() {
                    "there is nothing to time"
                } else {
                    "no size can be larger"
                };
                return Err(Error::Invalid(format!("{name:?} holds {} keys; {cure}", keys.len())));
            }
            Some((_, keys)) => Worker::with_keys(keys.bytes()),
            None => Worker::default(),
        };
        let (mut results, no_gpu) = self.survey(&mut worker)?;
        let no_gpu = no_gpu.as_deref();
        let target = |sort: &Info| match (sort.place, no_gpu) {
            (Place::Host, _) | (Place::Anywhere, Some(_)) => Ok(Target::Host),
            (_, Some(reason)) => Err(reason),
            (_, None) => Ok(Target::Gpu),
        };
        let (problems, sorts) = (self.problems(), &self.algorithms);
        let skipped = sorts.iter().find_map(|sort| target(sort).err());
        report(Progress::Started {
            results: &results,
            cells: problems.len() * sorts.len(),
            no_gpu: skipped,
        })?;

        let runnable = sorts.iter().filter_map(|sort| Some((&sort.name, target(sort).ok()?)));
        let wanted = runnable
            .flat_map(|(name, target)| self.tasks().map(move |task| (name.clone(), target, task)));
        // A sort that kills the worker here does so again in its own cell, where it gets the blame.
        if let Ok(Reply::Prepared(versions)) = worker.ask(&Request::Prepare(wanted.collect())) {
            results.versions.extend(versions);
        }

        let mut load = Load::default();
        for (problem, sort) in
            problems.iter().flat_map(|&problem| sorts.iter().map(move |sort| (problem, sort)))
        {
            let blank = self.blank(sort, problem);
            results.busy_share = Some(load.probe());
            report(Progress::Measuring(&blank))?;
            let is_stopped = self.stops_at_fault && results.has_faults();
            results.cells.push(match target(sort) {
                _ if is_stopped => {
                    blank.ended(Status::Skipped, "the sweep stopped at an earlier fault")
                }
                Ok(target) => self.measure(&mut worker, blank, target, problem),
                Err(reason) => blank.ended(Status::Skipped, reason),
            });
            results.complete = results.cells.len() == problems.len() * sorts.len();
            report(Progress::Measured(&results))?;
        }
        Ok(results)
    }

    pub(crate) fn blank(&self, sort: &Info, problem: Problem) -> Cell {
        let own_name = self.own_keys.as_ref().map_or("", |(name, _)| name);
        let pattern = problem.distribution.map_or(own_name, |drawn| drawn.name());
        let segment_length = problem.segmenting.map(|segmenting| segmenting.to_string());
        Cell { segment_length, ..Cell::new(&sort.name, &problem.task, pattern) }
    }

    fn measure(&self, worker: &mut Worker, blank: Cell, target: Target, problem: Problem) -> Cell {
        let method = Method { budget: self.budget, from_idle: self.from_idle };
        let request = Request::Measure { blank: blank.clone().into(), target, problem, method };
        let cell = match worker.ask(&request) {
            Ok(Reply::Measured(cell)) => *cell,
            Ok(Reply::Unavailable(reason)) | Err(reason) => blank.ended(Status::Failed, reason),
            Ok(other) => blank.ended(Status::Failed, format!("the worker replied {other:?}")),
        };
        // A wrong sort may also have written over the input that the next one would be given.
        if cell.status.is_fault() {
            worker.retire();
        }
        cell
    }

    fn tasks(&self) -> impl Iterator<Item = Task> {
        let keys = self.own_keys.as_ref().map_or(self.keys.clone(), |own| vec![own.1.key_type()]);
        let types =
            keys.into_iter().flat_map(|key| self.values.iter().map(move |&value| (key, value)));
        let options = self.bits.map_or(Options::ASCENDING, BitRange::options);
        types.flat_map(move |(key, value)| {
            self.sizes
                .iter()
                .map(move |&len| Task::new(len, key, value, options).with_top(self.top))
        })
    }

    /// Sizes vary fastest, so that each predicts the next.
    pub(crate) fn problems(&self) -> Vec<Problem> {
        let tasks: Vec<Task> = self.tasks().collect();
        let drawn = self.distributions.iter().copied().map(Some).collect();
        let sources = if self.own_keys.is_some() { vec![None] } else { drawn };
        let mut cuts: Vec<_> = self.segment_lengths.iter().map(|length| Some(length.0)).collect();
        cuts.resize(cuts.len().max(1), None);
        let mut problems = Vec::new();
        for series in tasks.chunks(self.sizes.len().max(1)) {
            for &distribution in &sources {
                for &segmenting in &cuts {
                    let problem =
                        |&task| Problem { task, distribution, segmenting, seed: self.seed };
                    problems.extend(series.iter().map(problem));
                }
            }
        }
        problems
    }

    /// Describes the machine and refuses what it cannot hold. Also says why there is no GPU, if so.
    fn survey(&self, worker: &mut Worker) -> Result<(Results, Option<String>)> {
        let wants_gpu = self.device == SweepDevice::Gpu
            || self.algorithms.iter().any(|sort| sort.place != Place::Host);
        let opened = match self.device {
            SweepDevice::Cpu => Reply::Unavailable(ONLY_CPU.into()),
            _ if !wants_gpu => Reply::Unavailable("no sort needs one".into()),
            _ => worker.ask(&Request::Open(Target::Gpu)).map_err(Error::Worker)?,
        };
        let (gpu, mut versions, no_gpu) = match opened {
            Reply::Opened { gpu, free_bytes, versions, .. } => {
                self.check_memory("the GPU", COPIES_ON_DEVICE, free_bytes as u64)?;
                (gpu, versions, None)
            }
            Reply::Unavailable(reason) if self.device == SweepDevice::Gpu => {
                return Err(Error::Invalid(reason));
            }
            Reply::Unavailable(reason) => (None, Default::default(), Some(reason)),
            other => return Err(Error::Worker(format!("replied {other:?}"))),
        };

        let machine = Machine::this(gpu);
        let on_host =
            no_gpu.is_some() || self.algorithms.iter().any(|sort| sort.place == Place::Host);
        let zips = self.values.iter().any(|&value| value != ValueType::None);
        let copies = COPIES_FOR_CHECKING
            + u64::from(on_host) * COPIES_ON_DEVICE
            + u64::from(zips) * COPIES_FOR_ZIPPING;
        self.check_memory("this machine", copies, machine.memory_bytes)?;

        versions.insert("gpusort".into(), env!("CARGO_PKG_VERSION").into());
        let is_plain = self.tasks().all(|task| task.orders_whole_keys() && task.top.is_none());
        let results = Results {
            format_version: if is_plain { VERSION_FOR_PLAIN_SORTS } else { FORMAT_VERSION },
            command: command_line(),
            started_unix: SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs()),
            complete: false,
            seed: self.seed,
            budget_seconds: self.budget,
            machine,
            versions,
            algorithms: self.algorithms.clone(),
            from_idle: self.from_idle && no_gpu.is_none(),
            busy_share: None,
            emulated: Vec::new(),
            estimates: Vec::new(),
            cells: Vec::new(),
        };
        Ok((results, no_gpu))
    }

    fn check_memory(&self, place: &str, copies: u64, available: u64) -> Result<()> {
        let needed =
            |task: &Task| (task.len as u64).saturating_mul(copies * task.item_bytes() as u64);
        let Some(task) = self.tasks().max_by_key(needed).filter(|task| needed(task) > available)
        else {
            return Ok(());
        };
        let (gib, fitting) = (
            |bytes| bytes as f64 / f64::from(1 << 30),
            available / (copies * task.item_bytes() as u64),
        );
        Err(Error::Invalid(format!(
            "{} {} keys are more than memory holds: timing and checking them takes {:.1} GiB, and {place} has {:.1} GiB; stop at {}",
            format_size(task.len),
            task.key,
            gib(needed(&task)),
            gib(available),
            format_size(1 << fitting.max(1).ilog2()),
        )))
    }
}

/// The program goes by its name alone: where it was installed is of no use to a reader.
fn command_line() -> Vec<String> {
    let mut arguments = std::env::args_os();
    let program = arguments
        .next()
        .and_then(|path| std::path::Path::new(&path).file_stem().map(ToOwned::to_owned));
    program
        .into_iter()
        .chain(arguments)
        .map(|argument| argument.to_string_lossy().into_owned())
        .collect()
}
