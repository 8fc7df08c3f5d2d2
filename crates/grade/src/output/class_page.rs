//! What the instructor reads.

use super::score::number;
use crate::{Grade, Status};
use gpusort_page::{Page, Table};
use std::cmp::Reverse;
use std::collections::BTreeMap;

pub fn page(grades: &[Grade], stems: &[String], warnings: &[String]) -> Page<'static> {
    let (name, device) =
        grades.first().map_or(("", ""), |grade| (&grade.assignment, &grade.device));
    let mut page = Page::new(format!("{name}: the class"));
    let count = |status| grades.iter().filter(|grade| grade.status() == status).count();
    let [passed, failed, ungraded] = [Status::Passed, Status::Failed, Status::Ungraded].map(count);
    page.paragraph(format!(
        "Graded on {device}: {passed} passed, {failed} failed, {ungraded} ungraded."
    ));
    warnings.iter().for_each(|warning| page.paragraph(format!("Warning: {warning}.")));

    page.heading("Scores");
    let row = |grade: &Grade| {
        let score = grade.score().map_or("-".into(), |score| {
            format!("{} of {}", number(Some(score)), grade.max_score())
        });
        vec![grade.student().into(), grade.status().to_string(), score, grade.summary()]
    };
    let links = stems.iter().map(|stem| format!("feedback/{stem}.html")).collect();
    page.table(Table {
        links,
        ..Table::new(&["student", "status", "score", "why"], 4, grades.iter().map(row))
    });

    let mut by_fault: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for grade in grades {
        grade
            .fault_names()
            .into_iter()
            .for_each(|fault| by_fault.entry(fault).or_default().push(grade.student()));
    }
    let mut faults = Vec::from_iter(by_fault);
    faults.sort_by_key(|(_, students)| Reverse(students.len()));
    if !faults.is_empty() {
        page.heading("Common faults");
        let rows = faults.iter().map(|(fault, students)| {
            vec![(*fault).into(), students.len().to_string(), students.join(", ")]
        });
        page.table(Table::new(&["fault", "students", "who"], 3, rows));
    }

    page.heading("Speed");
    let mut timed: Vec<(&Grade, f64, f64)> = grades
        .iter()
        .filter_map(|grade| grade.times.map(|[own, reference]| (grade, own, own / reference)))
        .collect();
    timed.sort_by(|a, b| a.2.total_cmp(&b.2));
    if timed.is_empty() {
        page.paragraph("Nothing was timed. That takes a GPU, a speed scale in the assignment, and a submission that passes.");
    } else {
        let rows = (1..).zip(timed).map(|(place, (grade, seconds, ratio))| {
            vec![
                format!("{place}. {}", grade.student()),
                format!("{:.3} ms", seconds * 1e3),
                format!("{ratio:.2}"),
            ]
        });
        page.table(Table::new(&["student", "time", "times the reference's"], 3, rows));
    }
    page
}
