//! One student's marks, and all that their feedback is made from.

use crate::class::Student;
use crate::diagnosis::Diagnosis;
use crate::evidence::Evidence;
use crate::fault::{Fault, Kind};
use crate::term::Review;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// The verdict on a submission.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// Every correctness test passed.
    Passed,
    /// Not every one did.
    Failed,
    /// It has no score: it needs a GPU or a person, or the machine failed.
    Ungraded,
    /// It was ungraded, and the instructor has given it a score.
    Marked,
}

impl std::fmt::Display for Status {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Ungraded => "ungraded",
            Self::Marked => "marked",
        })
    }
}

/// The outcome of one test, or of the timing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Mark {
    pub name: String,
    pub is_hidden: bool,
    pub weight: f64,
    /// None if it was not graded.
    pub score: Option<f64>,
    /// Whether its larger sizes have yet to run, on a GPU.
    pub is_provisional: bool,
    pub fault: Option<Fault>,
    /// What was run, or why nothing was.
    pub note: String,
}

impl Mark {
    pub fn new(name: &str, weight: f64) -> Self {
        Self {
            name: name.into(),
            is_hidden: false,
            weight,
            score: None,
            is_provisional: false,
            fault: None,
            note: String::new(),
        }
    }

    pub fn result(&self) -> String {
        match (&self.fault, self.score) {
            (Some(fault), _) if self.note.is_empty() => fault.to_string(),
            (Some(fault), _) => format!("{fault} ({})", self.note),
            (None, None) if self.note.is_empty() => "not graded".into(),
            (None, None) => format!("not graded: {}", self.note),
            (None, Some(_)) if self.is_provisional => {
                format!("provisional: {}; its larger sizes need a GPU", self.note)
            }
            (None, Some(_)) => self.note.clone(),
        }
    }

    /// Its score, with a star if that is provisional.
    pub fn shown(&self) -> String {
        self.score.map_or("-".into(), |score| {
            format!("{}{}", total([score].into_iter()), if self.is_provisional { "*" } else { "" })
        })
    }
}

/// Something that the emulator saw, with the student's source around its line.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Remark {
    pub text: String,
    pub source: String,
}

/// One student's result.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Grade {
    pub(crate) student: Student,
    pub(crate) assignment: String,
    pub(crate) device: String,
    /// The student's command for grading it again, in words.
    pub(crate) command: Vec<String>,
    /// What kept it from being run at all.
    pub(crate) refusal: Option<Fault>,
    /// Why it has no score.
    pub(crate) ungraded: Option<String>,
    pub(crate) tests: Vec<Mark>,
    pub(crate) speed: Option<Mark>,
    /// Its seconds and the reference sort's.
    pub(crate) times: Option<[f64; 2]>,
    pub(crate) diagnosis: Option<Diagnosis>,
    /// The source at which the diagnosed run stopped.
    pub(crate) faulty_source: String,
    /// What the PTX interpreter found in the visible tests, and the lines that waste most.
    pub(crate) remarks: Vec<Remark>,
    pub(crate) wastes: Vec<Remark>,
    /// For each part that could be watched, its function's name and what ran.
    pub(crate) evidence: Vec<(String, Evidence)>,
    /// Digests of its kernels, but the skeleton's.
    pub(crate) kernels: BTreeSet<u64>,
    /// compute-sanitizer's tools and their reports.
    pub(crate) reports: Vec<(String, String)>,
    /// All that an earlier release kept of a grade: its row of `grades.csv`.
    pub(crate) imported: Option<Imported>,
    /// From the instructor's file, which is read anew each time.
    #[serde(skip)]
    pub(crate) review: Review,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Imported {
    pub has_failed: bool,
    pub speed_score: String,
    pub time_ms: String,
    pub reason: String,
    pub feedback: String,
}

impl Grade {
    /// Whose it is.
    pub fn student(&self) -> &str {
        &self.student.name
    }

    /// Whether `other` is the same student's.
    pub fn is_of_same_student(&self, other: &Self) -> bool {
        self.student.is_same(&other.student)
    }

    /// The verdict.
    pub fn status(&self) -> Status {
        // A timed run that is too slow costs only the marks for speed. One that is wrong is a failure.
        let timed_fault = self.speed.as_ref().and_then(|mark| mark.fault.as_ref());
        let is_wrong = self.tests.iter().any(|test| test.fault.is_some())
            || timed_fault.is_some_and(|fault| fault.kind != Kind::TimedOut);
        match () {
            () if self.ungraded.is_some() && self.review.score.is_some() => Status::Marked,
            () if self.ungraded.is_some() => Status::Ungraded,
            () if is_wrong
                || self.refusal.is_some()
                || self.imported.as_ref().is_some_and(|it| it.has_failed) =>
            {
                Status::Failed
            }
            () => Status::Passed,
        }
    }

    /// What the tests and the timing gave. None if it is ungraded.
    pub(crate) fn earned(&self) -> Option<f64> {
        self.ungraded.is_none().then(|| total(self.marks().filter_map(|mark| mark.score)))
    }

    /// With the instructor's adjustments and any penalty for lateness, and never below 0. None if it is ungraded.
    pub fn score(&self) -> Option<f64> {
        let changes = self.review.changes.iter().map(|change| change.0);
        Some(total(changes.chain([self.review.score.or(self.earned())?])).max(0.0))
    }

    /// The marks that rest on sizes that have not run yet.
    pub fn provisional(&self) -> f64 {
        let counts = self.ungraded.is_none() && self.review.score.is_none();
        total(
            self.tests
                .iter()
                .filter(|mark| counts && mark.is_provisional)
                .filter_map(|mark| mark.score),
        )
    }

    /// Such as `80 of 80 (20 provisional)`. None if it is ungraded.
    pub fn score_in_words(&self) -> Option<String> {
        let provisional = Some(self.provisional()).filter(|&marks| marks > 0.0);
        let provisional =
            provisional.map_or(String::new(), |marks| format!(" ({marks} provisional)"));
        Some(format!("{} of {}{provisional}", self.score()?, self.max_score()))
    }

    /// The weight of the tests, and of speed where that is graded.
    pub fn max_score(&self) -> f64 {
        total(
            self.tests
                .iter()
                .chain(self.speed.iter().filter(|mark| mark.score.is_some()))
                .map(|mark| mark.weight),
        )
    }

    /// Why it is ungraded, or the kinds of its faults.
    pub fn summary(&self) -> String {
        let imported = self.imported.as_ref().map(|it| it.reason.clone());
        self.ungraded.clone().or(imported).unwrap_or_else(|| self.fault_names().join("; "))
    }

    pub(crate) fn marks(&self) -> impl Iterator<Item = &Mark> {
        self.tests.iter().chain(&self.speed)
    }

    pub(crate) fn fault_names(&self) -> Vec<&'static str> {
        let mut names = Vec::new();
        for fault in self.refusal.iter().chain(self.marks().filter_map(|mark| mark.fault.as_ref()))
        {
            names.extend(Some(fault.kind.name()).filter(|name| !names.contains(name)));
        }
        names
    }
}

fn total(parts: impl Iterator<Item = f64>) -> f64 {
    (parts.fold(0.0, |sum, part| sum + part) * 100.0).round() / 100.0
}
