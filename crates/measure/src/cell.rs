//! Measuring cells, inside the worker process.

use crate::budget::{History, sample_count};
use crate::loaded::Loaded;
use crate::timer::Timer;
use crate::{Cell, Spread, Status, forms};
use gpusort_core::{GpuSort, Result, Scratch, Task, capability};
use gpusort_device::{Device, DeviceKind};
use gpusort_keys::Distribution;
use gpusort_workload::Input;
use gpusort_workload::Reference;
use gpusort_workload::Segmenting;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::time::Duration;

/// A run counts as hung after this many budgets, plus [`GRACE_SECONDS`].
const HUNG_BUDGETS: f64 = 10.0;
const GRACE_SECONDS: f64 = 5.0;

/// How long compiling one sort for one task may take.
pub const COMPILE_SECONDS: f64 = 600.0;

/// A generous allowance for making an input and its reference, or for checking an output.
pub fn housekeeping_seconds(task: &Task) -> f64 {
    120.0 + task.len as f64 * 1e-6
}

/// Which input.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Problem {
    pub task: Task,
    /// None for the user's own keys.
    pub distribution: Option<Distribution>,
    pub segmenting: Option<Segmenting>,
    pub seed: u64,
}

impl Problem {
    pub fn with_len(self, len: usize) -> Self {
        Self { task: self.task.with_len(len), ..self }
    }

    pub fn reference(self, own_keys: &[u8]) -> Arc<Reference> {
        let input = match self.distribution {
            Some(distribution) => Input::generate(self.task, distribution, self.seed),
            None => Input::of_keys(self.task, own_keys, self.seed),
        };
        Arc::new(Reference::new(
            input.with_segmenting(self.segmenting, self.seed).with_local_positions(),
        ))
    }
}

/// How every cell of a sweep is timed.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Method {
    /// The seconds that one run may take.
    pub budget: f64,
    /// See [`Sweep::from_idle`](crate::Sweep::from_idle).
    pub from_idle: bool,
}

/// Announces what comes next, and the seconds after which it is to be taken for hung.
pub type Announce<'a> = &'a dyn Fn(&str, f64);

/// The latest input, which the next sort will want too.
struct Current {
    problem: Problem,
    reference: Arc<Reference>,
    loaded: HashMap<DeviceKind, Loaded>,
}

/// What is kept from one cell to the next.
#[derive(Default)]
pub struct Cells {
    pub own_keys: Arc<Vec<u8>>,
    current: Option<Current>,
    timers: HashMap<DeviceKind, Timer>,
    /// By sort, and problem with its length set to 0.
    histories: HashMap<(String, Problem), History>,
}

impl Cells {
    pub fn measure(
        &mut self,
        blank: Cell,
        sort: &dyn GpuSort,
        device: &Device,
        problem: Problem,
        Method { budget, from_idle }: Method,
        announce: Announce,
    ) -> Cell {
        let own_keys = self.own_keys.clone();
        let run =
            Run { sort, problem, own_keys: &own_keys, budget, announce, blank: blank.clone() };
        self.try_measure(&run, device, from_idle)
            .unwrap_or_else(|error| blank.ended(Status::of(&error), error))
    }

    fn try_measure(&mut self, run: &Run, device: &Device, from_idle: bool) -> Result<Cell> {
        let (info, problem) = (run.sort.info(), run.problem);
        problem.segmenting.map_or(Ok(()), |_| capability::check_segments(run.sort))?;
        capability::check_task(run.sort, &problem.task)?;
        self.current.take_if(|current| current.problem != problem);
        let timer = match self.timers.entry(device.kind()) {
            Entry::Occupied(timer) => timer.into_mut(),
            Entry::Vacant(place) => place.insert(Timer::new(device, from_idle)?),
        };

        let history = self.histories.entry((info.name, problem.with_len(0))).or_default();
        if let Some(seconds) =
            history
                .overrun(problem.task.len, info.growth, run.budget, |len| run.pilot(timer, len))?
        {
            let digits = (2.0 - seconds.log10().floor()).max(0.0) as usize;
            let reason = format!(
                "predicted to take {seconds:.digits$} s, over the budget of {} s",
                run.budget
            );
            return Ok(run.blank.clone().ended(Status::Skipped, reason));
        }

        (run.announce)("making the input", housekeeping_seconds(&problem.task));
        let current = self.current.get_or_insert_with(|| Current {
            problem,
            reference: problem.reference(run.own_keys),
            loaded: HashMap::new(),
        });
        let loaded = match current.loaded.entry(device.kind()) {
            Entry::Occupied(loaded) => loaded.into_mut(),
            Entry::Vacant(place) => place.insert(timer.load(current.reference.clone())?),
        };
        let cell = run.sample_fastest_form(timer, loaded)?;
        if let Some(time) = cell.time() {
            history.record(problem.task.len, time.median / 1e3);
        }
        Ok(cell)
    }
}

