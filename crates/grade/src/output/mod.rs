//! Writing grades out, for students, the instructor and a course's systems.

mod class_page;
mod exports;
mod feedback;
mod gradebook;
mod score;

pub use gradebook::Gradebook;

use crate::journal::Journal;
use crate::{Error, Grade, Result, write_file};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

const TABLE: &str = "grades.csv";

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

    /// Writes every file, and gives warnings: of earlier grades, and of the students that `gradebook` has no place for.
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
            write(&format!("feedback/{stem}.html"), feedback::page(grade).html())?;
            write(&format!("gradescope/{stem}/results.json"), exports::gradescope(grade))?;
        }
        write("class.html", class_page::page(grades, &stems, warnings).html())?;
        write("junit.xml", exports::junit(grades).map_err(Error::machine)?)?;
        let table = exports::table(grades, &stems).map_err(Error::machine)?;
        let set_aside = self.set_aside_earlier(&table)?;
        write(TABLE, table)?;
        let (filled, missed) =
            gradebook.map(|gradebook| gradebook.fill(grades)).transpose()?.unzip();
        filled.map(|text| write("gradebook-filled.csv", text)).transpose()?;
        Journal::new(&self.folder).discard();
        Ok(set_aside.into_iter().chain(missed.unwrap_or_default()).collect())
    }

    /// Keeps a class's table under another name if the `new` one lacks some of its students, and says so.
    fn set_aside_earlier(&self, new: &str) -> Result<Option<String>> {
        let students = |table: &[u8]| -> HashSet<Vec<u8>> {
            let rows = csv::Reader::from_reader(table).into_byte_records().flatten();
            rows.filter_map(|row| row.get(0).map(Into::into)).collect()
        };
        let old = std::fs::read(self.folder.join(TABLE)).unwrap_or_default();
        let earlier = students(&old);
        if earlier.len() < 2 || earlier.is_subset(&students(new.as_bytes())) {
            return Ok(None);
        }
        let mut names =
            (1..).map(|number| self.folder.join(format!("grades-earlier-{number}.csv")));
        let path = names.find(|path| !path.exists()).unwrap_or_default();
        write_file(&path, old)?;
        Ok(Some(format!(
            "the earlier {TABLE} had other students, and is kept as {}",
            path.display()
        )))
    }
}

impl Grade {
    /// The student's feedback, as plain text.
    pub fn feedback(&self) -> String {
        feedback::page(self).text()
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_that_would_lose_students_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let reports = Reports::open(folder.path()).unwrap();
        let is_kept = |old: &str, new: &str| {
            std::fs::write(folder.path().join(TABLE), old).unwrap();
            reports.set_aside_earlier(new).unwrap().is_some()
        };
        let class = "student,score\nann,1\nbo,2\n";
        assert!(!is_kept(class, "student,score\nbo,3\ncy,1\nann,4\n"));
        assert!(!is_kept("student,score\ncy,1\n", class));
        assert!(
            is_kept(class, "student,score\nann,5\n") && is_kept(class, "student,score\ncy,5\n")
        );
        assert_eq!(
            std::fs::read_to_string(folder.path().join("grades-earlier-2.csv")).unwrap(),
            class
        );
    }
}
