//! Writing grades out, for students, the instructor and a course's systems.

mod class_page;
mod document;
mod exports;
mod feedback;
mod gradebook;

pub use gradebook::Gradebook;

use crate::journal::Journal;
use crate::{Error, Grade, Result, write_file};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// The folder that grades go in.
pub struct Reports {
    folder: PathBuf,
}

impl Reports {
    /// Makes the folder if need be, and proves that it can be written in.
    pub fn open(folder: &Path) -> Result<Self> {
        let tried = std::fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
        tried.map_err(|error| Error::file("write in", folder, error.kind()))?;
        Ok(Self { folder: folder.into() })
    }

    /// Writes every file, and gives warnings of the students that `gradebook` has no place for.
    /// `warnings` are the grader's, for the class page.
    pub fn write(
        &self,
        grades: &[Grade],
        warnings: &[String],
        gradebook: Option<&Gradebook>,
    ) -> Result<Vec<String>> {
        let write = |name: &str, text: String| write_file(&self.folder.join(name), text);
        let stems = file_stems(grades);
        for (grade, stem) in grades.iter().zip(&stems) {
            write(&format!("feedback/{stem}.html"), feedback::document(grade).html())?;
            write(&format!("gradescope/{stem}/results.json"), exports::gradescope(grade))?;
        }
        write("class.html", class_page::document(grades, &stems, warnings).html())?;
        write("junit.xml", exports::junit(grades).map_err(Error::machine)?)?;
        write("grades.csv", exports::table(grades, &stems).map_err(Error::machine)?)?;
        let (filled, missed) =
            gradebook.map(|gradebook| gradebook.fill(grades)).transpose()?.unzip();
        filled.map(|text| write("gradebook-filled.csv", text)).transpose()?;
        Journal::new(&self.folder).discard();
        Ok(missed.unwrap_or_default())
    }
}

impl Grade {
    /// The student's feedback, as plain text.
    pub fn feedback(&self) -> String {
        feedback::document(self).text()
    }
}

/// A name for each student's files that is safe in a path and a link, and is nobody else's.
fn file_stems(grades: &[Grade]) -> Vec<String> {
    const LONGEST: usize = 50;
    let mut taken = HashSet::new();
    let stem = |grade: &Grade| {
        let safe = |c: char| if c.is_alphanumeric() || c == '-' { c } else { '_' };
        let base: String = grade.student().chars().map(safe).take(LONGEST).collect();
        let base =
            if base.starts_with(char::is_alphanumeric) { base } else { format!("student{base}") };
        let mut candidates =
            [base.clone()].into_iter().chain((2..).map(|count| format!("{base}-{count}")));
        candidates.find(|candidate| taken.insert(candidate.to_lowercase())).unwrap_or(base)
    };
    grades.iter().map(stem).collect()
}

/// A score as every file has it: with no more decimals than it needs, and empty for none.
fn number(score: Option<f64>) -> String {
    score.map_or(String::new(), |score| ((score * 100.0).round() / 100.0).to_string())
}
