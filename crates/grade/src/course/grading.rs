//! From the judge's grade to the record's, with the feedback in words.

use super::record::{self, Grading, Note};
use super::words::sentence;
use crate::cases::Kind;
use crate::judge::{Diagnosis, Grade, Mark, Remark};
use crate::spec::Assignment;
use gpusort_page::Table;

pub const RELEASE: &str = env!("CARGO_PKG_VERSION");

impl Grading {
    pub fn of(grade: &Grade, assignment: &Assignment, is_sanitized: bool) -> Self {
        let marks = || grade.tests.iter().chain(&grade.speed);
        let mut kinds = Vec::new();
        for fault in grade.refusal.iter().chain(marks().filter_map(|mark| mark.fault.as_ref())) {
            kinds.extend(Some(fault.kind.name()).filter(|name| !kinds.contains(name)));
        }
        // A timed run that is too slow costs only the marks for speed. One that is wrong is a failure.
        let is_wrong_when_timed =
            grade.speed.iter().flat_map(|it| &it.fault).any(|it| it.kind != Kind::TimedOut);
        let has_failed = grade.refusal.is_some()
            || is_wrong_when_timed
            || grade.tests.iter().any(|it| it.fault.is_some());
        let objections = grade
            .evidence
            .iter()
            .filter_map(|(name, it)| Some(format!("{name} {}.", it.objection.as_ref()?)));
        let first_cause =
            marks().find(|mark| mark.fault.is_some()).and_then(|mark| mark.cause.as_ref());
        Self {
            release: RELEASE.into(),
            assignment: assignment.digest(),
            assignment_argument: assignment.argument(),
            device: grade.device.clone(),
            is_on_gpu: grade.is_on_gpu,
            is_sanitized,
            ungraded: grade.ungraded.as_ref().map(ToString::to_string),
            has_failed,
            is_refused: grade.refusal.is_some(),
            reason: kinds.join("; "),
            cause: first_cause.map(|cause| [cause.name.into(), cause.line.to_string()]),
            tests: grade.tests.iter().map(|mark| stored(mark, grade)).collect(),
            speed: grade.speed.as_ref().map(|mark| stored(mark, &Grade::default())),
            milliseconds: grade.times.map(|times| times[0] * 1e3),
            reference_milliseconds: grade.times.map(|times| times[1] * 1e3),
            causes: causes(grade),
            failure: grade
                .diagnosis
                .iter()
                .flat_map(|it| failure(it, grade.printed.trim().is_empty()))
                .collect(),
            advice: advice(grade, has_failed),
            repeat: grade.diagnosis.as_ref().map(|it| it.repeat.clone()),
            evidence: grade
                .evidence
                .iter()
                .map(|(function, it)| format!("{function}: {it}"))
                .collect(),
            concerns: objections.chain(grade.concerns.clone()).collect(),
            kernels: grade.kernels.clone(),
            page: None,
        }
    }

    /// This grade from the interpreter, with what a GPU made of the tests at these places and of speed.
    pub fn settled(&self, places: &[usize], on_gpu: Self) -> Self {
        let mut tests = self.tests.clone();
        places.iter().for_each(|&at| tests[at] = on_gpu.tests[at].clone());
        let Self { evidence, concerns, kernels, advice, .. } = self.clone();
        let settled = Self {
            tests,
            evidence,
            concerns,
            kernels,
            advice: [advice, on_gpu.advice.clone()].concat(),
            ..on_gpu
        };
        if !self.has_failed {
            return settled;
        }
        let Self { reason, cause, causes, failure, repeat, .. } = self.clone();
        let further = settled.reason.split("; ").filter(|kind| !reason.contains(kind));
        let reason = Vec::from_iter([&*reason].into_iter().chain(further)).join("; ");
        Self { has_failed: true, reason, cause, causes, failure, repeat, ..settled }
    }
}

