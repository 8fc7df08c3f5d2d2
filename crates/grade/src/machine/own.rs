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
use gpusort_keys::{Distribution, KeyType, ValueType};
use gpusort_ptx::KernelCounts;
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

    /// The declaration of its entry point.
    pub fn signature(&self) -> &str {
        self.part().signature()
    }

    /// The text of its file that the compiler called `path`.
    pub fn source(&self, path: &str) -> Option<String> {
        self.submission.source(path).map(Into::into)
    }

    /// Why it is not asked to sort so many keys, if it is not.
    pub fn refuses(&self, len: usize) -> Option<String> {
        match self.assignment.fixed_size(0) {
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

/// How a run ended.
pub enum Ending {
    /// Its output was right.
    Right,
    /// The submission did something wrong.
    Wrong(String),
    /// It went past its instructions.
    TooLong,
    /// It could not be judged here.
    Unknown(String),
}

/// One run.
pub struct Inspected {
    /// How it ended.
    pub ending: Ending,
    /// Empty unless it returned.
    pub kernels: Vec<KernelCounts>,
    /// Races and other flaws that did not stop it.
    pub remarks: Vec<String>,
}

impl Inspector {
    /// Each run may take this many warp `instructions`.
    pub fn build(mut sort: OwnSort, instructions: u64) -> Result<Self> {
        let machine = Machine::new(None, true)?;
        let run_seconds = instructions as f64 / INSTRUCTIONS_A_SECOND;
        let limits = Limits { run_seconds, ..sort.assignment.limits };
        sort.assignment = sort.assignment.with_limits(limits);
        let built = machine.build_cached(&sort.assignment, &sort.submission, false);
        let built = built.map_err(|stop| Error::file("inspect", sort.name.as_ref(), stop))?;
        Ok(Self { sort, machine, built })
    }

    /// Runs it once, in a new process.
    pub fn run(&self, len: usize, distribution: Distribution, seed: u64) -> Inspected {
        let assignment = &self.sort.assignment;
        let case = Case { len, pattern: Pattern::Drawn(distribution), seed, ..Case::default() };
        let mut runner = Runner::new(&self.machine, &self.built, assignment);
        let run = runner.attempt(&Input::generate(assignment, case), Mode::Measured);
        let ending = match run.outcome {
            Ok(_) => Ending::Right,
            Err(Stop::Fault(fault)) => Ending::Wrong(fault.to_string()),
            Err(Stop::TooLong(_)) => Ending::TooLong,
            Err(stop) => Ending::Unknown(stop.to_string()),
        };
        let remarks = runner.findings.iter().map(ToString::to_string).collect();
        Inspected { ending, remarks, kernels: run.report.counts }
    }
}
