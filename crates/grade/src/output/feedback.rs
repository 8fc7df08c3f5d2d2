//! What a student reads.

use crate::Grade;
use crate::diagnosis::Diagnosis;
use crate::grade::{Mark, Remark};
use gpusort_page::{Block, Page, Table};

/// The verdict in one sentence.
pub fn verdict(grade: &Grade) -> String {
    match (grade.score_in_words(), grade.summary()) {
        (None, reason) => format!("Not graded, which is not a zero: {reason}."),
        (Some(score), faults) => format!(
            "{score}, {}{}{faults}.",
            grade.status(),
            if faults.is_empty() { "" } else { ": " }
        ),
    }
}

pub fn page(grade: &Grade) -> Page<'static> {
    let mut page = Page::new(format!("{}: {}", grade.assignment, grade.student()));
    page.paragraph(verdict(grade));
    if !grade.review.sentences.is_empty() {
        page.heading("From your instructor");
        page.blocks.push(Block::List(grade.review.sentences.clone()));
    }
    if let Some(fault) = &grade.refusal {
        page.heading(sentence(fault));
        page.code(&fault.printed);
    } else if grade.tests.iter().any(|mark| mark.score.is_some()) {
        page.heading(format!("Tests, on {}", grade.device));
        let row = |mark: &Mark| {
            let marks =
                mark.score.map_or("-".into(), |_| format!("{} of {}", mark.shown(), mark.weight));
            vec![mark.name.clone(), marks, mark.result()]
        };
        page.table(Table::new(&["test", "marks", "result"], 3, grade.marks().map(row)));
    }
    if let Some(diagnosis) = &grade.diagnosis {
        add_diagnosis(&mut page, diagnosis, &grade.faulty_source, &grade.command);
    }
    if !grade.remarks.is_empty() {
        page.heading("What the emulator noticed");
        page.paragraph("These cost no marks in themselves, but each can give a wrong result on some GPU, on some day.");
        add_remarks(&mut page, &grade.remarks);
    }
    if !grade.wastes.is_empty() {
        page.heading("Where it could be faster");
        page.paragraph("These cost no marks. `compare inspect --submission FILE` counts more.");
        add_remarks(&mut page, &grade.wastes);
    }
    for (tool, report) in &grade.reports {
        page.heading(format!("From {tool}, which costs no marks"));
        page.code(report);
    }
    page
}

fn add_remarks(page: &mut Page, remarks: &[Remark]) {
    for remark in remarks {
        page.paragraph(sentence(&remark.text.trim_end_matches('.')) + ".");
        page.code(&remark.source);
    }
}

fn sentence(clause: &impl ToString) -> String {
    let text = clause.to_string();
    text[..1].to_uppercase() + &text[1..]
}

fn add_diagnosis(page: &mut Page, diagnosis: &Diagnosis, source: &str, command: &[String]) {
    page.heading(
        format!("A failing input, with n = {}, {}", diagnosis.len, diagnosis.arguments)
            .trim_end_matches([',', ' ']),
    );
    page.paragraph(sentence(&diagnosis.fault) + ".");
    page.code(source);
    if let [indices, rows @ ..] = &diagnosis.rows[..] {
        page.code(&Table { header: indices.clone(), ..Table::new(&[], 1, rows.to_vec()) }.text());
    }
    for pattern in &diagnosis.patterns {
        page.paragraph(format!("In the runs that were tried, it {pattern}."));
    }
    if !diagnosis.fault.printed.is_empty() {
        page.paragraph("The run printed:");
        page.code(&diagnosis.fault.printed);
    }
    page.paragraph("To repeat it:");
    let [option, value] = &diagnosis.repeat;
    let quoted = |word: &String| shlex::try_quote(word).unwrap_or_default().into_owned();
    page.code(&format!(
        "{} {option}={}",
        command.iter().map(quoted).collect::<Vec<_>>().join(" "),
        quoted(value)
    ));
}
