//! The files that go back into Canvas and Moodle.

use super::{Course, assert_has};

const FILLED: &str = "out/gradebook-filled.csv";
const BOOK: &str = "Student,ID,SIS Login ID,Section,Quiz (7),Sort (8),Current Score\n,,,,,Manual Posting,\n    Points Possible,,,,5.00,12.50,(read only)\n\
    \"A, Student\",101,sa,CS 1,4.00,,80\n\"B, Student\",102,sb,CS 1,EX,7.50,70\n\"C, Student\",103,sc,CS 1,1.00,3.00,20\n";
const START: &str = "Student,ID,SIS Login ID,Section,Sort (8)\n    Points Possible,,,,12.50\n";

#[test]
fn canvas_gets_only_our_marks_and_never_stale_ones() {
    let mut course = Course::with_export();
    course.write("book.csv", BOOK);
    assert_has(
        &course.try_grade("canvas --gradebook book.csv").unwrap_err().to_string(),
        "\"Quiz (7)\", \"Sort (8)\"",
    );
    assert_has(
        &course.grade("canvas --gradebook book.csv --column sort"),
        "bstudent, who has 7.50 there, and would get 0",
    );
    assert_eq!(course.read(FILLED), format!("{START}\"A, Student\",101,sa,CS 1,12.5\n"));

    course.adjust("[[student]]\nname = 101\nscore = 80\nreason = 'No report'");
    course.grade("canvas");
    assert_eq!(course.read(FILLED), format!("{START}\"A, Student\",101,sa,CS 1,10\n"));
    // A new export has the mark that was imported, which is ours to change.
    course.write("book.csv", BOOK.replace("4.00,,", "4.00,12.50,"));
    course.grade("canvas --gradebook book.csv");
    assert_eq!(course.read(FILLED), format!("{START}\"A, Student\",101,sa,CS 1,10\n"));
    course.grade("canvas --gradebook book.csv --replace-marks");
    assert!(course.read(FILLED).ends_with("10\n\"B, Student\",102,sb,CS 1,0\n"));

    course.judge.stops_after = Some(0);
    assert!(course.try_grade("canvas --regrade").is_err() && !course.path(FILLED).exists());
}

#[test]
fn a_gradebook_that_a_spreadsheet_has_saved_gives_the_same_marks() {
    let semicolons = BOOK.replace(',', ";").replace("; S", ", S").replace('.', ",");
    let utf16 = Vec::from_iter(
        format!("\u{FEFF}{}", BOOK.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes),
    );
    for (book, row) in [
        (
            format!("Grades, autumn\n\n{}\n,,,\n", BOOK.to_uppercase()).into_bytes(),
            "\"A, STUDENT\",101,SA,CS 1,12.5\n",
        ),
        (format!("sep=;\n{semicolons}").into_bytes(), "A, Student;101;sa;CS 1;12,5\n"),
        (semicolons.replace(",50", ".50").into_bytes(), "A, Student;101;sa;CS 1;12.5\n"),
        (utf16, "\"A, Student\",101,sa,CS 1,12.5\n"),
    ] {
        let course = Course::with_export();
        course.write("book.csv", book);
        course.grade("canvas --gradebook book.csv --column Sort");
        assert!(course.read(FILLED).ends_with(row), "{}", course.read(FILLED));
    }
}

#[test]
fn a_canvas_groups_number_gives_nobody_a_mark() {
    let course = Course::new();
    course.write(
        "book.csv",
        "Student,ID,Sort (8)\nPoints Possible,,100\n\"Wu, Li\",7,\n\"Lee, Ann\",101,\n",
    );
    course.write("canvas/Team_7_101_9001_sort.cu", "90");
    course.grade("canvas --gradebook book.csv");
    assert!(course.read(FILLED).ends_with("100\n\"Lee, Ann\",101,90\n"));
}

#[test]
fn moodle_gets_a_groups_mark_and_its_own_folders_and_is_known_to_skip_rows() {
    let course = Course::new();
    let headings = "Identifier,Full name,Group,Status,Grade,Maximum Grade,Grade can be changed,Feedback comments\n";
    let row = |id: u32, name: &str, group: &str, mark: &str, open: &str, comment: &str| {
        format!(
            "Participant {id},{name},{group},Submitted - 1 day 2 hours late,{mark},\"50,00\",{open},{comment}\n"
        )
    };
    let rows = [
        row(7, "Ann", "Red", "", "Yes", "Well done"),
        row(8, "Bo", "Blue", "", "Yes", ""),
        row(9, "Cy", "Blue", "1", "No", ""),
    ];
    course.write("sheet.csv", headings.to_owned() + &rows.concat());
    course.write("moodle/Blue_7_assignsubmission_file_/a.cu", "75");
    course.write("moodle/Red_8_assignsubmission_file/a.cu", "100");
    let printed = course.grade("moodle --gradebook sheet.csv");
    assert!(
        printed.contains("locked grade, which Moodle skips")
            && !printed.contains("Moodle skips a row"),
        "{printed}"
    );
    let comment =
        "\"75 of 100, failed: out of order. It counts as 2 days late, by Moodle's worksheet.\"";
    let filled = [
        row(7, "Ann", "Red", "50", "Yes", "Well done"),
        row(8, "Bo", "Blue", "\"37,5\"", "Yes", comment),
    ];
    assert_eq!(course.read(FILLED), headings.to_owned() + &filled.concat());
    let mut zip =
        zip::ZipArchive::new(std::fs::File::open(course.path("out/feedback.zip")).unwrap())
            .unwrap();
    assert!(zip.by_name("Blue_7_assignsubmission_file_/feedback.html").is_ok());
    assert!(zip.by_name("Red_8_assignsubmission_file/feedback.html").is_ok());

    course.adjust("late_penalty = 10\n[[student]]\nname = 'Blue'\ndays_late = 0");
    assert_has(&course.grade("moodle"), "it will skip the changed marks of Red. Download");
    assert_has(&course.read("out/class.html"), "locked grade, which Moodle skips");

    course.write("Bo.cu", "80");
    course.grade("Bo.cu");
    course.adjust("[[student]]\nname = 'Bo'\ncomment = 'For Bo alone'");
    assert_has(&course.try_grade("moodle").unwrap_err().to_string(), "Bo is in the group \"Blue\"");
}

#[test]
fn names_stay_text_in_every_output() {
    let (course, markup) = (Course::new(), "<b onclick=\"x\">Al & \u{1b}[2J");
    course.write("moodle/=1+1 Zoë_21_assignsubmission_file/a.cu", "100 <script>");
    course.write(&format!("moodle/{markup}_22_assignsubmission_file/a.cu"), "75");
    assert!(!course.grade("moodle").contains('\u{1b}'));
    assert!(course.scores().ends_with("'=1+1 Zoë 100"));
    let pages = course.path("out/students").read_dir().unwrap().map(|it| it.unwrap().path());
    for path in pages.chain(["out/class.html", "out/junit.xml"].map(|name| course.path(name))) {
        let text = std::fs::read_to_string(path).unwrap();
        assert!(
            text.contains("&lt;")
                && !["<b ", "<script", "\u{1b}"].iter().any(|it| text.contains(it)),
            "{text}"
        );
    }
}
