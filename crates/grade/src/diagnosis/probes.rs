//! The extra runs that a diagnosis makes.

use crate::child::wire::Mode;
use crate::examiner::{Examiner, Miss};
use crate::input::Input;
use std::time::{Duration, Instant};

/// For each of shrinking and looking for patterns. On a GPU every failure costs a new process.
const TIME: Duration = Duration::from_secs(5);

/// Extra runs, while time lasts.
pub struct Probes<'e, 'a> {
    pub examiner: &'e mut Examiner<'a>,
    start: Instant,
}

impl<'e, 'a> Probes<'e, 'a> {
    pub fn new(examiner: &'e mut Examiner<'a>) -> Self {
        Self { examiner, start: Instant::now() }
    }

    /// None if time is up, or if the run tells nothing of the submission.
    pub fn run(&mut self, input: &Input) -> Option<Result<(), Miss>> {
        let outcome = (self.start.elapsed() < TIME)
            .then(|| self.examiner.attempt(input, Mode::Plain).map(drop))?;
        outcome.as_ref().err().is_none_or(|miss| miss.fault().is_some()).then_some(outcome)
    }
}