fn stored(mark: &Mark, grade: &Grade) -> record::Mark {
    let fault = grade.refusal.as_ref().or(mark.fault.as_ref());
    let cause = mark.cause.as_ref().filter(|_| fault.is_some_and(|it| it.place.is_none()));
    let cause =
        cause.map(|cause| format!("{} at {}; ", cause.name, cause.line)).unwrap_or_default();
    let text = fault.map(|fault| format!("{cause}{fault}"));
    let mut own = record::Mark::described(
        &mark.name,
        mark.weight,
        mark.score,
        mark.is_provisional,
        text,
        &mark.note,
    );
    if mark.follows_through {
        own.result += "; it passes with the model solution's steps in place of your wrong ones";
    }
    record::Mark {
        fault: fault.map(|it| it.kind.name().into()),
        printed: fault.map(|it| it.printed.clone()).unwrap_or_default(),
        ..own
    }
}

fn remark(remark: &Remark) -> [Note; 2] {
    [Note::Text(sentence(&remark.text)), Note::Code(remark.source.clone())]
}

fn causes(grade: &Grade) -> Vec<Note> {
    if let Some(fault) = &grade.refusal {
        return vec![
            Note::Heading(sentence(fault).trim_end_matches('.').into()),
            Note::Code(fault.printed.clone()),
        ];
    }
    let mut causes: Vec<&Remark> = Vec::new();
    for cause in grade.tests.iter().filter_map(|mark| mark.cause.as_ref()) {
        causes.extend(
            Some(cause).filter(|it| {
                !causes.iter().any(|own| (own.name, &own.line) == (it.name, &it.line))
            }),
        );
    }
    let heading = causes
        .first()
        .map(|_| Note::Heading(if causes.len() > 1 { "The causes" } else { "The cause" }.into()));
    heading.into_iter().chain(causes.into_iter().flat_map(remark)).collect()
}

fn failure(
    Diagnosis { fault, len, arguments, rows, hint, .. }: &Diagnosis,
    shows_printed: bool,
) -> Vec<Note> {
    let heading = format!("A failing input, with n = {len}, {arguments}");
    let mut notes = vec![
        Note::Heading(heading.trim_end_matches([',', ' ']).into()),
        Note::Text(sentence(fault)),
    ];
    if let ([indices, rows @ ..], 1..) = (&rows[..], len) {
        notes.push(Note::Code(
            Table { header: indices.clone(), ..Table::new(&[], 1, rows.to_vec()) }.text(),
        ));
    }
    notes.extend(
        hint.iter().map(|hint| Note::Text(format!("In the runs that were tried, it {hint}."))),
    );
    if shows_printed && !fault.printed.is_empty() {
        notes.extend([Note::Text("The run printed:".into()), Note::Code(fault.printed.clone())]);
    }
    notes
}

fn advice(grade: &Grade, has_failed: bool) -> Vec<Note> {
    let mut notes = Vec::new();
    let mut section = |heading: &str, text: &str, body: Vec<Note>| {
        let text = Some(text).filter(|it| !it.is_empty()).map(|it| Note::Text(it.into()));
        notes.extend(
            [Note::Heading(heading.into())]
                .into_iter()
                .chain(text)
                .filter(|_| !body.is_empty())
                .chain(body.clone()),
        );
    };
    let printed = Some(grade.printed.trim_end()).filter(|it| !it.is_empty());
    section("What it printed", "", Vec::from_iter(printed.map(|it| Note::Code(it.into()))));
    let left_out = Vec::from_iter(grade.left_out.iter().cloned()).join(", ");
    let left_out = (!left_out.is_empty()).then(|| Note::Text(format!(
        "It does not compile here as it is. So it was built without these functions, which the sort never calls: {left_out}."
    )));
    section("How it was built", "", Vec::from_iter(left_out));
    let effect = match has_failed {
        true => {
            "Each of these can give a wrong result, and may have had a part in a failure above."
        }
        false => "These gave no wrong result here, but each can on some GPU, on some day.",
    };
    section("What the emulator noticed", effect, grade.remarks.iter().flat_map(remark).collect());
    let more = format!("For more, run: {} inspect --submission FILE", crate::command_name());
    section("Where it could be faster", &more, grade.wastes.iter().flat_map(remark).collect());
    for (tool, report) in &grade.reports {
        section(&format!("From {tool}"), "", vec![Note::Code(report.clone())]);
    }
    notes
}
