//! Which hand-in counts, and what the record survives.

use super::{ASSIGNMENT, Course, assert_has};

#[test]
fn a_late_hand_in_outlasts_the_export_in_either_order() {
    for steps in [
        ["canvas", "late/bstudent.cu --late 1", "canvas"],
        ["late/bstudent.cu --late 1", "canvas", "canvas"],
    ] {
        let course = Course::with_export();
        course.write("late/bstudent.cu", "90 the later source");
        let printed = steps.map(|step| course.grade(step));
        assert_eq!(
            course.table("student score days_late id"),
            "astudent 100 1 101, bstudent 90 1 102"
        );
        assert_has(&printed[2], "which is kept and does not count. Of 2 hand-ins");
        let page = course.read("out/students/bstudent.html");
        assert!(
            page.contains("90 the later source")
                && page.contains("0 b")
                && page.contains("it is the newest")
        );
    }
}

#[test]
fn an_older_export_never_replaces_a_newer() {
    let course = Course::with_export();
    course.write("newer/bstudent_102_9050_sort.cu", "70");
    course.write_at("moodle-new/Cy Roe_5_assignsubmission_file/a.cu", "60", 2000);
    course.write_at("moodle-old/Cy Roe_5_assignsubmission_file/a.cu", "10", 1000);
    ["newer", "moodle-new", "canvas", "moodle-old"]
        .iter()
        .for_each(|path| drop(course.grade(path)));
    assert_eq!(course.scores(), "Cy Roe 60, astudent 100, bstudent 70");

    course.adjust("[[student]]\nname = 102\nhand_in = 4");
    course.grade("newer");
    assert_eq!(course.table("score hand_in"), "60 2, 100 3, 0 4");
    course.adjust("[[student]]\nname = 102\nhand_in = 2");
    assert_has(
        &course.try_grade("newer").unwrap_err().to_string(),
        "line 4: the hand-ins of bstudent are: 4, 1",
    );
}

#[test]
fn the_instructor_is_asked_if_nothing_shows_which_is_newer() {
    let course = Course::with_export();
    course.write("bstudent.cu", "90");
    course.grade("bstudent.cu");
    assert_has(&course.grade("canvas"), "give this student hand_in = 3 or hand_in = 1");

    // Canvas does not say how late its file is.
    for (source, is_asked, row) in [("70", true, "100 1"), ("100 a", false, "100 3")] {
        let course = Course::with_export();
        course.write("astudent.cu", source);
        course.grade("astudent.cu --late 3");
        assert_eq!(course.grade("canvas").contains("To settle it"), is_asked);
        assert!(course.table("score days_late").starts_with(row));
    }
}

#[test]
fn loose_files_that_come_back_with_a_later_date_are_asked_about() {
    let course = Course::new();
    for (source, time, is_asked) in [("90", 1, false), ("10", 2, false), ("90", 3, true)] {
        course.write_at("class/ann.cu", source, time * 1000);
        course.write("class/bo.cu", "5");
        assert_eq!(course.grade("class").contains("hand_in = 3 or hand_in = 1"), is_asked);
    }
    assert_eq!(course.scores(), "ann 10, bo 5");
}

#[test]
fn text_that_was_typed_into_canvas_is_ungraded_and_not_missing() {
    let course = Course::with_export();
    course.write("canvas/cstudent_103_text.html", "<p>100</p>");
    course.write("canvas/dstudent_LATE_104_link.html", "<a></a>");
    course.grade("canvas");
    assert_has(&course.table("id status days_late"), "103 ungraded 0, 104 ungraded 1");
}

#[test]
fn what_is_left_after_the_newest_file_is_deleted_counts() {
    for [kept, deleted] in [["ann/b.cu", "ann/a.cu"], ["ann_7_9001_b.cu", "ann_7_9002_a.cu"]] {
        let course = Course::new();
        course.write_at(&format!("class/{kept}"), "90", 1000);
        course.write_at(&format!("class/{deleted}"), "10", 2000);
        course.grade("class");
        std::fs::remove_file(course.path(&format!("class/{deleted}"))).unwrap();
        course.grade("class");
        assert_eq!(course.scores(), "ann 90");
    }
}

#[test]
fn neither_a_note_nor_the_folder_of_the_grades_is_a_hand_in() {
    let course = Course::with_export();
    course.write("list.txt", "A Student\nB Student");
    course.grade("canvas --roster list.txt");
    course.write("canvas/astudent.txt", "");
    course.grade("canvas");
    assert_eq!(course.scores(), "astudent 100, bstudent 0");

    let course = Course::new();
    ["ann.cu", "bo.cu", "out/hidden-tests.seed"].iter().for_each(|name| course.write(name, "50"));
    course.grade(".");
    assert_eq!(course.scores(), "ann 50, bo 50");
}

#[test]
fn a_lone_file_cannot_include_what_lies_beside_it() {
    let course = Course::new();
    course.write("answers.h", "the instructor's");
    course.write("ann.cu", "50 \n#include \"answers.h\"");
    assert_has(&course.grade("ann.cu"), "none can include them: answers.h");
    assert!(!course.read("out/students/ann.html").contains("instructor's"));
}

#[test]
fn a_gpus_grade_of_a_users_own_file_stands_until_a_regrade() {
    let mut course = Course::new();
    course.write("sort.cu", "100");
    course.judge.is_on_gpu = true;
    course.grade("sort.cu");
    (course.judge.is_on_gpu, course.judge.strictness) = (false, 20.0);
    for (flags, score) in [("", "sort 100"), (" --regrade", "sort 80")] {
        course.grade(&format!("sort.cu{flags}"));
        assert_eq!(course.scores(), score);
    }
}

