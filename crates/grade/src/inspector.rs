//! Counting what one submission's kernels do. It is built and confined as it is for grading.

use crate::assignment::Pattern;
use crate::build::{Built, build, guess_entry};
use crate::child::wire::Mode;
use crate::examiner::{Examiner, INSTRUCTIONS_A_SECOND};
use crate::fault::Stop;
use crate::input::{Case, Input};
use crate::setup::Setup;
use crate::{Assignment, Error, GradeDevice, Options, Result, Submission};
use gpusort_foreign::{Entry, Nvcc};
use gpusort_keys::Distribution;
use gpusort_ptx::KernelCounts;
use std::path::Path;

/// A submission that is built for the interpreter.
pub struct Inspector {
    setup: Setup,
    submission: Submission,
    assignment: Assignment,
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
    /// Builds a `.cu` file with the headers beside it, or a folder of one student's files. Each run may take this
    /// many warp `instructions`.
    pub fn open(path: &Path, instructions: u64) -> Result<Self> {
        let submission = Submission::with_headers(path)?;
        Nvcc::default().compiler().map_err(|error| Error::Invalid(error.to_string()))?;
        let options = Options { device: GradeDevice::Emulator, ..Options::default() };
        let setup = Setup::new(&options, true, &mut Vec::new())?;
        if !setup.is_interpreted() {
            return Err(Error::file("inspect", path, "that needs the PTX interpreter"));
        }
        let mut assignment = Assignment::preset(guess_entry(&submission));
        assignment.banned.clear();
        assignment.limits.run_seconds = instructions as f64 / INSTRUCTIONS_A_SECOND;
        let built = build(&setup, &assignment, &submission)
            .map_err(|stop| Error::file("inspect", path, stop))?;
        Ok(Self { setup, submission, assignment, built })
    }

    /// The form that it defines.
    pub fn entry(&self) -> Entry {
        guess_entry(&self.submission)
    }

    /// The text of the submission's file that the compiler called `path`.
    pub fn source(&self, path: &str) -> Option<String> {
        self.submission.source(path).map(Into::into)
    }

    /// Runs it once, in a new process.
    pub fn run(&self, len: usize, distribution: Distribution, seed: u64) -> Inspected {
        let case = Case { len, pattern: Pattern::Drawn(distribution), seed, ..Case::default() };
        let mut examiner = Examiner::new(&self.setup, &self.built, &self.assignment);
        let outcome = examiner.attempt(&Input::generate(&self.assignment, case), Mode::Measured);
        let ending = match outcome.map_err(|miss| miss.stop) {
            Ok(_) => Ending::Right,
            Err(Stop::Fault(fault)) => Ending::Wrong(fault.to_string()),
            Err(Stop::TooLong(_)) => Ending::TooLong,
            Err(stop) => Ending::Unknown(stop.to_string()),
        };
        let remarks = examiner.remarks().into_iter().map(|remark| remark.0).collect();
        Inspected { ending, remarks, kernels: examiner.counts }
    }
}
