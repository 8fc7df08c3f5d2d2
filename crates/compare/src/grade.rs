//! `compare grade`, `compare kit` and `compare check-assignment`.

use crate::output::{DEFAULT_OUT, Outcome, note, print, progress_bar};
use anyhow::Result;
use clap::{Args, ValueEnum};
use gpusort_core::Info;
use gpusort_files::escape::printable;
use gpusort_grade::{Assignment, GradeDevice, Lists, Options, Order, Progress, Tried};
use gpusort_page::Table;
use indicatif::ProgressBar;
use std::path::PathBuf;

#[derive(Args)]
pub struct GradeArgs {
    /// A .cu file, a folder of submissions, or the zip that Canvas or Moodle exports
    path: PathBuf,
    /// u32, f32, pairs, u64-host or a TOML file [default: the preset of each submission's entry point]
    #[arg(long, value_name = "PRESET|FILE")]
    assignment: Option<PathBuf>,
    /// Where submissions run
    #[arg(long, value_enum, default_value = "auto")]
    device: GradeOn,
    /// The folder for the class's record, grades and feedback
    #[arg(long, value_name = "DIR", default_value = DEFAULT_OUT)]
    out: PathBuf,
    /// PATH holds the files of one submission
    #[arg(long)]
    one_student: bool,
    /// PATH holds the files of a student who can hand in again, so one with nothing to grade gets 0
    #[arg(long)]
    autograder: bool,
    /// Grade only the students with these names or ids, afresh, and keep the other grades
    #[arg(long, value_name = "NAME")]
    student: Vec<String>,
    /// Grade the whole class afresh, and list the marks that move
    #[arg(long)]
    regrade: bool,
    /// These submissions are so many days late; any that were graded before the others stay as they were
    #[arg(long, value_name = "DAYS")]
    late: Option<u32>,
    /// Who the class is: a table with headings, or a list with a student on each line
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// Fill in this Canvas gradebook or Moodle grading worksheet, now and in later runs; it is a roster too
    #[arg(long, value_name = "CSV")]
    gradebook: Option<PathBuf>,
    /// The assignment to fill in, if the Canvas gradebook has several
    #[arg(long, value_name = "NAME", requires = "gradebook")]
    column: Option<String>,
    /// Replace marks that someone else has put into the gradebook
    #[arg(long, requires = "gradebook")]
    replace_marks: bool,
    /// Add compute-sanitizer's reports to the feedback
    #[arg(long)]
    sanitize: bool,
    /// Let submissions use your files and the network; only for code that you trust
    #[arg(long)]
    unconfined: bool,
    /// Run this test alone, and write no files
    #[arg(long, value_name = "NAME", conflicts_with_all = ["keys", "gradebook", "roster"])]
    test: Option<String>,
    /// Run these keys alone, show what the program prints, and write no files
    #[arg(long, value_name = "A,B", allow_hyphen_values = true, conflicts_with_all = ["gradebook", "roster"])]
    keys: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum GradeOn {
    /// On the GPU if there is one, and otherwise on the emulator
    Auto,
    /// On the GPU; fail if there is none
    Gpu,
    /// On the CPU, through the emulator; speed is not graded
    Emulator,
}

#[derive(Args)]
pub struct KitArgs {
    /// radix, bitonic or odd-even, which have a model solution; u32, f32, pairs or u64-host; or a TOML file
    #[arg(value_name = "NAME|FILE", default_value = "u32")]
    assignment: PathBuf,
    /// The folder for the kit
    #[arg(long, value_name = "DIR", default_value = "kit")]
    out: PathBuf,
}

#[derive(Args)]
pub struct CheckAssignmentArgs {
    /// u32, f32, pairs, u64-host or a TOML file
    #[arg(value_name = "PRESET|FILE")]
    assignment: PathBuf,
}

struct Terminal(ProgressBar);

impl Progress for Terminal {
    fn note(&self, text: &str) {
        self.0.suspend(|| note(text));
    }

    fn start(&self, count: usize) {
        self.0.set_length(count as u64);
        self.0.set_draw_target(indicatif::ProgressDrawTarget::stderr());
    }

    fn advance(&self) {
        self.0.inc(1);
    }
}

pub fn run(arguments: GradeArgs, known: &[Info]) -> Result<Outcome> {
    let GradeArgs { path, assignment, out, roster, gradebook, column, test, keys, .. } = arguments;
    let device = match arguments.device {
        GradeOn::Auto => GradeDevice::Auto,
        GradeOn::Gpu => GradeDevice::Gpu,
        GradeOn::Emulator => GradeDevice::Emulator,
    };
    let order = Order {
        path,
        assignment,
        out,
        is_one_student: arguments.one_student,
        is_autograder: arguments.autograder,
        students: arguments.student,
        regrade: arguments.regrade,
        days_late: arguments.late,
        lists: Lists { roster, gradebook, column, replaces_marks: arguments.replace_marks },
        test,
        keys,
        options: Options { device, sanitize: arguments.sanitize, unconfined: arguments.unconfined },
    };
    // It stays hidden until grading starts, since a question may be asked before that.
    let bar = progress_bar("{bar:30} {pos}/{len} {elapsed:>3}")?;
    bar.set_draw_target(indicatif::ProgressDrawTarget::hidden());
    let printed = gpusort_grade::grade(&order, known, &Terminal(bar))?;
    print(&printed)?;
    if order.test.is_none() && order.keys.is_none() {
        note(&format!("Grades and feedback are in {}; open class.html there", order.out.display()));
    }
    Ok(Outcome::Right)
}

pub fn kit(arguments: &KitArgs, known: &[Info]) -> Result<Outcome> {
    let kit = gpusort_grade::write_kit(&arguments.assignment, &arguments.out, known)?;
    for path in kit.written {
        print(&format!("{}\n", printable(&path.to_string_lossy())))?;
    }
    for path in kit.kept {
        note(&format!(
            "warning: {} is not as the kit last wrote it, so it is kept; delete it to have it renewed",
            path.display()
        ));
    }
    note(
        "Give students the folder handout. The files beside it have the hidden tests, and any solution.",
    );
    Ok(Outcome::Right)
}

pub fn check_assignment(arguments: &CheckAssignmentArgs) -> Result<Outcome> {
    let tried = Assignment::open(&arguments.assignment)?.try_known_wrong();
    let (survivors, caught): (Vec<_>, Vec<_>) = tried.iter().partition(|it| it.caught_by.is_none());
    let table = |last: &str, all: &[&Tried]| {
        let rows = all.iter().map(|it| {
            vec![
                it.function.clone(),
                it.fault.into(),
                it.caught_by.clone().unwrap_or(it.shows_on.clone()),
            ]
        });
        Table::new(&["function", "a submission that", last], 3, rows).text()
    };
    print(&format!("{}\n\n", table("fails the test", &caught)))?;
    if survivors.is_empty() {
        print(&format!("The tests catch all {} known-wrong submissions.\n", tried.len()))?;
        return Ok(Outcome::Right);
    }
    let (count, all, table) = (survivors.len(), tried.len(), table("would fail on", &survivors));
    print(&format!(
        "{count} of {all} known-wrong submissions survive, and would get full marks:\n\n{table}\n"
    ))?;
    Ok(Outcome::Faulty)
}
