//! Reading version 1 of the record, which had one file for each student and held only the last hand-in.

use super::schema::{Author, Grading, HandIn, Mark, Note};
use crate::course::words::sentence;
use gpusort_page::Table;
use serde::Deserialize;
use std::collections::BTreeMap;

#[derive(Deserialize)]
pub struct Entry {
    basis: Basis,
    submission: Submission,
    pub grade: Grade,
    history: Vec<String>,
}

#[derive(Deserialize)]
struct Basis {
    /// It starts with the release, in quotes.
    machine: String,
    is_on_gpu: bool,
}

#[derive(Deserialize)]
struct Submission {
    files: BTreeMap<String, String>,
    unread: Vec<String>,
    own_names: Vec<String>,
    exported_names: Vec<String>,
    days_late: u32,
}

#[derive(Deserialize)]
pub struct Grade {
    student: Author,
    pub assignment: String,
    device: String,
    command: Vec<String>,
    refusal: Option<Fault>,
    ungraded: Option<String>,
    tests: Vec<OldMark>,
    speed: Option<OldMark>,
    times: Option<[f64; 2]>,
    diagnosis: Option<Diagnosis>,
    faulty_source: String,
    remarks: Vec<Remark>,
    wastes: Vec<Remark>,
    evidence: Vec<(String, Evidence)>,
    kernels: Vec<u64>,
    reports: Vec<(String, String)>,
    imported: Option<Imported>,
}

#[derive(Deserialize)]
struct Fault {
    kind: String,
    detail: String,
    printed: String,
}

#[derive(Deserialize)]
struct OldMark {
    name: String,
    weight: f64,
    score: Option<f64>,
    is_provisional: bool,
    fault: Option<Fault>,
    note: String,
}

#[derive(Deserialize)]
struct Diagnosis {
    fault: Fault,
    len: usize,
    arguments: String,
    rows: Vec<Vec<String>>,
    repeat: [String; 2],
    patterns: Vec<String>,
}

#[derive(Deserialize)]
struct Remark {
    text: String,
    source: String,
}

#[derive(Deserialize)]
struct Evidence {
    len: usize,
    kernels: Vec<String>,
    launches: u64,
    threads: u64,
    work: Option<f64>,
    parallelism: Option<f64>,
    growth: Option<f64>,
    reads_depend_on_keys: Option<bool>,
    objection: Option<Fault>,
}

#[derive(Deserialize)]
struct Imported {
    has_failed: bool,
    speed_score: String,
    time_ms: String,
    reason: String,
    feedback: String,
}

impl Fault {
    fn name(&self) -> &str {
        match &*self.kind {
            "DidNotCompile" => "did not compile",
            "Banned" => "uses a banned library",
            "Crashed" => "crashed",
            "TimedOut" => "timed out",
            "OverLimit" => "exceeded a limit",
            "OutOfOrder" => "out of order",
            "KeysLost" => "keys lost or duplicated",
            "ValuesLost" => "values parted from their keys",
            "Unstable" => "unstable",
            "OutOfBounds" => "wrote out of bounds",
            "ChangedInput" => "changed a const input",
            "Varies" => "differs between runs",
            "NoEntry" => "has no entry point",
            "WrongNumbers" => "wrong counts or sums",
            "OnTheCpu" => "does not run on the GPU",
            "Serial" => "does not run in parallel",
            other => other,
        }
    }

    fn text(&self) -> String {
        format!("{}: {}", self.name(), self.detail).trim_end_matches([':', ' ']).into()
    }
}

impl Grade {
    fn mark(&self, old: &OldMark) -> Mark {
        let fault = self.refusal.as_ref().filter(|_| old.note == "not run").or(old.fault.as_ref());
        Mark {
            fault: fault.map(|fault| fault.name().into()),
            printed: fault.map(|fault| fault.printed.clone()).unwrap_or_default(),
            ..Mark::described(
                &old.name,
                old.weight,
                old.score,
                old.is_provisional,
                fault.map(Fault::text),
                &old.note,
            )
        }
    }

    fn failure(&self) -> Vec<Note> {
        let Some(Diagnosis { fault, len, arguments, rows, patterns, .. }) = &self.diagnosis else {
            return Vec::new();
        };
        let heading = format!("A failing input, with n = {len}, {arguments}");
        let table = rows.split_first().map(|(header, rows)| Table {
            header: header.clone(),
            ..Table::new(&[], 1, rows.to_vec())
        });
        let mut notes = vec![
            Note::Heading(heading.trim_end_matches([',', ' ']).into()),
            Note::Text(sentence(fault.text())),
        ];
        notes.extend(
            [self.faulty_source.clone(), table.map(|it| it.text()).unwrap_or_default()]
                .map(Note::Code),
        );
        notes.extend(
            patterns.iter().map(|it| Note::Text(format!("In the runs that were tried, it {it}."))),
        );
        notes.push(Note::Code(fault.printed.clone()));
        notes
    }

    fn advice(&self) -> Vec<Note> {
        let mut notes = Vec::new();
        for (heading, remarks) in [
            ("What the emulator noticed", &self.remarks),
            ("Where it could be faster", &self.wastes),
        ] {
            notes.extend(remarks.first().map(|_| Note::Heading(heading.into())));
            notes.extend(
                remarks
                    .iter()
                    .flat_map(|it| [Note::Text(sentence(&it.text)), Note::Code(it.source.clone())]),
            );
        }
        let report = |(tool, text): &(String, String)| {
            [Note::Heading(format!("From {tool}")), Note::Code(text.clone())]
        };
        notes.into_iter().chain(self.reports.iter().flat_map(report)).collect()
    }
}

