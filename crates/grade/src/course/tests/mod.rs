//! A class through a term, with a judge that reads each score from the source and compiles nothing.

mod any_order;
mod earlier_releases;
mod gradebooks;
mod hand_ins;
mod late_work;
mod rosters;

use super::run::{Order, Progress, grade_with};
use super::sheet::Sheet;
use super::work::Judge;
use crate::cases::Kind;
use crate::judge::{Grade, Mark, Request, Scope};
use crate::machine::Stop;
use crate::{Error, Result};
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

const ASSIGNMENT: &str = "version = 2\nname = 'Homework 4'\nentry = 'u32'\n[[test]]\nname = 'all'\nweight = 100\nsizes = 5\n";

/// It gives the number that the source starts with, less `strictness`.
#[derive(Clone, Copy, Default)]
struct Reader {
    strictness: f64,
    is_on_gpu: bool,
    /// The run is interrupted after so many grades.
    stops_after: Option<usize>,
}

impl Judge for Reader {
    fn is_on_gpu(&self) -> bool {
        self.is_on_gpu
    }

    fn sanitizes(&self) -> bool {
        false
    }

    fn grade(
        &self,
        requests: &[Request],
        take: &(dyn Fn(usize, Grade) -> Result<()> + Sync),
    ) -> Result<()> {
        for (index, Request { submission, scope, .. }) in requests.iter().enumerate() {
            if self.stops_after == Some(index) {
                return Err(Error::machine("interrupted"));
            }
            let source =
                submission.files.iter().find(|it| it.0.ends_with(".cu")).map_or("", |it| it.1);
            let mut grade = Grade {
                tests: vec![Mark::new("all", 100.0)],
                is_on_gpu: self.is_on_gpu,
                ..Grade::default()
            };
            match source.split(' ').next().and_then(|word| word.parse::<f64>().ok()) {
                None if source.is_empty() => {
                    grade.ungraded = Some(Stop::Unusable("it has no .cu file".into()))
                }
                None => grade.ungraded = Some(Stop::Machine(source.into())),
                Some(_) if self.strictness.is_nan() => {
                    grade.ungraded = Some(Stop::Machine("it broke".into()))
                }
                Some(_) if matches!(scope, Scope::Settling { tests, .. } if tests.is_empty()) => {}
                Some(score) => {
                    let mark = &mut grade.tests[0];
                    (mark.score, mark.is_provisional) = (
                        Some(score - self.strictness),
                        source.contains("large") && !self.is_on_gpu,
                    );
                    mark.fault = (mark.score < Some(100.0)).then(|| Kind::OutOfOrder.alone());
                }
            }
            take(index, grade)?;
        }
        Ok(())
    }
}

impl Progress for Mutex<String> {
    fn note(&self, text: &str) {
        *self.lock().unwrap() += &format!("{text}\n");
    }

    fn start(&self, count: usize) {
        self.note(&format!("{count} to grade"));
    }

    fn advance(&self) {}
}

/// A folder with [`ASSIGNMENT`] as `hw.toml`.
struct Course {
    folder: tempfile::TempDir,
    judge: Reader,
}

impl Course {
    fn new() -> Self {
        let course = Self { folder: tempfile::tempdir().unwrap(), judge: Reader::default() };
        course.write("hw.toml", ASSIGNMENT);
        course
    }

    /// With a folder `canvas`, in which A is late and B is wrong.
    fn with_export() -> Self {
        let course = Self::new();
        course.write("canvas/astudent_LATE_101_9001_sort.cu", "100 a");
        course.write("canvas/bstudent_102_9002_sort.cu", "0 b");
        course
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
    }

    /// With its date, in seconds since 1970.
    fn write_at(&self, name: &str, text: &str, time: u64) {
        self.write(name, text);
        let file = std::fs::File::options().write(true).open(self.path(name)).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(time)).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn adjust(&self, text: &str) {
        self.write("out/adjustments.toml", format!("version = 1\n{text}"));
    }

    /// Takes a path and flags of `compare grade`, and gives all that is printed.
    fn try_grade(&self, arguments: &str) -> Result<String> {
        let mut words = arguments.split(" --");
        let path = self.path(words.next().unwrap());
        let mut order = Order {
            path,
            assignment: Some(self.path("hw.toml")),
            out: self.path("out"),
            ..Order::default()
        };
        for flag in words {
            match flag.split_once(' ').unwrap_or((flag, "")) {
                ("late", days) => order.days_late = days.parse().ok(),
                ("assignment", name) => order.assignment = Some(self.path(name)),
                ("gradebook", name) => order.lists.gradebook = Some(self.path(name)),
                ("roster", name) => order.lists.roster = Some(self.path(name)),
                ("column", name) => order.lists.column = Some(name.into()),
                ("student", name) => order.students.push(name.into()),
                ("replace-marks", _) => order.lists.replaces_marks = true,
                ("regrade", _) => order.regrade = true,
                ("autograder", _) => order.is_autograder = true,
                other => panic!("{other:?}"),
            }
        }
        let notes = Mutex::new(String::new());
        let printed = grade_with(&order, &notes, &|_, _, _| Ok(Box::new(self.judge)))?;
        Ok(notes.into_inner().unwrap() + &printed)
    }

    #[track_caller]
    fn grade(&self, arguments: &str) -> String {
        self.try_grade(arguments).unwrap()
    }

    /// These columns of `grades.csv`, with spaces between the cells and commas between the rows.
    fn table(&self, headings: &str) -> String {
        let sheet = Sheet::parse(&self.read("out/grades.csv"), &["student"]).unwrap();
        let row = |row| {
            Vec::from_iter(headings.split(' ').map(|it| sheet.cell(row, &[&it.replace('_', "")])))
                .join(" ")
        };
        Vec::from_iter((0..sheet.rows.len()).map(row)).join(", ")
    }

    fn scores(&self) -> String {
        self.table("student score")
    }

    /// The paths of all the record's files.
    fn record_files(&self) -> Vec<PathBuf> {
        let (mut folders, mut files) = (vec![self.path("out/record")], Vec::new());
        while let Some(folder) = folders.pop() {
            for path in folder.read_dir().unwrap().map(|it| it.unwrap().path()) {
                if path.is_dir() { &mut folders } else { &mut files }.push(path);
            }
        }
        files.sort();
        files
    }
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}
