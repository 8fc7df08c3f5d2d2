//! What the record's files hold, as JSON. These types are the stored format, and name none of the grader's own. A change
//! to one that an older file does not fit needs a new [`FORMAT_VERSION`] and a migration.

use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

pub const FORMAT_VERSION: u64 = 2;

/// Each file is one of these.
#[derive(Serialize, Deserialize)]
pub struct Versioned<T> {
    pub format_version: u64,
    pub contents: T,
}

/// What is known of the class as a whole.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Header {
    /// The assignment's name with its function's, its file's path, and a digest of its contents. An assignment that has
    /// any of these is the same one. One that is not known is empty.
    pub identities: [String; 3],
    /// Whether it holds other people's work, and not only the user's own files.
    pub is_class: bool,
    /// The name of the file of its adjustments.
    pub adjustments: String,
    /// The text of `--roster`.
    pub roster: Option<String>,
    pub gradebook: Option<KeptGradebook>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct KeptGradebook {
    /// The columns of identity and of this assignment, as they were exported.
    pub text: String,
    pub has_byte_order_mark: bool,
    pub replaces_marks: bool,
    /// By a student's id, every mark that the grader has put into a file to import.
    pub ever_written: BTreeMap<String, BTreeSet<String>>,
    /// The first of those since this export was given.
    pub first_written: BTreeMap<String, String>,
}

/// Where a hand-in was downloaded from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum System {
    #[default]
    None,
    Canvas,
    Moodle,
}

/// Whose a hand-in is, going by its files' names. In a group assignment, that is a group.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Author {
    pub name: String,
    /// Canvas's user id or anonymous id, or Moodle's number of a participant or of a group. It may be empty.
    pub id: String,
    pub system: System,
}

/// What one student handed in at one time.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct HandIn {
    /// Its place in the order in which the record got them, from 1.
    pub number: u32,
    /// The number of the first hand-in that the same run added.
    #[serde(default)]
    pub batch: u32,
    pub author: Author,
    /// The file or folder that was graded, as a whole path.
    pub source: String,
    /// Whether it was graded alone, and did not come with a class.
    pub is_by_hand: bool,
    /// Whether it lay in a course system's export under a name that the system does not give.
    pub is_stray: bool,
    /// Source files by path.
    pub files: BTreeMap<String, String>,
    /// The files that could not be read, and why.
    pub unread: Vec<String>,
    /// Each file's name as the student knows it, and its path in the course system's export.
    pub own_names: Vec<String>,
    pub exported_names: Vec<String>,
    /// The highest of Canvas's numbers for its files, which rise with time.
    pub file_id: Option<u64>,
    /// The newest date of its files, in seconds since 1970. If they came several times, the earliest such date.
    pub modified: Option<i64>,
    /// The latest such date in a zip of Moodle's, and the latest anywhere. The second may be only that of a copy.
    pub renewed: Option<i64>,
    pub copied: Option<i64>,
    /// Whether every export of Canvas's has said that it is late.
    pub is_marked_late: bool,
    /// The student's rows of Moodle's worksheets that were first seen with it.
    #[serde(default)]
    pub said: Vec<Said>,
    /// From `--late`.
    pub days_late: Option<u32>,
    /// The `score` that the adjustments already gave the student when it came.
    pub earlier_score: Option<f64>,
    pub grading: Option<Grading>,
    /// The scores that it had before, oldest first, in words.
    pub earlier: Vec<String>,
}

/// What a row of Moodle's worksheet says of a student's last hand-in.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Said {
    /// Such as "Submitted for grading - 2 days 3 hours late".
    pub status: String,
    /// Such as "Tuesday, 1 December 2026, 11:59 PM", or `-` if there is no hand-in.
    pub time: String,
}

/// What the grader made of a hand-in.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Grading {
    /// The version of the grader.
    pub release: String,
    /// A digest of the assignment and its files.
    pub assignment: u64,
    /// The name by which a student's command names the assignment.
    pub assignment_argument: String,
    pub device: String,
    pub is_on_gpu: bool,
    pub is_sanitized: bool,
    /// Why it has no score.
    pub ungraded: Option<String>,
    pub has_failed: bool,
    /// Whether a fault kept it from being run at all.
    pub is_refused: bool,
    /// The kinds of its faults.
    pub reason: String,
    /// The kind of its first failure's cause, and the line.
    pub cause: Option<[String; 2]>,
    pub tests: Vec<Mark>,
    pub speed: Option<Mark>,
    /// Its time, and the reference sort's.
    pub milliseconds: Option<f64>,
    pub reference_milliseconds: Option<f64>,
    /// The feedback: on the causes, on a failing input, and on all else.
    pub causes: Vec<Note>,
    pub failure: Vec<Note>,
    pub advice: Vec<Note>,
    /// The option that repeats the failure, and its value.
    pub repeat: Option<[String; 2]>,
    /// For the instructor: what ran, and what is worth a look.
    pub evidence: Vec<String>,
    pub concerns: Vec<String>,
    /// The digest of each of its kernels, with its size.
    pub kernels: BTreeMap<u64, u32>,
    /// The path of its feedback, if only a row of a table is known of it.
    pub page: Option<String>,
}

/// The outcome of one test, or of the timing.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub name: String,
    pub weight: f64,
    /// None if it was not graded.
    pub score: Option<f64>,
    /// Whether its larger sizes have yet to run, on a GPU.
    pub is_provisional: bool,
    /// The kind of its fault.
    pub fault: Option<String>,
    /// The outcome in words.
    pub result: String,
    /// What the compiler or the program printed.
    pub printed: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Note {
    Heading(String),
    Text(String),
    Code(String),
}
