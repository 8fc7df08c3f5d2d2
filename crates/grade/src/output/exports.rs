//! Grades for other programs: `grades.csv`, JUnit XML and Gradescope's `results.json`.

use super::score::number;
use crate::Grade;
use crate::grade::Mark;
use gpusort_files::escape::{printable_lines, spreadsheet_text};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use serde_json::json;

const TABLE_VERSION: &str = "1";

pub fn table(grades: &[Grade], links: &[String]) -> csv::Result<String> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record([
        "student",
        "status",
        "score",
        "max_score",
        "speed_score",
        "time_ms",
        "reason",
        "id",
        "feedback",
        "format_version",
        "provisional",
        "adjustment",
        "days_late",
    ])?;
    for (grade, link) in grades.iter().zip(links) {
        let imported = grade.imported.clone().map(|it| (it.speed_score, it.time_ms));
        let (speed_score, time_ms) = imported.unwrap_or_else(|| {
            (
                number(grade.score().and(grade.speed.as_ref()).and_then(|mark| mark.score)),
                grade.times.map_or(String::new(), |[own, _]| format!("{:.4}", own * 1e3)),
            )
        });
        writer.write_record([
            spreadsheet_text(grade.student()),
            grade.status().to_string(),
            number(grade.score()),
            number(Some(grade.max_score())),
            speed_score,
            time_ms,
            spreadsheet_text(&printable_lines(&grade.summary())),
            grade.student.id.clone(),
            link.clone(),
            TABLE_VERSION.into(),
            number(Some(grade.provisional())),
            number(grade.score().map(|score| score - grade.earned().unwrap_or(0.0))),
            grade.review.days_late.to_string(),
        ])?;
    }
    writer.flush()?;
    Ok(String::from_utf8_lossy(writer.get_ref()).into())
}

/// A suite for each student, and a case for each test.
pub fn junit(grades: &[Grade]) -> Result<String, quick_junit::SerializeError> {
    let mut report =
        Report::new(printable_lines(grades.first().map_or("", |grade| &grade.assignment)));
    for grade in grades {
        let case = |mark: &Mark| {
            let mut status = match (grade.refusal.as_ref().or(mark.fault.as_ref()), mark.score) {
                (_, None) => TestCaseStatus::skipped(),
                (None, _) if grade.ungraded.is_some() && mark.score == Some(0.0) => {
                    TestCaseStatus::skipped()
                }
                (Some(fault), _) => {
                    let mut failure = TestCaseStatus::non_success(NonSuccessKind::Failure);
                    failure
                        .set_type(fault.kind.name())
                        .set_description(printable_lines(&fault.printed));
                    failure
                }
                (None, _) => TestCaseStatus::success(),
            };
            let reason = grade.ungraded.clone().filter(|_| mark.fault.is_none());
            status.set_message(printable_lines(
                &grade
                    .refusal
                    .as_ref()
                    .map(ToString::to_string)
                    .or(reason)
                    .unwrap_or_else(|| mark.result()),
            ));
            let mut case = TestCase::new(printable_lines(&mark.name), status);
            if mark.is_provisional {
                case.set_system_out(printable_lines(&mark.result()));
            }
            case.set_classname(printable_lines(grade.student()));
            case
        };
        let mut suite = TestSuite::new(printable_lines(grade.student()));
        suite.add_test_cases(grade.marks().map(case));
        report.add_test_suite(suite);
    }
    report.to_string()
}

/// With no score anywhere in it, Gradescope takes the run for a failure of the autograder.
pub fn gradescope(grade: &Grade) -> String {
    let mut results = json!({ "output": grade.feedback(), "output_format": "text", "stdout_visibility": "hidden" });
    let test = |mark: &Mark| {
        Some(json!({
            "name": printable_lines(&mark.name),
            "name_format": "text",
            "score": mark.score?,
            "max_score": mark.weight,
            "status": if mark.fault.is_none() && grade.refusal.is_none() && (mark.score > Some(0.0) || mark.weight == 0.0) { "passed" } else { "failed" },
            "output": printable_lines(&mark.result()),
            "output_format": "text",
            "visibility": "visible",
        }))
    };
    if let Some(score) = grade.score() {
        results["score"] = score.into();
        results["tests"] = grade.marks().filter_map(test).collect();
    }
    if let Some([own, _]) = grade.times {
        results["leaderboard"] =
            json!([{ "name": "milliseconds", "value": own * 1e3, "order": "asc" }]);
    }
    format!("{results:#}\n")
}
