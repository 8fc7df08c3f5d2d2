//! Running one test.

use crate::cases::{Case, Input};
use crate::machine::{Run, Runner, Stop};
use crate::spec::Test;

/// A run that went wrong.
pub struct Failure {
    /// None for the user's own keys.
    pub case: Option<Case>,
    pub input: Input,
    pub run: Run,
}

#[derive(Default)]
pub struct Tested {
    /// The runs that were right, smallest first.
    pub passed: Vec<Case>,
    /// The test ends at its first.
    pub failure: Option<Failure>,
}

impl Tested {
    /// Whether the test has sizes that were too large to run.
    pub fn is_provisional(&self, test: &Test) -> bool {
        self.failure.is_none() && self.passed.last().map(|case| case.len) < test.lengths().max()
    }
}

pub fn run(runner: &mut Runner, test: &Test) -> Tested {
    let (assignment, mut tested) = (runner.assignment, Tested::default());
    let mut cases = test.cases(assignment, runner.most_keys()).into_iter();
    while let Some(case) = cases.next() {
        let input = Input::generate(assignment, case);
        let run = runner.confirm(&input);
        match run.outcome {
            Ok(_) => tested.passed.push(case),
            Err(Stop::TooLong(_)) => {
                let is_fair =
                    |&len: &usize| !tested.passed.is_empty() && assignment.allows(test.part, len);
                let shorter = runner.affordable(case.len).filter(is_fair);
                cases = Vec::from_iter(shorter.map(|len| case.of_length(len))).into_iter();
            }
            Err(_) => {
                return Tested {
                    failure: Some(Failure { case: Some(case), input, run }),
                    ..tested
                };
            }
        }
    }
    tested
}
