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
    /// The folder for grades and feedback
    #[arg(long, value_name = "DIR", default_value = DEFAULT_OUT)]
    out: PathBuf,
    /// PATH holds the files of one submission
    #[arg(long)]
    one_student: bool,
    /// Write a filled copy of this Canvas gradebook or Moodle grading worksheet
    #[arg(long, value_name = "CSV")]
    gradebook: Option<PathBuf>,
    /// The assignment to fill in, if the Canvas gradebook has several
    #[arg(long, value_name = "NAME", requires = "gradebook")]
    column: Option<String>,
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
    /// u32, f32, pairs, u64-host or a TOML file
    #[arg(value_name = "PRESET|FILE", default_value = "u32")]
    assignment: PathBuf,
    /// The folder for the kit
    #[arg(long, value_name = "DIR", default_value = "kit")]
    out: PathBuf,
}

pub fn run(arguments: &GradeArgs, known: &[Info]) -> Result<Outcome> {
    let assignment = arguments.assignment.as_deref().map(Assignment::open).transpose()?;
    let class = Class::open(&arguments.path, arguments.one_student)?;
    let gradebook = arguments
        .gradebook
        .as_ref()
        .map(|path| Gradebook::open(path, arguments.column.as_deref()))
        .transpose()?;
    let mut options = Options::default();
    options.device = match arguments.device {
        GradeOn::Auto => GradeDevice::Auto,
        GradeOn::Gpu => GradeDevice::Gpu,
        GradeOn::Emulator => GradeDevice::Emulator,
    };
    (options.sanitize, options.unconfined) = (arguments.sanitize, arguments.unconfined);
    (options.test, options.keys) = (arguments.test.clone(), arguments.keys.clone());
    let out = (options.test.is_none() && options.keys.is_none()).then_some(&*arguments.out);
    let reports = out.map(Reports::open).transpose()?;

    let grader = Grader::new(assignment, options, &class, known)?;
    let warn = |warning: &String| note(&format!("warning: {warning}"));
    grader.warnings().iter().for_each(warn);
    note(&format!("Grading on {}", grader.device_name()));
    let bar = progress_bar("{bar:30} {pos}/{len} {elapsed:>3} {wide_msg}")?;
    bar.set_length(class.submissions.len() as u64);
    let grades = grader.grade(&class, out, |progress| {
        if let Progress::Resumed(grade) = progress {
            bar.suspend(|| {
                note(&format!("{} keeps the grade from an interrupted run", grade.student()))
            });
        }
        bar.inc(1);
    })?;
    drop(bar);

    if let Some(reports) = &reports {
        reports.write(&grades, grader.warnings(), gradebook.as_ref())?.iter().for_each(warn);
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
        let score = grade
            .score()
            .map_or(String::new(), |score| format!("{score} of {}", grade.max_score()));
        table.add_row([
            printable(grade.student()),
            grade.status().to_string(),
            score,
            printable(&grade.summary()),
        ]);
    }
    table.trim_fmt() + "\n"
}

pub fn kit(arguments: &KitArgs, known: &[Info]) -> Result<Outcome> {
    for path in
        gpusort_grade::write_kit(&Assignment::open(&arguments.assignment)?, &arguments.out, known)?
    {
        print(&format!("{}\n", printable(&path.to_string_lossy())))?;
    }
    note(
        "Give students the folder handout. The assignment beside it and autograder.zip have the hidden tests.",
    );
    Ok(Outcome::Right)
}