struct Run<'a> {
    sort: &'a dyn GpuSort,
    problem: Problem,
    own_keys: &'a [u8],
    budget: f64,
    announce: Announce<'a>,
    blank: Cell,
}

impl Run<'_> {
    fn announce_sort(&self, task: &Task) {
        let for_other_ranks =
            self.sort.reporting().team().map_or(0.0, |_| housekeeping_seconds(task));
        // Restoring the input takes time too, whatever the budget.
        (self.announce)(
            "sorting",
            HUNG_BUDGETS * self.budget + GRACE_SECONDS + task.len as f64 * 1e-8 + for_other_ranks,
        );
    }

    /// Compiles, then runs once to allocate the scratch. Gives that run's time.
    fn warm_up(&self, timer: &mut Timer, loaded: &mut Loaded) -> Result<Duration> {
        (self.announce)("compiling", COMPILE_SECONDS);
        self.sort.prepare(timer.device(), &loaded.task())?;
        self.time(timer, loaded)
    }

    fn time(&self, timer: &mut Timer, loaded: &mut Loaded) -> Result<Duration> {
        self.announce_sort(&loaded.task());
        timer.time(loaded, self.sort)
    }

    fn pilot(&self, timer: &mut Timer, len: usize) -> Result<f64> {
        let problem = self.problem.with_len(len);
        (self.announce)("making the input", housekeeping_seconds(&problem.task));
        let mut loaded = timer.load(problem.reference(self.own_keys))?;
        let cold = self.warm_up(timer, &mut loaded)?;
        Ok(cold.min(self.time(timer, &mut loaded)?).as_secs_f64())
    }

    /// A form that is wrong on this input is passed over, unless it is the default.
    fn sample_fastest_form(&self, timer: &mut Timer, loaded: &mut Loaded) -> Result<Cell> {
        let ranked = forms::fastest_first(self.sort, &loaded.task(), self.budget, |sort, cold| {
            let run = Run { sort, blank: self.blank.clone(), ..*self };
            if cold { run.warm_up(timer, loaded) } else { run.time(timer, loaded) }
        })?;
        for form in ranked {
            let run = Run { sort: &*form.sort, blank: self.blank.clone(), ..*self };
            let cell = run.sample(timer, loaded)?;
            if cell.status == Status::Ok || form.is_default {
                return Ok(Cell { form: Some(form.name.into()), ..cell });
            }
        }
        self.sample(timer, loaded)
    }

    /// Checks the first run, which has fresh scratch, and the last timed one, which has used scratch.
    fn sample(&self, timer: &mut Timer, loaded: &mut Loaded) -> Result<Cell> {
        let task = loaded.task();
        let check = |timer: &mut Timer, loaded: &mut Loaded| {
            (self.announce)("checking", housekeeping_seconds(&task));
            timer
                .fault(loaded, self.sort)
                .map(|fault| fault.map(|fault| self.blank.clone().ended(Status::Wrong, fault)))
        };
        loaded.scratch = Scratch::default();
        self.warm_up(timer, loaded)?;
        if let Some(wrong) = check(timer, loaded)? {
            return Ok(wrong);
        }

        let (mut samples, mut phases) =
            (vec![self.time(timer, loaded)?], vec![self.sort.reporting().phases()?]);
        let count = sample_count(samples[0].as_secs_f64(), self.budget);
        while samples.len() < count {
            samples.push(self.time(timer, loaded)?);
            phases.push(self.sort.reporting().phases()?);
        }
        if let Some(wrong) = check(timer, loaded)? {
            return Ok(wrong);
        }

        let mut end_to_end = Vec::new();
        // A process of a team would transfer the whole array, and not its share.
        let has_transfers =
            timer.device().kind() == DeviceKind::Gpu && self.sort.reporting().team().is_none();
        let mut wanted = usize::from(has_transfers);
        while end_to_end.len() < wanted {
            self.announce_sort(&task);
            end_to_end.push(timer.time_end_to_end(loaded, self.sort)?);
            wanted = sample_count(end_to_end[0].as_secs_f64(), self.budget);
        }
        let in_ms = |times: Vec<Duration>| {
            times.iter().map(|time| time.as_nanos().max(1) as f64 / 1e6).collect()
        };
        let median_of = |(index, &(name, _)): (usize, &(&str, _))| {
            let times: Vec<f64> =
                in_ms(phases.iter().filter_map(|run| Some(run.get(index)?.1)).collect());
            Some((name.to_owned(), Spread::of(&times)?.median))
        };
        Ok(Cell {
            phases_ms: phases[0].iter().enumerate().filter_map(median_of).collect(),
            samples_ms: in_ms(samples),
            end_to_end_samples_ms: in_ms(end_to_end),
            passes: self.sort.reporting().passes(&task),
            scratch_bytes: Some(loaded.scratch.bytes() + self.sort.reporting().own_bytes()),
            ..self.blank.clone()
        })
    }
}
