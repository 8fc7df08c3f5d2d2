//! The steps of a build, and what a failure of one means for the student.

use super::compile::{self, LIBRARY, compile};
use super::lacks::{self, Lack};
use super::sources::Sources;
use super::unused::without_unused;
use super::{banned, caller};
use crate::cases::{Fault, Kind};
use crate::machine::sandbox::Folder;
use crate::machine::stop::Stop;
use crate::machine::submission::Submission;
use crate::machine::tools::Machine;
use crate::spec::{Assignment, Part};
use std::collections::BTreeSet;
use std::path::PathBuf;

/// Each build after the first goes without something more.
const MOST_BUILDS: usize = 6;

/// A library, which lasts as long as this does.
pub struct Built {
    pub(crate) folder: Folder,
    /// The functions that it was built without, since it did not compile with them.
    pub left_out: BTreeSet<String>,
    /// For each part of the assignment, whether it can be called.
    parts: Vec<bool>,
}

impl Built {
    pub fn library(&self) -> PathBuf {
        self.folder.path().join(LIBRARY)
    }

    pub fn has(&self, part: usize) -> bool {
        self.parts[part]
    }
}

impl Machine {
    /// If it does not compile, it is built again without the functions that nothing calls, and without each header
    /// that this machine lacks. If it needs what the machine lacks, that is no fault of the student's.
    pub fn build(&self, assignment: &Assignment, submission: &Submission) -> Result<Built, Stop> {
        let (pruned, left_out) = without_unused(submission, assignment);
        let (mut own, mut missing_header) = (submission.clone(), None);
        for attempt in 1.. {
            let fault = match self.build_as_it_is(assignment, &own) {
                Ok(built) if attempt == 1 => return Ok(built),
                Ok(built) => return Ok(Built { left_out, ..built }),
                Err(Stop::Fault(fault))
                    if fault.kind == Kind::DidNotCompile && fault.detail.is_none() =>
                {
                    fault
                }
                Err(stop) => return Err(stop),
            };
            let lack = Lack::find(&fault.printed, &Sources::of(&own, assignment)?);
            let mut next = if attempt == 1 { pruned.clone() } else { own.clone() };
            if let Some(Lack::Header(header)) = &lack {
                lacks::remove_include(&mut next, header);
                missing_header = missing_header.or(lack.clone());
            }
            if std::mem::replace(&mut own, next) == own || attempt == MOST_BUILDS {
                let lack = missing_header.or(lack);
                return Err(lack.map_or(fault.into(), |lack| Stop::Unclear(lack.to_string())));
            }
        }
        unreachable!()
    }

    /// The same, through the disk cache unless it must be built `afresh`. It is for the user's own code and ours, so
    /// that no student's is left behind. A failure clears the entry.
    pub fn build_cached(
        &self,
        assignment: &Assignment,
        submission: &Submission,
        afresh: bool,
    ) -> Result<Built, Stop> {
        let what = format!("{} {:?} {submission:?}", assignment.digest(), assignment.limits);
        let entry = self.fingerprint().map(|mut it| it.add(what).entry("built"));
        if let Some(library) = entry.as_ref().filter(|_| !afresh).and_then(|entry| entry.read()) {
            let folder = compile::new_folder(self)?;
            std::fs::write(folder.path().join(LIBRARY), library)?;
            return Ok(Built {
                folder,
                left_out: BTreeSet::new(),
                parts: Sources::of(submission, assignment)?.parts(assignment),
            });
        }
        let built = self.build(assignment, submission);
        match (entry, built.as_ref().ok().and_then(|built| std::fs::read(built.library()).ok())) {
            (Some(entry), Some(library)) => _ = entry.write(&library),
            (Some(entry), None) => entry.remove(),
            (None, _) => {}
        }
        built
    }

    fn build_as_it_is(&self, assignment: &Assignment, own: &Submission) -> Result<Built, Stop> {
        let sources = Sources::of(own, assignment)?;
        let unread = own.unread.first();
        let unread = unread.map(|it| Stop::Unusable(format!("it does not compile without {it}")));
        if !sources.may_be_called {
            return Err(unread.unwrap_or(no_entry(assignment).into()));
        }
        banned::in_source(&sources, assignment)?;
        let folder = compile(self, assignment, &sources).map_err(|stop| match stop {
            Stop::Fault(fault) => unread.unwrap_or(explained(fault, assignment, &sources).into()),
            other => other,
        })?;
        let built = Built { folder, left_out: BTreeSet::new(), parts: sources.parts(assignment) };
        banned::in_library(&std::fs::read(built.library())?, &sources, assignment)?;
        for name in &assignment.code.banned {
            let Some(bare) = banned::without_usings(own, name) else { continue };
            let bare = without_unused(&bare, assignment).0;
            match compile(self, assignment, &Sources::of(&bare, assignment)?) {
                Err(Stop::Fault(fault)) => banned::in_messages(&fault.printed, &bare, name)?,
                other => drop(other?),
            }
        }
        Ok(built)
    }
}

fn signatures(assignment: &Assignment) -> String {
    Vec::from_iter(assignment.parts.iter().map(Part::signature)).join("; ")
}

fn no_entry(assignment: &Assignment) -> Fault {
    let wanted = match assignment.code.adapter {
        Some(_) => "the functions that the assignment names".into(),
        None => signatures(assignment),
    };
    Kind::NoEntry.because(format!("it must define {wanted}"))
}

/// If every error is in the grader's own call, the student's function is missing or has other parameters.
fn explained(fault: Fault, assignment: &Assignment, sources: &Sources) -> Fault {
    let mut errors = fault.printed.lines().filter(|line| {
        line.contains("error") && !line.contains("detected in") && !line.contains("collect2")
    });
    if fault.detail.is_some() || !errors.all(|line| line.contains(caller::PLACE)) {
        fault
    } else if !assignment.functions().iter().any(|function| sources.defines(function)) {
        no_entry(assignment)
    } else if fault.printed.contains(caller::PLACE) {
        Fault {
            detail: Some(format!("it must be callable as {}", signatures(assignment))),
            ..fault
        }
    } else {
        fault
    }
}
