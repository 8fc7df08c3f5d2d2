//! Taking over a `grades.csv` that has no record beside it, as the first release wrote it.

use super::{Basis, Entry};
use crate::class::Student;
use crate::grade::{Imported, Mark};
use crate::output::TABLE;
use crate::{Error, Grade, Result, Submission};
use gpusort_files::escape::spreadsheet_text;
use serde::Deserialize;
use std::path::Path;

#[derive(Deserialize)]
struct Row {
    student: String,
    status: String,
    score: Option<f64>,
    max_score: f64,
    speed_score: String,
    time_ms: String,
    reason: String,
    id: String,
    feedback: String,
    format_version: u32,
}

/// Empty if there is no such file.
pub fn read(out: &Path) -> Result<Vec<Entry>> {
    let path = out.join(TABLE);
    let Ok(bytes) = std::fs::read(&path) else { return Ok(Vec::new()) };
    let rows =
        csv::Reader::from_reader(&bytes[..]).into_deserialize().collect::<csv::Result<Vec<Row>>>();
    let rows =
        rows.ok().filter(|rows| !rows.is_empty() && rows.iter().all(|row| row.format_version == 1));
    Ok(rows.ok_or_else(|| Error::would_be_lost(&path))?.into_iter().map(entry).collect())
}

fn entry(row: Row) -> Entry {
    let unescaped = |text: String| {
        text.strip_prefix('\'')
            .filter(|rest| spreadsheet_text(rest) == text)
            .map_or(text.clone(), Into::into)
    };
    let Row { speed_score, time_ms, feedback, .. } = row;
    let (student, reason) =
        (Student { id: row.id, ..Student::named(&unescaped(row.student)) }, unescaped(row.reason));
    let grade = Grade {
        student: student.clone(),
        ungraded: row.score.is_none().then(|| reason.clone()),
        tests: vec![Mark {
            score: row.score,
            note: "taken from an earlier grades.csv".into(),
            ..Mark::new("earlier grade", row.max_score)
        }],
        imported: Some(Imported {
            has_failed: row.status == "failed",
            speed_score,
            time_ms,
            reason,
            feedback,
        }),
        ..Grade::default()
    };
    Entry::new(Basis::default(), Submission { student, ..Submission::default() }, grade, None)
}
