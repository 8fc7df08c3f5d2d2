//! The grades of a run that has not finished, from which it resumes.

use crate::{Grade, Result, write_file};
use std::path::{Path, PathBuf};

/// Entries of another layout would go in another folder. An entry that cannot be read is graded anew.
const FOLDER: &str = ".unfinished-v1";

pub struct Journal(PathBuf);

impl Journal {
    pub fn new(out: &Path) -> Self {
        Self(out.join(FOLDER))
    }

    /// `key` holds everything that the grade depends on.
    fn path(&self, key: &str) -> PathBuf {
        self.0.join(format!("{:016x}.json", crate::digest(key)))
    }

    pub fn read(&self, key: &str) -> Option<Grade> {
        serde_json::from_slice(&std::fs::read(self.path(key)).ok()?).ok()
    }

    pub fn write(&self, key: &str, grade: &Grade) -> Result<()> {
        write_file(&self.path(key), serde_json::to_vec(grade).map_err(crate::Error::machine)?)
    }

    /// The next run then grades afresh.
    pub fn discard(&self) {
        let _ = std::fs::remove_dir_all(&self.0);
    }
}
