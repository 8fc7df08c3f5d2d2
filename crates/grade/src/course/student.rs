//! One student of a class, and the score that they end with.

use super::names::Names;
use super::record::{Grading, HandIn};
use super::words::rounded;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// Every correctness test passed.
    Passed,
    Failed,
    /// It has no score: it needs a GPU or a person, or the machine failed.
    Ungraded,
    /// Nothing was handed in.
    Missing,
    /// It would be ungraded or missing, and the instructor has given it a score.
    Marked,
    Excused,
}

impl std::fmt::Display for Status {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// In a group assignment, a group.
#[derive(Debug, Clone, Default)]
pub struct Student<'r> {
    /// Namesakes have their ids added.
    pub name: String,
    pub id: String,
    pub names: Names,
    /// The places in the roster of the person, or of a group's members.
    pub people: Vec<usize>,
    /// The oldest first.
    pub hand_ins: Vec<&'r HandIn>,
    pub counted: Option<&'r HandIn>,
    /// Why that one counts, as a sentence. Empty if there is no other.
    pub why: String,
    /// The full marks.
    pub max_score: f64,
    /// In place of what the tests gave.
    pub given_score: Option<f64>,
    /// The marks that adjustments and lateness add.
    pub change: f64,
    pub days_late: u32,
    pub is_excused: bool,
    /// All of that, and the instructor's comments, as sentences for the student.
    pub sentences: Vec<String>,
    /// What the instructor must decide, as sentences.
    pub questions: Vec<String>,
}

impl<'r> Student<'r> {
    /// For people to read: as the roster spells it, where an export's file has only `leeann`.
    pub fn full_name(&self) -> &str {
        let is_namesake = self.name.ends_with(&format!(" ({})", self.id));
        let of_roster = self.names.full.first().filter(|_| self.people.len() == 1 && !is_namesake);
        of_roster.map_or(&self.name, |it| &it.text)
    }

    pub fn grading(&self) -> Option<&'r Grading> {
        self.counted?.grading.as_ref()
    }

    pub fn earned(&self) -> Option<f64> {
        self.grading()?.earned()
    }

    pub fn status(&self) -> Status {
        match (self.earned(), self.grading()) {
            _ if self.is_excused => Status::Excused,
            (None, _) if self.given_score.is_some() => Status::Marked,
            (None, _) if self.counted.is_none() => Status::Missing,
            (None, _) => Status::Ungraded,
            (_, Some(grading)) if grading.has_failed => Status::Failed,
            _ => Status::Passed,
        }
    }

    /// With the instructor's adjustments and any penalty for lateness, and never below 0.
    pub fn score(&self) -> Option<f64> {
        let score = self.given_score.or(self.earned()).filter(|_| !self.is_excused)?;
        Some(rounded(score + self.change).max(0.0))
    }

    /// The marks that rest on sizes that have not run yet.
    pub fn provisional(&self) -> f64 {
        let grading =
            self.grading().filter(|_| self.score().is_some() && self.given_score.is_none());
        let marks = grading.into_iter().flat_map(Grading::marks).filter(|mark| mark.is_provisional);
        rounded(marks.filter_map(|mark| mark.score).sum())
    }

    /// Such as `80 of 80 (20 provisional)`.
    pub fn score_in_words(&self) -> Option<String> {
        let provisional = Some(self.provisional()).filter(|&marks| marks > 0.0);
        let provisional =
            provisional.map_or(String::new(), |marks| format!(" ({marks} provisional)"));
        Some(format!("{} of {}{provisional}", self.score()?, self.max_score))
    }

    /// Why there is no score, or what went wrong.
    pub fn summary(&self) -> String {
        match (self.counted, self.grading()) {
            (None, _) => "nothing was handed in".into(),
            (_, None) => "it has not been graded yet".into(),
            (_, Some(grading)) => grading.summary(),
        }
    }

    /// The verdict in one sentence.
    pub fn verdict(&self) -> String {
        match (self.score_in_words(), self.summary()) {
            _ if self.is_excused => "Excused.".into(),
            (None, reason) => format!("Not graded, which is not a zero: {reason}."),
            (Some(score), faults) if faults.is_empty() => format!("{score}, {}.", self.status()),
            (Some(score), faults) => format!("{score}, {}: {faults}.", self.status()),
        }
    }
}
