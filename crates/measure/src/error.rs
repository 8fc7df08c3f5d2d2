//! Why a sweep or a check could not be carried out.

use std::path::PathBuf;

/// The result of measuring.
pub type Result<T> = std::result::Result<T, Error>;

/// A failure of the measuring itself. A sort that is wrong or fails is a result, not an error.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// What was asked for makes no sense, or cannot be had on this machine.
    #[error("{0}")]
    Invalid(String),
    /// A file could not be read or written.
    #[error("cannot {action} {}: {cause}", path.display())]
    File {
        /// What was being done.
        action: &'static str,
        /// The file or folder.
        path: PathBuf,
        /// The cause.
        cause: String,
    },
    /// A file of keys could not be read, or any file written.
    #[error(transparent)]
    Files(#[from] gpusort_files::Error),
    /// The worker process could not be started, or died before it ran any sort.
    #[error("the worker process {0}")]
    Worker(String),
}

impl Error {
    pub(crate) fn file(action: &'static str, path: &std::path::Path, cause: impl ToString) -> Self {
        Self::File { action, path: path.into(), cause: cause.to_string() }
    }
}
