//! Trying inputs on one built submission.

use crate::Assignment;
use crate::build::Built;
use crate::clocks::Clocks;
use crate::fault::{Fault, Kind, Stop};
use crate::input::Input;
use crate::judge::Trial;
use crate::runner::Runner;
use crate::setup::Setup;

/// A run that went wrong, with its output if it returned.
pub struct Miss {
    pub stop: Stop,
    pub got: Option<Input>,
}

impl Miss {
    pub fn fault(&self) -> Option<&Fault> {
        if let Stop::Fault(fault) = &self.stop { Some(fault) } else { None }
    }
}

/// Runs share a process until one goes wrong, so that state left over from a call shows.
pub struct Examiner<'a> {
    setup: &'a Setup,
    built: &'a Built,
    pub assignment: &'a Assignment,
    runner: Option<Runner>,
}

impl<'a> Examiner<'a> {
    pub fn new(setup: &'a Setup, built: &'a Built, assignment: &'a Assignment) -> Self {
        Self { setup, built, assignment, runner: None }
    }

    /// The largest input that is run on this device.
    pub fn most_keys(&self) -> usize {
        if self.setup.gpu.is_some() {
            usize::MAX
        } else {
            self.assignment.limits.emulator_keys as usize
        }
    }

    /// Ends the submission's process. The next run starts another.
    pub fn rest(&mut self) {
        self.runner = None;
    }

    pub fn attempt(&mut self, input: &Input, is_timed: bool) -> Result<Clocks, Miss> {
        let (entry, limits) = (self.assignment.entry, self.assignment.limits);
        let trial = Trial::new(entry, input);
        let start = || Runner::start(self.setup, self.built, entry, limits, &[]);
        let mut runner =
            self.runner.take().map_or_else(start, Ok).map_err(|stop| self.miss(stop, None))?;
        let (arrays, clocks) =
            runner.run(&trial, is_timed).map_err(|stop| self.miss(stop, None))?;
        if let Err(fault) = trial.judge(&arrays) {
            let printed = runner.finish(std::time::Duration::from_secs(1));
            return Err(self.miss(fault.with_printed(&printed).into(), Some(trial.output(&arrays))));
        }
        self.runner = Some(runner);
        Ok(clocks)
    }

    /// Like [`attempt`](Self::attempt), and tells a fault that comes and goes from one that stays.
    pub fn confirm(&mut self, input: &Input) -> Result<(), Miss> {
        let Err(mut miss) = self.attempt(input, false) else { return Ok(()) };
        if let Stop::Fault(fault) = &mut miss.stop
            && !matches!(fault.kind, Kind::TimedOut | Kind::OverLimit)
            && self.attempt(input, false).is_ok()
        {
            fault.detail = format!(
                "an input that failed ({fault}) was sorted right in a new process; look for a race, or for state kept from an earlier call"
            );
            fault.kind = Kind::Varies;
        }
        Err(miss)
    }

    fn miss(&self, stop: Stop, got: Option<Input>) -> Miss {
        // Another user of the GPU may have taken its memory.
        let lacked_memory = |fault: &Fault| {
            self.setup.gpu.is_some()
                && [&fault.detail, &fault.printed].iter().any(|text| text.contains("out of memory"))
        };
        let stop = match stop {
            Stop::Fault(fault) if lacked_memory(&fault) => {
                Stop::Machine("the GPU ran out of memory".into())
            }
            Stop::Fault(fault) => self.built.doubts.weigh(fault),
            other => other,
        };
        Miss { stop, got }
    }
}
