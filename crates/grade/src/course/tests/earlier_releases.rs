//! What earlier releases wrote opens whole.

use super::{Course, assert_has};
use std::path::Path;

/// Release 0.1.0 wrote its `out`, from `canvas` and then `bstudent.cu --late 2`, with an adjustment.
const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/record-v1");
const KEPT: &str =
    "student status score max_score reason id feedback provisional adjustment days_late";

fn copy(from: &Path, to: &Path) {
    std::fs::create_dir_all(to).unwrap();
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        match entry.path().is_dir() {
            true => copy(&entry.path(), &to.join(entry.file_name())),
            false => drop(std::fs::copy(entry.path(), to.join(entry.file_name())).unwrap()),
        }
    }
}

fn course() -> Course {
    let course = Course::new();
    copy(FIXTURE.as_ref(), course.folder.path());
    course
}

#[test]
fn the_first_record_opens_whole_and_its_marks_move_only_in_a_regrade() {
    for name in ["Homework 4", "Renamed"] {
        let course = course();
        course.write("hw.toml", course.read("hw.toml").replace("Homework 4", name));
        let before = course.table(KEPT);
        for _ in 0..2 {
            let printed = course.grade("canvas");
            assert_has(&printed, "0 to grade");
            assert_has(
                &printed,
                "an older release of the grader gave the grades of astudent, bstudent, cstudent",
            );
            assert_eq!(course.table(KEPT), before);
        }
        let feedback = course.read("out/feedback/cstudent.html");
        for part in [
            "A failing input, with n = 4",
            "fails only when some keys are equal",
            "--keys='3,2,2,1'",
            "No report",
        ] {
            assert_has(&feedback, part);
        }
        let page = course.read("out/students/bstudent.html");
        for part in [
            course.read("bstudent.cu").lines().next().unwrap(),
            "Earlier: 0 of 100",
            "by release 0.1.0",
            "instructions a key",
        ] {
            assert_has(&page, part);
        }
        assert!(
            course.path("out/gradebook-stale.csv").exists()
                && !course.path("out/gradebook-filled.csv").exists()
        );
    }
}

#[test]
fn the_first_record_outlasts_a_failed_run_and_an_older_export_and_a_gpu_settles_it() {
    let mut course = course();
    let before = course.table(KEPT);
    course.try_grade("canvas --gradebook missing.csv").unwrap_err();
    course.write("older/bstudent_102_8002_sort.cu", "1");
    course.write("older/cstudent_103_8003_sort.cu", "1");
    course.grade("older");
    assert_eq!(course.table(KEPT), before);
    course.judge.is_on_gpu = true;
    assert_has(&course.grade("canvas"), "Graded again: cstudent");
}

#[test]
fn a_damaged_file_of_the_first_record_costs_no_mark() {
    for which in 0..3 {
        let course = course();
        let before = course.scores();
        std::fs::write(&course.record_files()[which], "").unwrap();
        course.write("dstudent.cu", "5");
        assert_has(&course.grade("dstudent.cu"), "student are lost from the record");
        assert_eq!(course.scores(), before + ", dstudent 5");
    }
}

#[test]
fn a_newer_record_is_refused_and_left_alone() {
    let course = Course::with_export();
    course.grade("canvas");
    let path = &course.record_files()[1];
    std::fs::write(path, "{\"format_version\": 3}").unwrap();
    assert_has(&course.try_grade("canvas").unwrap_err().to_string(), "format version 3");
    assert_eq!(std::fs::read(path).unwrap(), b"{\"format_version\": 3}");
}

#[test]
fn the_first_releases_table_is_kept_whole() {
    let course = Course::new();
    let rows = [
        "student,status,score,max_score,speed_score,time_ms,reason,id,feedback,format_version",
        "'=ann,passed,95.5,100,15.5,0.1234,,7,feedback/student_ann.html,1",
        "bo,ungraded,,80,,,needs a GPU: PTX,,feedback/bo.html,1",
        "cy,failed,30,100,0,,out of order,,feedback/cy.html,1",
    ];
    course.write("out/grades.csv", rows.join("\n"));
    course.write("di.cu", "100");
    course.grade("di.cu");
    course.grade("di.cu --regrade");
    let table = course.read("out/grades.csv");
    assert!(table.lines().count() == 5 && rows.iter().all(|row| table.contains(row)), "{table}");

    let course = Course::with_export();
    course.write("out/grades.csv", "name,mark\nann,1\n");
    assert_has(&course.try_grade("canvas").unwrap_err().to_string(), "would be lost");
}
