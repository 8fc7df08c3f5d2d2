//! Grading CUDA sort submissions, and running students' programs without a GPU. It has five layers, and each uses only
//! those before it:
//!
//! 1. `spec` reads an assignment's file into an [`Assignment`].
//! 2. `cases` makes a test's inputs, knows their right answers, and names what is wrong with an output.
//! 3. `machine` builds a submission and runs it in a confined child process, on a GPU or the interpreter.
//! 4. `judge` gives one submission its marks, and finds the cause of a failure.
//! 5. `course` keeps a class's record, and writes its grades, pages and kits. [`grade`] is its way in.
//!
//! A program that grades starts itself again as that child. When [`is_child`] says so, it must call
//! [`serve`] before it starts a thread.
//!
//! It is internal to gpusort, and may change in any release.
#![doc(hidden)]
#![cfg(target_os = "linux")]

mod cases;
mod course;
mod judge;
mod machine;
mod spec;

pub use cases::Tried;
pub use course::{Kit, Lists, Order, Progress, grade, write_kit};
pub use judge::Options;
pub use machine::{GradeDevice, Inspector, OwnSort, SweepRow, is_child, serve};
pub use machine::{Seen, ShownArray, Watch, run_program};
pub use spec::Assignment;

use std::fmt::Display;
use std::path::Path;

/// The result of grading.
pub type Result<T> = std::result::Result<T, Error>;

/// Why grading could not start or finish. What a submission does is never one of these.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An argument or a file is at fault.
    #[error("{0}")]
    Invalid(String),
    /// This machine cannot grade.
    #[error("cannot grade here: {0}")]
    Machine(String),
    /// A file could not be written.
    #[error(transparent)]
    Write(#[from] gpusort_files::Error),
}

impl Error {
    fn file(action: &str, path: &Path, cause: impl Display) -> Self {
        Self::Invalid(format!("cannot {action} {}: {cause}", path.display()))
    }

    fn machine(cause: impl Display) -> Self {
        Self::Machine(cause.to_string())
    }

    fn would_be_lost(path: &Path) -> Self {
        gpusort_files::Error::would_be_lost(path, "the grader").into()
    }
}

/// A hash that is the same in every release, so that it may seed an input.
fn digest(bytes: impl AsRef<[u8]>) -> u64 {
    use sha2::{Digest, Sha256};
    bytemuck::pod_read_unaligned::<u64>(&Sha256::digest(bytes)[..8]).to_le()
}

/// A word that no submission can predict.
fn fresh_seed() -> u64 {
    std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), 0)
}

/// What students type to start this program. The Python wheel installs it under the second name.
fn command_name() -> &'static str {
    if std::env::args_os().next().is_some_and(|name| name == "gpusort") {
        "gpusort"
    } else {
        "compare"
    }
}
