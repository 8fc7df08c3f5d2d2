//! A user's own sort, as `inspect` and the sweep take it.

use super::build::Built;
use super::child::wire::Mode;
use super::runner::{INSTRUCTIONS_A_SECOND, Runner};
use super::stop::Stop;
use super::submission::Submission;
use super::tools::Machine;
use crate::cases::{Case, Input};
use crate::spec::{Assignment, Limits, Part, Pattern, Task};
use crate::{Error, Result};
use gpusort_files::Keys;
use gpusort_keys::{KeyType, ValueType};
use gpusort_measure::{Inspection, Status};
use gpusort_ptx::Trace;
use std::path::Path;

/// Source files, and the assignment that says how to call their sort.
pub struct OwnSort {
    /// That of its file or folder.
    pub name: String,
    pub(crate) submission: Submission,
    pub(crate) assignment: Assignment,
}

impl OwnSort {
    /// Reads a `.cu` file with the headers beside it, or a folder of one student's files. With no `assignment`, it
    /// must define the entry point of a preset.
    pub fn open(path: &Path, assignment: Option<&Assignment>) -> Result<Self> {
        let refuse = |cause: String| Error::file("use", path, cause);
        let submission = Submission::with_headers(&[path]).map_err(refuse)?;
        let own = assignment.cloned();
        let own = own.unwrap_or_else(|| Assignment::preset_for(submission.files.values()));
        let sort = &own.parts[0];
        if sort.task != Task::Sort {
            return Err(refuse("its assignment has steps, and no whole sort".into()));
        }
        let is_named = |text: &String| text.contains(sort.function_name());
        if assignment.is_none() && !submission.files.values().any(is_named) {
            let presets = crate::spec::presets::ALL.map(|preset| Assignment::preset(preset.0));
            let forms = presets.each_ref().map(|preset| preset.parts[0].signature()).join("; ");
            return Err(refuse(format!(
                "it defines none of {forms}; for another shape give --assignment"
            )));
        }
        let whole = std::path::absolute(path).unwrap_or_default();
        let name = whole.file_name().unwrap_or_default().to_string_lossy().into();
        Ok(Self { name, submission, assignment: own.without_bans() })
    }

    pub(crate) fn part(&self) -> &Part {
        &self.assignment.parts[0]
    }

    /// The types that it sorts.
    pub fn types(&self) -> (KeyType, ValueType) {
        (self.part().key, self.part().value_type())
    }

    /// The text of its file that the compiler called `path`.
    pub fn source(&self, path: &str) -> Option<String> {
        self.submission.source(path).map(Into::into)
    }

    /// Why it is not given this task, if it is not.
    pub fn refuses(&self, task: &gpusort_core::Task) -> Option<String> {
        let ((key, value), len) = (self.types(), task.len);
        let plain =
            gpusort_core::Task::new(len.min(i32::MAX as usize), key, value, Default::default());
        match self.assignment.fixed_size(0) {
            _ if *task != plain => Some(format!(
                "it takes only fewer than 2^31 keys, ascending, with --types {key} --values {value}"
            )),
            Some(only) if only != len => Some(format!("its assignment has only {only} keys")),
            _ if self.assignment.keys.powers_of_two && !len.is_power_of_two() => {
                Some("its assignment has only powers of two".into())
            }
            _ => None,
        }
    }
}

/// A user's sort, built for the interpreter and confined as it is for grading.
pub struct Inspector {
    /// What was built.
    pub sort: OwnSort,
    machine: Machine,
    built: Built,
}

impl Inspector {
    /// The error is [`Error::Invalid`] if the submission is to blame.
    pub fn build(mut sort: OwnSort) -> Result<Self> {
        let machine = Machine::new(None, true)?;
        let run_seconds = Inspection::INSTRUCTIONS as f64 / INSTRUCTIONS_A_SECOND;
        let limits = Limits { run_seconds, ..sort.assignment.limits };
        sort.assignment = sort.assignment.with_limits(limits);
        let built = machine.build_cached(&sort.assignment, &sort.submission, false);
        let built = built.map_err(|stop| match stop {
            Stop::Machine(_) | Stop::NeedsGpu(_) => Error::machine(stop),
            _ => Error::file("build", sort.name.as_ref(), stop),
        })?;
        Ok(Self { sort, machine, built })
    }

    /// Makes the `run` in a new process. The first of `own_keys` stand in for its distribution.
    pub fn run(&self, run: &mut Inspection, seed: u64, own_keys: Option<&Keys>) {
        let (assignment, len) = (&self.sort.assignment, run.task.len);
        run.reason = self.sort.refuses(&run.task);
        if run.reason.is_some() {
            return;
        }
        let case = Case { len, pattern: Pattern::Drawn(run.distribution), seed, ..Case::default() };
        let input = match own_keys {
            Some(keys) => {
                Input::new(assignment, case.callee, (0..len).map(|it| keys.bits(it)).collect())
            }
            None => Input::generate(assignment, case),
        };
        let mut runner = Runner::new(&self.machine, &self.built, assignment);
        let mut ran = runner.attempt(&input, Mode::Traced);
        // A sweep times a warm sort, which has the memory that it keeps from one call to the next.
        if ran.outcome.is_ok() && ran.report.trace.as_ref().is_some_and(Trace::keeps_memory) {
            let again = runner.attempt(&input, Mode::Traced);
            ran = if matches!(again.outcome, Err(Stop::TooLong(_))) { ran } else { again };
        }
        (run.status, run.reason) = match ran.outcome {
            Ok(_) => (Status::Ok, None),
            Err(Stop::Fault(fault)) => (Status::Wrong, Some(fault.to_string())),
            Err(Stop::TooLong(_)) => (Status::Skipped, Some(Inspection::too_long())),
            Err(stop) => (Status::Skipped, Some(stop.to_string())),
        };
        (run.kernels, run.trace) = (ran.report.counts, ran.report.trace.unwrap_or_default());
        run.host_code_ms = 1e3 * ran.report.host_seconds;
        run.trace.has_host_arrays = self.sort.part().is_on_host();
        run.remarks = runner.findings.iter().map(ToString::to_string).collect();
    }
}
