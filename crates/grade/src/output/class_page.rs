//! What the instructor reads.

use super::similarity;
use crate::term::Entry;
use crate::{Grade, Status};
use gpusort_page::{Block, Page, Table};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

/// `links` lead to each student's feedback.
pub fn page(entries: &[Entry], links: &[String], warnings: &[String]) -> Page<'static> {
    let grades = Vec::from_iter(entries.iter().map(|entry| &entry.grade));
    let name = grades.iter().map(|grade| &*grade.assignment).find(|name| !name.is_empty());
    let mut page = Page::new(format!("{}: the class", name.unwrap_or_default()));
    let devices = BTreeSet::from_iter(
        grades.iter().map(|grade| &*grade.device).filter(|name| !name.is_empty()),
    );
    let count = |status| grades.iter().filter(|grade| grade.status() == status).count();
    let [passed, failed, ungraded] = [Status::Passed, Status::Failed, Status::Ungraded].map(count);
    page.paragraph(format!(
        "Graded on {}: {passed} passed, {failed} failed, {ungraded} ungraded.",
        Vec::from_iter(devices).join(" and ")
    ));
    warnings.iter().for_each(|warning| page.paragraph(format!("Warning: {warning}.")));
    add_scores(&mut page, entries, links);
    add_tests(&mut page, &grades);
    add_faults(&mut page, &grades);
    add_evidence(&mut page, &grades);
    add_speeds(&mut page, &grades);
    page
}

fn add_scores(page: &mut Page, entries: &[Entry], links: &[String]) {
    page.heading("Scores");
    let row = |Entry { grade, history, .. }: &Entry| {
        let earlier =
            (!history.is_empty()).then(|| format!("Earlier: {}.", history.join(", then ")));
        let why = Some(grade.summary()).filter(|why| !why.is_empty()).map(|why| why + ".");
        let notes =
            Vec::from_iter(why.into_iter().chain(grade.review.sentences.clone()).chain(earlier));
        vec![
            grade.student().into(),
            grade.status().to_string(),
            grade.score_in_words().unwrap_or("-".into()),
            notes.join(" "),
        ]
    };
    page.table(Table {
        links: links.into(),
        ..Table::new(&["student", "status", "score", "why"], 4, entries.iter().map(row))
    });
}

fn add_tests(page: &mut Page, grades: &[&Grade]) {
    let mut columns: Vec<(&str, f64)> = Vec::new();
    for mark in grades.iter().flat_map(|grade| grade.marks()) {
        columns.extend(Some((&*mark.name, mark.weight)).filter(|column| !columns.contains(column)));
    }
    let row = |grade: &&Grade| {
        let cell = |column: &(&str, f64)| {
            grade
                .marks()
                .find(|mark| (&*mark.name, mark.weight) == *column)
                .map(|mark| mark.shown())
        };
        [grade.student().into()]
            .into_iter()
            .chain(columns.iter().map(|column| cell(column).unwrap_or_default()))
            .collect()
    };
    let header = ["student".into()]
        .into_iter()
        .chain(columns.iter().map(|(name, weight)| format!("{name} ({weight})")));
    page.heading("Marks for each test");
    page.table(Table { header: header.collect(), ..Table::new(&[], 1, grades.iter().map(row)) });
    if grades.iter().any(|grade| grade.marks().any(|mark| mark.is_provisional)) {
        page.paragraph("A star marks what is provisional, because the test's larger sizes have not run. The same command on a GPU settles it.");
    }
}

fn add_evidence(page: &mut Page, grades: &[&Grade]) {
    let all = || {
        grades.iter().flat_map(|grade| {
            grade.evidence.iter().map(move |(function, own)| (grade.student(), function, own))
        })
    };
    let objections = all().filter_map(|(student, function, own)| {
        Some(format!("{student}: {function} {}.", own.objection.as_ref()?))
    });
    let alike = similarity::alike(grades.iter().copied()).into_iter().map(|group| {
        let names = Vec::from_iter(group.iter().map(|grade| grade.student()));
        format!("{} have the same compiled kernels, apart from names and the skeleton's ({} of them). Short kernels can agree by chance.", names.join(", "), group[0].kernels.len())
    });
    let remarks = Vec::from_iter(objections.chain(alike));
    if !remarks.is_empty() {
        page.heading("Worth a look");
        page.blocks.push(Block::List(remarks));
    }
    let rows =
        Vec::from_iter(all().map(|(student, function, own)| {
            vec![student.into(), function.clone(), own.to_string()]
        }));
    if !rows.is_empty() {
        page.heading("What ran");
        page.table(Table::new(&["student", "function", "on the emulator"], 3, rows));
    }
}

fn add_faults(page: &mut Page, grades: &[&Grade]) {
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
}

fn add_speeds(page: &mut Page, grades: &[&Grade]) {
    page.heading("Speed");
    let mut timed: Vec<(&Grade, f64, f64)> = grades
        .iter()
        .filter_map(|&grade| grade.times.map(|[own, reference]| (grade, own, own / reference)))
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
}
