//! What follows from the stored values.

use super::schema::{Grading, HandIn, Mark};
use crate::course::words::rounded;
use crate::machine::Submission;

impl Mark {
    /// `fault` is the whole of it in words, and `note` says what was run.
    pub fn described(
        name: &str,
        weight: f64,
        score: Option<f64>,
        is_provisional: bool,
        fault: Option<String>,
        note: &str,
    ) -> Self {
        let result = match (fault, score) {
            (Some(fault), _) if note.is_empty() => fault,
            (Some(fault), _) => format!("{fault} ({note})"),
            (None, None) if note.is_empty() => "not graded".into(),
            (None, None) => format!("not graded: {note}"),
            (None, Some(_)) if is_provisional => {
                format!("provisional: {note}; its other inputs need a GPU")
            }
            (None, Some(_)) => note.into(),
        };
        Self { name: name.into(), weight, score, is_provisional, result, ..Self::default() }
    }

    pub fn has_passed(&self) -> bool {
        self.fault.is_none() && self.score.is_some_and(|score| score > 0.0 || self.weight == 0.0)
    }
}

impl Grading {
    pub fn marks(&self) -> impl Iterator<Item = &Mark> {
        self.tests.iter().chain(&self.speed)
    }

    /// What the tests and the timing gave. None if it is ungraded.
    pub fn earned(&self) -> Option<f64> {
        self.ungraded.is_none().then(|| rounded(self.marks().filter_map(|mark| mark.score).sum()))
    }

    /// The weight of the tests, and of speed where that is graded.
    pub fn max_score(&self) -> f64 {
        let speed = self.speed.iter().filter(|mark| mark.score.is_some());
        rounded(self.tests.iter().chain(speed).map(|mark| mark.weight).sum())
    }

    /// Such as `60 of 80`, or `ungraded`.
    pub fn in_words(&self) -> String {
        self.earned()
            .map_or("ungraded".into(), |earned| format!("{earned} of {}", self.max_score()))
    }

    /// Why it is ungraded, or the cause of its failure and then the kinds of its faults.
    pub fn summary(&self) -> String {
        let cause = self.cause.as_ref().map(|[kind, line]| format!("{kind} at {line}; "));
        self.ungraded.clone().unwrap_or_else(|| cause.unwrap_or_default() + &self.reason)
    }
}

impl HandIn {
    pub fn submission(&self) -> Submission {
        Submission { files: self.files.clone(), unread: self.unread.clone() }
    }

    /// Whether only its row of a table is known, so that it cannot be graded again.
    pub fn is_only_a_row(&self) -> bool {
        self.grading.as_ref().is_some_and(|grading| grading.page.is_some())
    }
}
