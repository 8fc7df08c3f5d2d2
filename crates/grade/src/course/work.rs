//! Deciding which hand-ins to grade, and entering their grades into the record as they come.

use super::grading::RELEASE;
use super::record::{Grading, HandIn, Record};
use crate::Result;
use crate::cases::Kind;
use crate::judge::{Grade, Grader, Request, Scope};
use crate::machine::{Stop, Submission};
use crate::spec::Assignment;
use std::sync::Mutex;

/// What grades. The tests of this layer have one that compiles nothing.
pub trait Judge {
    fn is_on_gpu(&self) -> bool;
    fn sanitizes(&self) -> bool;
    /// Hands each grade to `take` as it comes, with the place of its request.
    fn grade(
        &self,
        requests: &[Request],
        take: &(dyn Fn(usize, Grade) -> Result<()> + Sync),
    ) -> Result<()>;
}

impl Judge for Grader {
    fn is_on_gpu(&self) -> bool {
        self.is_on_gpu()
    }

    fn sanitizes(&self) -> bool {
        self.sanitizes()
    }

    fn grade(
        &self,
        requests: &[Request],
        take: &(dyn Fn(usize, Grade) -> Result<()> + Sync),
    ) -> Result<()> {
        self.grade(requests, take)
    }
}

/// One submission to grade, for all the hand-ins that have those very files.
pub struct Job {
    submission: Submission,
    assignment: Assignment,
    scope: Scope,
    numbers: Vec<u32>,
}

/// The jobs of one run.
pub struct Work<'a> {
    pub judge: &'a dyn Judge,
    /// None if it is not a whole grade that is asked for.
    pub only: Option<Scope>,
    /// Whether a student who hands in nothing that can be built gets 0, since they can hand in again.
    pub can_resubmit: bool,
    pub jobs: Vec<Job>,
}

impl Work<'_> {
    /// Adds a job for the hand-in, unless its grade stands and it need not be graded `afresh`. Says whether it did.
    pub fn add(&mut self, hand_in: &HandIn, assignment: Assignment, afresh: bool) -> bool {
        let is_current = |it: &&Grading| {
            !afresh
                && it.ungraded.is_none()
                && (it.release != RELEASE || it.assignment == assignment.digest())
        };
        let can_settle = |old: &Grading| self.judge.is_on_gpu() && !old.is_on_gpu;
        let scope = match hand_in.grading.as_ref().filter(is_current) {
            _ if hand_in.is_only_a_row() => return false,
            None => self.only.clone().unwrap_or(Scope::Whole),
            // Another release's tests may differ, so a GPU cannot settle only some of them.
            Some(old) if old.release != RELEASE && can_settle(old) => Scope::Whole,
            Some(old) if old.release != RELEASE => return false,
            Some(old) if can_settle(old) => {
                let tests =
                    (0..old.tests.len()).filter(|&at| old.tests[at].is_provisional).collect();
                Scope::Settling { tests, is_timed: !old.has_failed }
            }
            Some(old) if self.judge.sanitizes() && !old.is_sanitized => Scope::Whole,
            Some(_) => return false,
        };
        let submission = hand_in.submission();
        match self
            .jobs
            .iter_mut()
            .find(|job| (&job.submission, &job.scope) == (&submission, &scope))
        {
            Some(job) => job.numbers.push(hand_in.number),
            None => {
                self.jobs.push(Job { submission, assignment, scope, numbers: vec![hand_in.number] })
            }
        }
        true
    }

    /// Each grade is saved as it comes, so a run that is interrupted loses nothing. Gives the number of each hand-in whose
    /// marks have moved, and how.
    pub fn run(
        self,
        record: &mut Record,
        on_grade: &(dyn Fn() + Sync),
    ) -> Result<Vec<(u32, String)>> {
        let requests = Vec::from_iter(self.jobs.iter().map(|job| Request {
            submission: &job.submission,
            assignment: &job.assignment,
            scope: job.scope.clone(),
        }));
        let (state, is_sanitized) = (Mutex::new((record, Vec::new())), self.judge.sanitizes());
        let (jobs, can_resubmit) = (&self.jobs, self.can_resubmit);
        self.judge.grade(&requests, &|index, grade| {
            let Job { assignment, scope, numbers, .. } = &jobs[index];
            let grade = if can_resubmit { with_zero_if_unusable(grade) } else { grade };
            let (record, moves) = &mut *gpusort_device::lock(&state);
            for at in Vec::from_iter(
                (0..record.hand_ins.len())
                    .filter(|&at| numbers.contains(&record.hand_ins[at].number)),
            ) {
                let hand_in = &mut record.hand_ins[at];
                let mut new = Grading::of(&grade, assignment, is_sanitized);
                if let Some(old) = &hand_in.grading {
                    // A machine that fails, or a GPU that cannot settle a grade, takes no mark away.
                    let is_settling = matches!(scope, Scope::Settling { .. })
                        && (grade.ungraded.is_some() || grade.refusal.is_some());
                    if old.earned().is_some()
                        && (is_settling || matches!(grade.ungraded, Some(Stop::Machine(_))))
                    {
                        moves.push((
                            hand_in.number,
                            format!(
                                "keeps {}, since this run ended so: {}",
                                old.in_words(),
                                new.summary()
                            ),
                        ));
                        continue;
                    }
                    if let Scope::Settling { tests, .. } = scope {
                        new = old.settled(tests, new);
                    }
                    if old.in_words() != new.in_words() {
                        hand_in.earlier.push(format!(
                            "{} by release {}",
                            old.in_words(),
                            old.release
                        ));
                        moves.push((
                            hand_in.number,
                            format!("from {} to {}", old.in_words(), new.in_words()),
                        ));
                    }
                }
                hand_in.grading = Some(new);
                record.save(&record.hand_ins[at])?;
            }
            on_grade();
            Ok(())
        })?;
        Ok(std::mem::take(&mut gpusort_device::lock(&state).1))
    }
}

fn with_zero_if_unusable(mut grade: Grade) -> Grade {
    if let Some(Stop::Unusable(reason)) =
        grade.ungraded.take_if(|it| matches!(it, Stop::Unusable(_)))
    {
        grade.refuse(Kind::NothingToGrade.because(reason));
    }
    grade
}
