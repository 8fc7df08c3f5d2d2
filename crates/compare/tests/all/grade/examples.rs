//! The example classes get their expected verdicts, and feedback that can be acted on.

use super::{Course, EXAMPLES, Row, assert_has, rows, succeed};

fn grade_example(course: &Course, arguments: &[&str]) -> std::collections::BTreeMap<String, Row> {
    succeed(
        course.compare("grade --out").arg(course.path("out")).args(arguments).current_dir(EXAMPLES),
    );
    course.grades()
}

#[test]
#[ignore = "needs nvcc"]
fn every_verdict_is_as_expected_and_feedback_names_the_pattern() {
    let course = Course::new();
    let mut grades = grade_example(&course, &["class", "--assignment", "assignment.toml"]);
    let feedback = |student: &str| course.read(&format!("out/feedback/{student}.html"));
    let pages = Row::from_iter(grades.keys().map(|student| (student.clone(), feedback(student))));
    grades.extend(grade_example(&course, &["presets"]));

    let expected = rows(format!("{EXAMPLES}/verdicts.csv"));
    assert_eq!(grades.len(), expected.len());
    for expected in expected {
        let row = &grades[&expected["student"]];
        assert_eq!(
            [&row["status"], &row["reason"]],
            [&expected["verdict"], &expected["fault"]],
            "{row:?}"
        );
        assert_eq!((&*row["max_score"], &*row["speed_score"], &*row["time_ms"]), ("80", "", ""));
        assert_eq!(row["score"] == "80", row["status"] == "passed");
    }
    assert_eq!(grades["one-block"]["score"], "50");

    for (student, advice) in [
        ("missing-semicolon", "missing-semicolon.cu(4)"),
        ("31-bits", "only when a key has its top bit set"),
        ("powers-of-two", "only when n is not a power of two"),
        ("past-the-end", "only when n is not a multiple of 256"),
        ("one-block", "with n = 1025"),
        ("one-block", "A call that CUDA refuses at one-block.cu"),
        ("no-ties", "--keys='1,1'"),
        ("no-ties", "Two threads with one destination"),
        ("f32-padded", "--keys=inf"),
    ] {
        assert_has(&pages.get(student).cloned().unwrap_or_else(|| feedback(student)), advice);
    }
}

#[test]
fn a_submission_joins_a_sweep_with_its_own_types() {
    let course = Course::new();
    let sweep = "--algos cpu-std --count-budget 0 --sizes 100 --out out --submission";
    succeed(course.compare(sweep).arg(format!("{EXAMPLES}/presets/pairs-merge.cu")));
    let rows = course.read("out/results.csv");
    assert!(
        rows.contains("pairs-merge.cu,u32,u32,uniform,100,skipped")
            && rows.contains("cpu-std,u32,u32,uniform,100,ok"),
        "{rows}"
    );
    course.write("empty.cu", "");
    course.refuses(&format!("{sweep} empty.cu"), "defines none of void solve");
}

#[test]
#[ignore = "needs nvcc"]
fn the_textbook_sorts_build_with_plain_nvcc_and_are_right() {
    let (course, nvcc) = (Course::new(), gpusort_foreign::Nvcc::default());
    for name in ["radix", "bitonic", "odd-even"] {
        let mut command = std::process::Command::new(nvcc.compiler().unwrap().command());
        let source = format!("{EXAMPLES}/textbook/{name}.cu");
        succeed(
            command
                .args(["-Werror", "all-warnings", "-c", &source, "-o"])
                .arg(course.path("sort.o")),
        );
    }
    let grades = course.grade(&format!("{EXAMPLES}/textbook --assignment quick.toml"));
    assert!(
        grades.len() == 3 && grades.values().all(|row| row["status"] == "passed"),
        "{grades:?}"
    );
}
