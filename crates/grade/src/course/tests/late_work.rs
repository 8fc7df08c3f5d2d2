//! How late each hand-in is, whatever the order of the exports.

use super::{Course, assert_has};
use std::io::Write;
use zip::write::SimpleFileOptions;

const PENALTY: &str = "late_penalty = 10\n";
const ORDERS: [[usize; 3]; 6] = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];

/// Writes `N.zip` and `N.csv` as Moodle would on day 10 + N of December. A student has a source, the day on which that
/// was handed in, and the end of a status.
fn write_moodle(course: &Course, export: usize, students: &[(&str, u8, &str)]) {
    let file = std::fs::File::create(course.path(&format!("{export}.zip"))).unwrap();
    let date = zip::DateTime::from_date_and_time(2026, 12, 10 + export as u8, 0, 0, 0).unwrap();
    let (mut zip, options) =
        (zip::ZipWriter::new(file), SimpleFileOptions::default().last_modified_time(date));
    let mut sheet =
        "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (submission)\n".to_owned();
    for (id, (source, day, status)) in students.iter().enumerate() {
        zip.start_file(format!("S{id}_{id}_assignsubmission_file/a.cu"), options).unwrap();
        zip.write_all(source.as_bytes()).unwrap();
        sheet += &format!(
            "Participant {id},S{id},\"Submitted{status}\",,100,\"{day} December 2026, 10:00 AM\"\n"
        );
    }
    zip.finish().unwrap();
    course.write(&format!("{export}.csv"), sheet);
}

#[test]
fn moodles_exports_give_the_same_marks_in_any_order() {
    const LATE: &str = " - 1 day 10 hours late";
    const EXTENDED: &str = " - Extension granted until: Saturday, 5 December 2026, 11:59 PM";
    for (order, due) in ORDERS.into_iter().zip(["", "due = '2026-12-01 23:59'\n"].iter().cycle()) {
        let course = Course::new();
        // The first goes back to earlier files, the second hands in again late, and the third gets an extension.
        write_moodle(&course, 0, &[("100 a", 1, ""), ("70", 1, ""), ("80", 3, LATE)]);
        write_moodle(&course, 1, &[("0", 2, " - 10 hours late"), ("70", 1, ""), ("80", 3, LATE)]);
        write_moodle(&course, 2, &[("100 a", 3, LATE), ("100 b", 3, LATE), ("80", 3, EXTENDED)]);
        course.adjust(&format!("{PENALTY}{due}"));
        let grade = |export| course.grade(&format!("{export}.zip --gradebook {export}.csv"));
        order.into_iter().for_each(|export| drop(grade(export)));
        for export in order {
            assert!(!grade(export).contains("in the adjustments"), "{order:?}");
            assert_eq!(course.table("score days_late"), "80 2, 80 2, 80 0", "{order:?}");
        }
    }
}

#[test]
fn a_worksheet_may_be_older_or_newer_than_its_zip() {
    // Each run has a zip and a worksheet, or no worksheet. In the end the instructor may be asked to confirm a time.
    for (runs, is_asked) in [
        (&["00", "1", "11"][..], false),
        (&["10", "11", "10"], false),
        (&["11", "0", "00"], false),
        (&["0", "01", "11"], true),
    ] {
        let course = Course::new();
        write_moodle(&course, 0, &[("70", 1, "")]);
        write_moodle(&course, 1, &[("100", 3, " - 1 day 10 hours late")]);
        course.adjust(PENALTY);
        let mut printed = String::new();
        for run in runs {
            let sheet = run[1..].chars().map(|it| format!(" --gradebook {it}.csv"));
            printed = course.grade(&format!("{}.zip{}", &run[..1], String::from_iter(sheet)));
            match *run {
                "1" => assert_has(&printed, "S0: The worksheet's time \"1 December"),
                "0" if runs[0] == "0" => assert_has(&printed, "S0: No worksheet says"),
                _ => {}
            }
        }
        assert_eq!(course.table("score days_late"), "80 2", "{runs:?}");
        assert_eq!(printed.contains("days_late in the adjustments"), is_asked, "{runs:?}");
    }
}

#[test]
fn an_earlier_hand_in_that_is_chosen_is_as_late_as_it_was() {
    let course = Course::new();
    write_moodle(&course, 0, &[("70", 1, "")]);
    write_moodle(&course, 1, &[("100", 3, " - 1 day 10 hours late")]);
    course.grade("0.zip --gradebook 0.csv");
    course.adjust(&format!("{PENALTY}[[student]]\nname = 'S0'\nhand_in = 1"));
    course.grade("1.zip --gradebook 1.csv");
    assert_eq!(course.table("score days_late"), "70 0");
}

