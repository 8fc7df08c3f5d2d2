//! Collecting a class's submissions from a file, a folder, or the zip that Canvas or Moodle exports.

mod file;
mod folder;
mod names;
mod unzip;

pub(crate) use file::is_cuda;
pub(crate) use names::{Student, System, tell_apart};

use crate::{Error, Result};
use file::{File, LARGEST_CLASS, LARGEST_STUDENT_ZIP, has_extension, read_wanted};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::Component::Normal;
use std::path::{Path, PathBuf};

/// What one student handed in.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Submission {
    pub(crate) student: Student,
    /// Source files by path.
    pub(crate) files: BTreeMap<String, String>,
    /// The files that could not be read, and why.
    pub(crate) unread: Vec<String>,
    /// Each file's name as the student knows it, and its path in the course system's export.
    pub(crate) own_names: Vec<String>,
    pub(crate) exported_names: Vec<String>,
    /// 0 if it was in time. An export that says only "late" gives 1.
    pub(crate) days_late: u32,
}

impl Submission {
    /// Nobody's, from paths and texts.
    pub(crate) fn of(files: &[(&str, &str)]) -> Self {
        let files = files.iter().map(|&(path, text)| (path.into(), text.into())).collect();
        Self { files, ..Self::default() }
    }

    /// A folder's files, or one `.cu` file with those beside it that it includes.
    pub(crate) fn with_headers(path: &Path) -> Result<Self> {
        let mut submission = Class::open(path, true)?.submissions.remove(0);
        let mut texts =
            Vec::from_iter(submission.files.values().filter(|_| path.is_file()).cloned());
        while let Some(text) = texts.pop() {
            for name in gpusort_foreign::source::includes(&text) {
                let is_below = Path::new(name).components().all(|part| matches!(part, Normal(_)));
                if is_below
                    && !submission.files.contains_key(name)
                    && let Ok(bytes) = std::fs::read(path.with_file_name(name))
                {
                    submission.add((name.into(), Ok(bytes)));
                    texts.extend(submission.files.get(name).cloned());
                }
            }
        }
        Ok(submission)
    }

    /// The text of the file that the compiler called `path`.
    pub(crate) fn source(&self, path: &str) -> Option<&str> {
        self.files.get(path.split_once("submission/")?.1).map(|text| &**text)
    }

    /// A line of its source and that line's neighbours, numbered. It is empty if the line is not the student's.
    pub(crate) fn around(&self, line: &gpusort_ptx::Line) -> String {
        const WIDEST: usize = 160;
        let lines = self.source(&line.file).unwrap_or_default().lines().zip(1u32..);
        let shown =
            lines.filter(|(_, number)| number.abs_diff(line.number) <= 1).map(|(text, number)| {
                let mark = if number == line.number { '>' } else { ' ' };
                format!("{mark}{number:4} | {}", String::from_iter(text.chars().take(WIDEST)))
            });
        shown.collect::<Vec<_>>().join("\n")
    }

    fn add(&mut self, (path, bytes): File) {
        // An #include line can then name it.
        let path = path.replace(|c: char| c.is_control() || c == '"' || c == '\\', "_");
        match bytes {
            Err(cause) => self.unread.push(format!("{path}: {cause}")),
            Ok(bytes) if has_extension(&path, "zip") => {
                match unzip::read(std::io::Cursor::new(bytes), LARGEST_STUDENT_ZIP) {
                    Ok(files) => files
                        .into_iter()
                        .filter(|file| !has_extension(&file.0, "zip"))
                        .for_each(|file| self.add(file)),
                    Err(cause) => self.unread.push(format!("{path}: {cause}")),
                }
            }
            Ok(bytes) if bytes.is_empty() && !is_cuda(&path) => {}
            Ok(bytes) => _ = self.files.insert(path, gpusort_foreign::source::decode(&bytes)),
        }
    }
}

/// The submissions to grade, in order of name.
#[derive(Debug)]
#[non_exhaustive]
pub struct Class {
    /// One for each student.
    pub submissions: Vec<Submission>,
    /// Headers and unreadable files that are in no submission.
    pub(crate) left_out: Vec<String>,
    pub(crate) path: PathBuf,
}

impl Class {
    /// Reads a `.cu` file, a folder or a zip. With `is_one_student`, all of it is one submission.
    pub fn open(path: &Path, is_one_student: bool) -> Result<Self> {
        let refuse = |cause: String| Error::file("grade", path, cause);
        let open = || std::fs::File::open(path).map_err(|error| refuse(error.to_string()));
        let whole_path = std::path::absolute(path).unwrap_or_default();
        let name = whole_path.file_name().unwrap_or_default().to_string_lossy();
        let files = match () {
            () if path.is_dir() => folder::read(path).map_err(|error| refuse(error.to_string()))?,
            () if has_extension(&name, "zip") => {
                unzip::read(open()?, LARGEST_CLASS).map_err(refuse)?
            }
            () if is_cuda(&name) => {
                vec![read_wanted(&name, open()?).map_err(|error| refuse(error.to_string()))?]
            }
            () => {
                return Err(open()
                    .err()
                    .unwrap_or_else(|| refuse("it is not a .cu file, a folder or a .zip".into())));
            }
        };
        let paths: Vec<&str> = files.iter().map(|file| &*file.0).collect();
        let owners = if is_one_student {
            let student = Student::named(if path.is_dir() { &name } else { names::stem(&name) });
            paths.iter().map(|&path| Some((student.clone(), path.into()))).collect()
        } else {
            names::owners(&paths, !path.is_dir())
        };

        let (mut by_student, mut left_out) = (BTreeMap::new(), Vec::new());
        for (owner, (path, bytes)) in owners.into_iter().zip(files) {
            let Some((student, own_path)) = owner else {
                left_out.extend((bytes != Ok(Vec::new())).then_some(path));
                continue;
            };
            let submission: &mut Submission = by_student.entry(student.clone()).or_default();
            submission.days_late |=
                u32::from(student.system == System::Canvas && names::is_late(&path));
            submission.student = student;
            submission.own_names.push(own_path.clone());
            submission.exported_names.push(path);
            submission.add((own_path, bytes));
        }
        if by_student.is_empty() {
            return Err(refuse("it holds no .cu file".into()));
        }
        let mut submissions: Vec<Submission> = by_student.into_values().collect();
        names::tell_apart(
            submissions.iter_mut().map(|submission| &mut submission.student).collect(),
        );
        Ok(Self { submissions, left_out, path: path.into() })
    }

    /// Keeps only the students with these names or ids.
    pub fn select(&mut self, names: &[String]) -> Result<()> {
        for name in names {
            if !self.submissions.iter().any(|submission| submission.student.is_called(name)) {
                return Err(Error::file(
                    "grade",
                    &self.path,
                    format!("it has no student {name:?}"),
                ));
            }
        }
        self.submissions
            .retain(|submission| names.iter().any(|name| submission.student.is_called(name)));
        Ok(())
    }

    /// Takes every submission for one that was handed in so many days late.
    pub fn set_days_late(&mut self, days: u32) {
        self.submissions.iter_mut().for_each(|submission| submission.days_late = days);
    }
}