#[test]
fn a_users_own_file_counts_as_it_was_last_graded() {
    let course = Course::new();
    for score in ["10", "20", "10", "10"] {
        course.write("sort.cu", score);
        assert_has(&course.grade("sort.cu"), "1 to grade");
        assert_eq!(course.scores(), format!("sort {score}"));
    }
    assert_eq!(course.table("hand_in"), "3");
}

#[test]
fn a_stray_file_changes_nobody() {
    let course = Course::with_export();
    course.grade("canvas");
    let before = course.read("out/grades.csv");
    course.write("canvas/solution.cu", "50");
    assert_has(&course.grade("canvas"), "solution: The hand-in matches nobody in the class");
    assert_eq!(course.read("out/grades.csv"), before);
    course.adjust("[[student]]\nname = 'solution'\ndrop = true");
    assert!(
        !course.grade("canvas").contains("solution")
            && !course.path("out/students/solution.html").exists()
    );
}

#[test]
fn what_cannot_be_graded_is_listed_and_is_a_zero_only_for_an_autograder() {
    let course = Course::new();
    for name in
        ["a/sort.cu", "b/sort.cu.txt", "c/sort.cpp", "d/hw.tar.gz", "e.cu.txt", "f.cu", "notes.txt"]
    {
        course.write(&format!("plain/{name}"), "100");
    }
    course.grade("plain");
    assert_eq!(
        course.table("student status"),
        "a passed, b ungraded, c ungraded, d ungraded, e ungraded, f passed"
    );

    std::fs::create_dir(course.path("empty")).unwrap();
    for name in ["plain/b", "empty"] {
        assert_has(
            &course.grade(&format!("{name} --autograder")),
            "0 of 100, failed: has nothing to grade",
        );
    }
    assert_has(&course.read("out/gradescope/empty/results.json"), "\"score\": 0.0");
}

#[test]
fn the_class_survives_a_renamed_assignment_but_is_not_another_ones() {
    let course = Course::with_export();
    course.write("bstudent.cu", "90");
    course.grade("canvas");
    course.adjust("[[student]]\nname = 101\nadd = -5\nreason = 'No report'");
    course.write("hw.toml", ASSIGNMENT.replace("Homework 4", "Sorting, week 4"));
    course.grade("bstudent.cu");
    course.write("moved/week4.toml", ASSIGNMENT.replace("Homework 4", "Week 4"));
    assert_has(&course.grade("canvas --assignment moved/week4.toml"), "0 to grade");
    assert_eq!(course.scores(), "astudent 95, bstudent 90");

    course.write("hw5.toml", ASSIGNMENT.replace('4', "5").replace("sizes = 5", "sizes = 6"));
    course.grade("canvas --assignment hw5.toml");
    assert_eq!(course.scores(), "astudent 100, bstudent 0");
    course.grade("canvas");
    assert_eq!(course.scores(), "astudent 95, bstudent 90");
}

#[test]
fn any_one_file_of_the_record_may_be_damaged() {
    let course = Course::with_export();
    course.write("bstudent.cu", "90");
    course.write("list.txt", "A Student\nB Student\nC Student");
    course.grade("canvas --roster list.txt");
    course.grade("bstudent.cu --late 2");
    let table = course.read("out/grades.csv");
    for path in course.record_files() {
        std::fs::write(&path, "").unwrap();
        let name = path.file_stem().unwrap().to_str().unwrap();
        let whose = name
            .split_once('-')
            .map_or("the class's roster".into(), |it| format!("a hand-in of {}", it.1));
        assert_has(&course.grade("canvas"), &whose);
        assert_eq!(course.read("out/grades.csv"), table);
    }

    // With both copies gone, the mark is still in the table.
    course.write("other/bstudent_102_9002_sort.cu", "0 b");
    let of_a = course.record_files().into_iter().filter(|it| it.ends_with("00001-astudent.json"));
    of_a.for_each(|path| std::fs::write(path, "{").unwrap());
    assert_has(&course.grade("other"), "the files of astudent are lost");
    assert_eq!(course.scores(), "C Student , astudent 100, bstudent 90");
}

#[test]
fn a_mark_moves_only_aloud() {
    let mut course = Course::with_export();
    course.write("canvas/cstudent_103_9003_sort.cu", "100 large");
    course.write("canvas/dstudent_104_9004_sort.cu", "0 b");
    assert_has(&course.grade("canvas"), "3 to grade");
    course.judge.strictness = f64::NAN;
    assert_has(
        &course.grade("canvas --regrade"),
        "astudent keeps 100 of 100, since this run ended so: the grading machine failed",
    );
    course.judge.strictness = 20.0;
    assert_has(&course.grade("canvas"), "keep their grades: 4 of 4");

    // A GPU settles what is provisional, and no more.
    course.judge.is_on_gpu = true;
    assert_has(&course.grade("canvas"), "Graded again: cstudent from 100 of 100 to 80 of 100.");
    assert_eq!(course.table("score provisional"), "100 0, 0 0, 80 0, 0 0");
    assert_has(
        &course.grade("canvas --student 101"),
        "Graded again: astudent from 100 of 100 to 80 of 100.",
    );
    assert_has(&course.read("out/students/astudent.html"), "Earlier: 100 of 100 by release");

    course.adjust("late_penalty = 10");
    course.judge.strictness = 0.0;
    assert_has(&course.grade("canvas --student 101"), "and lateness, that is 90 of 100.");
}