#[test]
fn an_older_export_does_not_undo_an_extension_in_canvas() {
    let course = Course::with_export();
    course.write("extended/astudent_101_9001_sort.cu", "100 a");
    for (export, days) in [("canvas", "1, 0"), ("extended", "0, 0"), ("canvas", "0, 0")] {
        course.grade(export);
        assert_eq!(course.table("days_late"), days);
    }
}

#[test]
fn the_days_that_are_given_are_for_those_who_came_last() {
    let course = Course::with_export();
    course.grade("canvas");
    course.write("canvas/cstudent_LATE_103_9003_sort.cu", "100 c");
    for (days, all) in [(4, "1, 0, 4"), (4, "1, 0, 4"), (2, "1, 0, 2")] {
        assert_has(
            &course.grade(&format!("canvas --late {days}")),
            "names them: astudent, bstudent",
        );
        assert_eq!(course.table("days_late"), all);
    }
    course.grade("canvas --late 3 --student 101");
    assert_eq!(course.table("days_late"), "3, 0, 2");
}

#[test]
fn a_score_from_before_a_hand_in_is_asked_about() {
    let (course, score) = (Course::with_export(), "[[student]]\nname = 102\nreason = 'x'\nscore");
    course.grade("canvas");
    course.adjust(&format!("{score} = 30"));
    assert!(!course.grade("canvas").contains("You gave"));
    course.write("bstudent.cu", "100");
    course.grade("bstudent.cu --late 1");
    assert_has(&course.grade("canvas"), "You gave score = 30 before hand-in 3 came");
    for settled in [" = 40", " = 30\nhand_in = 3"] {
        course.adjust(&format!("{score}{settled}"));
        assert!(!course.grade("canvas").contains("You gave"));
    }
}

#[test]
fn lateness_can_be_taken_back_and_has_free_days_and_a_cap() {
    let course = Course::with_export();
    for (flags, days) in [(" --late 3", "3, 3"), ("", "3, 3"), (" --late 0", "0, 0")] {
        course.grade(&format!("canvas{flags}"));
        assert_eq!(course.table("days_late"), days);
    }

    let (course, due) = (Course::new(), 1_800_000_000);
    for (name, after) in
        [("a", 59), ("b", 60), ("c", 2 * 86_400), ("d", 9 * 86_400), ("e", 9 * 86_400)]
    {
        course.write_at(&format!("class/{name}.cu"), "100", due + after);
    }
    course.adjust("due = 2027-01-15T08:00:00Z\nlate_penalty = 10\nfree_late_days = 1\nlate_penalty_cap = 30\n[[student]]\nname = 'e'\nfree_late_days = 7");
    course.grade("class");
    assert_eq!(course.table("score days_late"), "100 0, 100 1, 90 2, 70 9, 80 9");
}

#[test]
fn free_days_do_not_hide_what_canvas_marks_late() {
    let (course, rules) = (Course::new(), "late_penalty = 10\nfree_late_days = 1\n");
    course.write("canvas/ann_LATE_101_9001_sort.cu", "100");
    course.write("canvas/bo_102_9002_sort.cu", "100");
    course.adjust(rules);
    assert_has(&course.grade("canvas"), "ann: Canvas does not say whether");
    course.adjust(&format!("{rules}[[student]]\nname = 101\ndays_late = 3"));
    assert!(!course.grade("canvas").contains("Canvas does not say"));
    assert_eq!(course.scores(), "ann 80, bo 100");
}

#[test]
fn a_time_in_moodles_worksheet_is_read_or_asked_about() {
    let course = Course::new();
    course.write(
        "sheet.csv",
        "Identifier,Full name,Grade,Maximum Grade,Last modified (submission)\n\
         Participant 7,Ann,,100,\"Friday, December 4, 2026, 2:59 AM\"\n\
         Participant 8,Bo,,100,04/12/2026 02:59\n",
    );
    course.write("moodle/Ann_7_assignsubmission_file/a.cu", "100 a");
    course.write("moodle/Bo_8_assignsubmission_file/a.cu", "100 b");
    let question = "Bo: The worksheet's time \"04/12/2026 02:59\" cannot be read";
    assert!(!course.grade("moodle --gradebook sheet.csv").contains(question));

    let rules = "due = '2026-12-01 23:59'\nlate_penalty = 10";
    course.adjust(rules);
    assert_has(&course.grade("moodle"), question);
    assert_eq!(course.scores(), "Ann 70, Bo 100");

    course.adjust(&format!("{rules}\n[[student]]\nname = 'Bo'\ndays_late = 3"));
    assert!(!course.grade("moodle").contains(question));
    assert_eq!(course.scores(), "Ann 70, Bo 70");
}