impl Evidence {
    fn text(&self, function: &str) -> String {
        let Self { len, launches, threads, .. } = self;
        let figures = [
            self.work.map(|work| format!(", {work:.0} instructions a key")),
            self.parallelism.map(|threads| format!(", {threads:.0} threads at work at once")),
            self.growth.map(|power| format!(", work growing as n^{power:.2}")),
            self.reads_depend_on_keys.map(|does| {
                format!(
                    ", reads that {} on the keys",
                    if does { "depend" } else { "do not depend" }
                )
            }),
        ];
        let (kernels, figures) =
            (self.kernels.join(", "), String::from_iter(figures.into_iter().flatten()));
        format!(
            "{function}, on {len} keys: {launches} launches ({kernels}), {threads} threads{figures}."
        )
    }
}

impl Entry {
    /// Its grade is taken to be of the assignment that has this digest.
    pub fn hand_in(self, assignment: u64) -> HandIn {
        let Self { basis, submission, grade, history } = self;
        let marks = || grade.tests.iter().chain(&grade.speed);
        let mut faults = Vec::new();
        for fault in grade.refusal.iter().chain(marks().filter_map(|mark| mark.fault.as_ref())) {
            faults.extend(Some(fault.name()).filter(|name| !faults.contains(name)));
        }
        let is_only_slow =
            faults == ["timed out"] && grade.tests.iter().all(|mark| mark.fault.is_none());
        let objections = grade
            .evidence
            .iter()
            .filter_map(|(name, it)| Some(format!("{name} {}.", it.objection.as_ref()?.text())));
        let refusal = grade
            .refusal
            .iter()
            .flat_map(|it| [Note::Heading(sentence(it.text())), Note::Code(it.printed.clone())]);
        let mut grading = Grading {
            release: basis.machine.split('"').nth(1).unwrap_or("an earlier one").into(),
            assignment,
            assignment_argument: grade.command.last().cloned().unwrap_or_default(),
            device: grade.device.clone(),
            is_on_gpu: basis.is_on_gpu,
            is_sanitized: !grade.reports.is_empty(),
            ungraded: grade.ungraded.clone(),
            has_failed: !faults.is_empty() && !is_only_slow,
            is_refused: grade.refusal.is_some(),
            reason: faults.join("; "),
            cause: None,
            tests: grade.tests.iter().map(|mark| grade.mark(mark)).collect(),
            speed: grade.speed.as_ref().map(|mark| grade.mark(mark)),
            milliseconds: grade.times.map(|times| times[0] * 1e3),
            reference_milliseconds: grade.times.map(|times| times[1] * 1e3),
            causes: refusal.collect(),
            failure: grade.failure(),
            advice: grade.advice(),
            repeat: grade.diagnosis.as_ref().map(|it| it.repeat.clone()),
            evidence: grade.evidence.iter().map(|(function, it)| it.text(function)).collect(),
            concerns: objections.collect(),
            kernels: grade.kernels.iter().map(|&digest| (digest, 1)).collect(),
            page: None,
        };
        if let Some(Imported { has_failed, speed_score, time_ms, reason, feedback }) =
            grade.imported
        {
            // The one test of such a grade has the marks for speed too.
            if let (Ok(score), [whole]) = (speed_score.parse::<f64>(), &mut grading.tests[..]) {
                (whole.weight, whole.score) =
                    (whole.weight - score, whole.score.map(|all| all - score));
                grading.speed = Some(Mark {
                    name: "speed".into(),
                    weight: score,
                    score: Some(score),
                    ..whole.clone()
                });
            }
            grading = Grading {
                has_failed,
                reason,
                milliseconds: time_ms.parse().ok(),
                page: Some(feedback),
                ..grading
            };
        }

        let Submission { files, unread, own_names, exported_names, days_late } = submission;
        // A file that was graded alone took over the names from the student's last export.
        let stem = |name: &str| {
            name.rsplit('/')
                .next()
                .unwrap_or(name)
                .split(['.', '-'])
                .next()
                .unwrap_or_default()
                .to_owned()
        };
        let is_exported = |own: &String| {
            exported_names
                .iter()
                .any(|it| it.contains(&format!("_{}", stem(own))) || it.ends_with(own))
        };
        let Author { name, id, system } = grade.student;
        let file_id = |name: &String| {
            let name = format!("_{name}");
            name.split_once(&format!("_{id}_"))?.1.split('_').next()?.parse::<u64>().ok()
        };
        HandIn {
            file_id: exported_names.iter().filter_map(file_id).max(),
            author: Author {
                name: name.strip_suffix(&format!(" ({id})")).unwrap_or(&name).into(),
                id,
                system,
            },
            source: "an earlier release's record".into(),
            is_by_hand: !own_names.iter().all(is_exported),
            files,
            unread,
            own_names,
            exported_names,
            days_late: Some(days_late).filter(|&days| days > 0),
            grading: Some(grading),
            earlier: history,
            ..HandIn::default()
        }
    }
}
