//! The example classes get their expected verdicts, and feedback that can be acted on.

use super::{Course, EXAMPLES, Row, assert_has, rows, succeed};

/// Leaves out the largest sizes, which would take most of the time.
const SHORT: &str = "[limits]\nemulator_keys = 5000";

#[test]
#[ignore = "needs nvcc"]
fn every_verdict_is_as_expected_and_feedback_names_the_pattern() {
    let course = Course::new();
    let whole = std::fs::read_to_string(format!("{EXAMPLES}/assignment.toml")).unwrap();
    course.write("class.toml", whole.replace("[limits]", SHORT));
    let mut grades = course.grade(&format!("{EXAMPLES}/class --assignment class.toml"));
    let feedback = |student: &str| course.read(&format!("out/feedback/{student}.html"));
    let mut pages = Row::from_iter(grades.keys().map(|it| (it.clone(), feedback(it))));
    for (preset, students) in [
        ("f32", &["f32-network", "f32-padded"][..]),
        ("pairs", &["pairs-merge", "pairs-unstable"]),
        ("u64-host", &["u64-network"]),
    ] {
        // Version 1 has the preset's own tests.
        course.write("preset.toml", format!("version = 1\nentry = '{preset}'\n{SHORT}"));
        std::fs::remove_dir_all(course.path("out")).unwrap();
        for student in students {
            let file = format!("{EXAMPLES}/presets/{student}.cu");
            grades.extend(course.grade(&format!("{file} --assignment preset.toml")));
            pages.insert(student.to_string(), feedback(student));
        }
    }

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
    assert_eq!([&grades["one-block"]["score"], &grades["one-block"]["provisional"]], ["50", "20"]);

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
        assert_has(&pages[student], advice);
    }
}

#[test]
#[ignore = "needs nvcc"]
fn with_no_assignment_each_submission_gets_the_preset_of_its_entry_point() {
    let course = Course::new();
    for name in ["pairs-unstable.cu", "u64-network.cu"] {
        course.write(
            &format!("class/{name}"),
            std::fs::read(format!("{EXAMPLES}/presets/{name}")).unwrap(),
        );
    }
    let feedback = succeed(&mut course.compare("grade class --test tiny"));
    assert!(
        feedback.contains("0 of 10, failed") && feedback.contains("10 of 10, passed"),
        "{feedback}"
    );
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
    let sources = std::fs::read_dir(format!("{EXAMPLES}/textbook")).unwrap();
    for source in sources.map(|entry| entry.unwrap().path()) {
        let mut command = std::process::Command::new(nvcc.compiler().unwrap().command());
        command.args(["-Werror", "all-warnings", "-c"]).arg(source);
        succeed(command.arg("-o").arg(course.path("sort.o")));
    }
    // Two of the largest tiles, and a ragged third.
    course.write(
        "tiles.toml",
        "version = 2\nentry = 'u32'\n[[test]]\nname = 'tiles'\nweight = 1\nsizes = 4200\ndistributions = ['uniform']\n",
    );
    let grades = course.grade(&format!("{EXAMPLES}/textbook --assignment tiles.toml"));
    assert!(
        grades.len() == 8 && grades.values().all(|row| row["status"] == "passed"),
        "{grades:?}"
    );
}
