//! `compare grade` and `compare kit`.

use crate::output::{DEFAULT_OUT, Outcome, note, print, progress_bar};
use anyhow::Result;
use clap::{Args, ValueEnum};
use gpusort_core::Info;
use gpusort_files::escape::printable;
use gpusort_grade::{
    Assignment, Class, Grade, GradeDevice, Gradebook, Grader, Options, Progress, Reports,
};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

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
    /// Grade only the students with these names or ids, afresh, and keep the other grades
    #[arg(long, value_name = "NAME")]
    student: Vec<String>,
    /// Grade afresh even those whose files and assignment are unchanged
    #[arg(long)]
    regrade: bool,
    /// These submissions are so many days late
    #[arg(long, value_name = "DAYS")]
    late: Option<u32>,
    /// Write a filled copy of this Canvas gradebook or Moodle grading worksheet
    #[arg(long, value_name = "CSV")]
    gradebook: Option<PathBuf>,
    /// The assignment to fill in, if the Canvas gradebook has several
    #[arg(long, value_name = "NAME", requires = "gradebook")]
    column: Option<String>,
    /// Replace marks that the gradebook has already
    #[arg(long, requires = "gradebook")]
    replace_marks: bool,
    /// Add compute-sanitizer's reports to the feedback
    #[arg(long)]
    sanitize: bool,
    /// Let submissions use your files and the network; only for code that you trust
    #[arg(long)]
    unconfined: bool,
    /// Run this test alone, and write no files
    #[arg(long, value_name = "NAME", conflicts_with_all = ["keys", "gradebook"])]
    test: Option<String>,
    /// Run these keys alone, and write no files
    #[arg(long, value_name = "A,B", allow_hyphen_values = true, conflicts_with = "gradebook")]
    keys: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum GradeOn {
    /// On the GPU if there is one, and nvcc; otherwise on the emulator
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

pub fn run(arguments: &GradeArgs, known: &[Info]) -> Result<Outcome> {
    let assignment = arguments.assignment.as_deref().map(Assignment::open).transpose()?;
    let mut class = Class::open(&arguments.path, arguments.one_student)?;
    if !arguments.student.is_empty() {
        class.select(&arguments.student)?;
    }
    arguments.late.inspect(|&days| class.set_days_late(days));
    let mut gradebook = arguments
        .gradebook
        .as_ref()
        .map(|path| Gradebook::open(path, arguments.column.as_deref()))
        .transpose()?;
    gradebook.iter_mut().for_each(|book| book.replaces_marks = arguments.replace_marks);
    let mut options = Options::default();
    options.device = match arguments.device {
        GradeOn::Auto => GradeDevice::Auto,
        GradeOn::Gpu => GradeDevice::Gpu,
        GradeOn::Emulator => GradeDevice::Emulator,
    };
    (options.sanitize, options.unconfined) = (arguments.sanitize, arguments.unconfined);
    (options.test, options.keys) = (arguments.test.clone(), arguments.keys.clone());
    options.regrade = arguments.regrade || !arguments.student.is_empty();
    let out = (options.test.is_none() && options.keys.is_none()).then_some(&*arguments.out);
    let mut reports =
        out.map(|out| Reports::open(out, assignment.as_ref(), &mut class)).transpose()?;

    let grader = Grader::new(assignment, options, &class, known)?;
    let warn = |warning: &String| note(&format!("warning: {warning}"));
    grader.warnings().iter().for_each(warn);
    note(&format!("Grading on {}", grader.device_name()));
    let bar = progress_bar("{bar:30} {pos}/{len} {elapsed:>3} {wide_msg}")?;
    bar.set_length(class.submissions.len() as u64);
    let kept = AtomicUsize::new(0);
    let mut grades = grader.grade(&class, reports.as_ref(), |progress| {
        kept.fetch_add(matches!(progress, Progress::Kept(_)).into(), Relaxed);
        bar.inc(1);
    })?;
    drop(bar);
    if let kept @ 1.. = kept.into_inner() {
        note(&format!(
            "Unchanged submissions keep their grades: {kept} of {}. --regrade grades them afresh.",
            grades.len()
        ));
    }

    if let Some(reports) = &mut reports {
        let written = reports.write(grader.warnings(), gradebook.as_ref())?;
        written.warnings.iter().for_each(warn);
        // One student's feedback is shown, or else the whole class's scores.
        let lone = Some(&grades).filter(|grades| grades.len() == 1).map(|grades| grades[0].clone());
        grades = written.grades;
        grades.retain(|grade| lone.as_ref().is_none_or(|lone| lone.is_of_same_student(grade)));
    }
    match reports.filter(|_| grades.len() > 1) {
        Some(_) => print(&table(&grades))?,
        None => print(&grades.iter().map(Grade::feedback).collect::<Vec<_>>().join("\n"))?,
    }
    if let Some(out) = out {
        note(&format!("Grades and feedback are in {}; open class.html there", out.display()));
    }
    Ok(Outcome::Right)
}

fn table(grades: &[Grade]) -> String {
    let mut table = comfy_table::Table::new();
    table
        .load_style(comfy_table::presets::NOTHING)
        .set_header(["student", "status", "score", "why"]);
    for grade in grades {
        table.add_row([
            printable(grade.student()),
            grade.status().to_string(),
            grade.score_in_words().unwrap_or_default(),
            printable(&grade.summary()),
        ]);
    }
    table.trim_fmt() + "\n"
}

pub fn kit(arguments: &KitArgs, known: &[Info]) -> Result<Outcome> {
    for path in gpusort_grade::write_kit(&arguments.assignment, &arguments.out, known)? {
        print(&format!("{}\n", printable(&path.to_string_lossy())))?;
    }
    note(
        "Give students the folder handout. The files beside it have the hidden tests, and any solution.",
    );
    Ok(Outcome::Right)
}
