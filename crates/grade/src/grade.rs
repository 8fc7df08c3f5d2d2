//! One student's marks, and all that their feedback is made from.

use crate::class::Student;
use crate::diagnosis::Diagnosis;
use crate::fault::{Fault, Kind};
use serde::{Deserialize, Serialize};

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
}

impl std::fmt::Display for Status {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Ungraded => "ungraded",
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
            (None, Some(_)) => self.note.clone(),
        }
    }
}

/// One student's result.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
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
    /// What the PTX interpreter found in the visible tests.
    #[serde(default)]
    pub(crate) remarks: Vec<String>,
    /// compute-sanitizer's tools and their reports.
    pub(crate) reports: Vec<(String, String)>,
}

impl Grade {
    /// Whose it is.
    pub fn student(&self) -> &str {
        &self.student.name
    }

    /// The verdict.
    pub fn status(&self) -> Status {
        // A timed run that is too slow costs only the marks for speed. One that is wrong is a failure.
        let timed_fault = self.speed.as_ref().and_then(|mark| mark.fault.as_ref());
        let is_wrong = self.tests.iter().any(|test| test.fault.is_some())
            || timed_fault.is_some_and(|fault| fault.kind != Kind::TimedOut);
        match () {
            () if self.ungraded.is_some() => Status::Ungraded,
            () if is_wrong || self.refusal.is_some() => Status::Failed,
            () => Status::Passed,
        }
    }

    /// None if it is ungraded.
    pub fn score(&self) -> Option<f64> {
        self.ungraded.is_none().then(|| total(self.marks().filter_map(|mark| mark.score)))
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
        self.ungraded.clone().unwrap_or_else(|| self.fault_names().join("; "))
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
