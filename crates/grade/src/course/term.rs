//! One class's folder during a run: its record, with the roster, the gradebook and the adjustments that go with it.

use super::adjustments::{self, Adjustments};
use super::class::{Class, Rules};
use super::folder::Folder;
use super::gradebook::{self, Gradebook};
use super::grading::RELEASE;
use super::lateness;
use super::record::{KeptGradebook, Record};
use super::roster::Roster;
use super::sheet;
use super::words::listed;
use crate::spec::Assignment;
use crate::{Error, Result};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The instructor's lists. The record keeps each until another is given.
#[derive(Debug, Clone, Default)]
pub struct Lists {
    /// Who the class is.
    pub roster: Option<PathBuf>,
    /// Canvas's gradebook or Moodle's worksheet, to fill in. It is a roster too.
    pub gradebook: Option<PathBuf>,
    /// The assignment's name in Canvas.
    pub column: Option<String>,
    /// Whether a mark that someone else put into the gradebook may be replaced.
    pub replaces_marks: bool,
}

/// The default one has no folder, and keeps nothing.
#[derive(Default)]
pub struct Term {
    pub folder: Option<Folder>,
    pub record: Record,
    pub roster: Roster,
    gradebook: Option<Gradebook>,
    adjustments: Adjustments,
    max_score: f64,
}

impl Term {
    pub fn open(folder: Folder, assignment: Option<&Assignment>, lists: &Lists) -> Result<Self> {
        let mut record = Record::open(&folder.path, assignment)?;
        let header = &mut record.header;
        let refuse = |action: &'static str, path: &Path| {
            let path = path.to_owned();
            move |cause: String| Error::file(action, &path, cause)
        };
        if let Some(path) = &lists.roster {
            let text = sheet::read_text(path).and_then(|text| Roster::parse(&text).map(|_| text));
            header.roster = Some(text.map_err(refuse("use the roster", path))?);
        }
        if let Some(path) = &lists.gradebook {
            let read = KeptGradebook::read(
                path,
                lists.column.as_deref(),
                lists.replaces_marks,
                header.gradebook.take(),
            );
            header.gradebook = Some(read.map_err(refuse("fill in", path))?);
        }
        let of_record = refuse("read the record in", &folder.path);
        let gradebook = header
            .gradebook
            .as_ref()
            .map(|it| Gradebook::parse(&it.text, None))
            .transpose()
            .map_err(&of_record)?;
        let mut roster = gradebook.as_ref().map(Gradebook::roster).unwrap_or_default();
        roster.add(
            header
                .roster
                .as_deref()
                .map(Roster::parse)
                .transpose()
                .map_err(&of_record)?
                .unwrap_or_default()
                .0,
        );
        let adjustments = Adjustments::open(&folder.path.join(&header.adjustments))?;
        let max_score =
            assignment.into_iter().flat_map(|it| &it.tests).map(|test| test.weight).sum();
        Ok(Self { folder: Some(folder), record, roster, gradebook, adjustments, max_score })
    }

    pub fn class(&self) -> Result<Class<'_>> {
        let rules = Rules {
            roster: &self.roster,
            adjustments: &self.adjustments,
            max_score: self.max_score,
        };
        Class::of(&self.record.hand_ins, &rules).map_err(|refusal| self.adjustments.refuse(refusal))
    }

    /// Notes on the hand-ins what may be gone by a later run: the worksheet's rows, and any score that was set before they
    /// came. Those numbered from `first_new` on have just come. Gives the numbers of those that gain a row.
    fn annotate(&mut self, arrived: &[u32], first_new: u32) -> Result<Vec<u32>> {
        let (mut rows, mut scores) = (BTreeMap::new(), BTreeMap::new());
        for student in self.class()?.all() {
            let new = student.hand_ins.iter().filter(|it| it.number >= first_new);
            scores.extend(new.map(|it| (it.number, student.given_score)));
            let row = student.people.first().and_then(|&person| self.roster.0[person].row);
            let Some(said) = self.gradebook.as_ref().zip(row).map(|(book, row)| book.said(row))
            else {
                continue;
            };
            rows.extend(lateness::keeper(&said, student, arrived).map(|it| (it.number, said)));
        }
        for hand_in in &mut self.record.hand_ins {
            hand_in.said.extend(rows.get(&hand_in.number).cloned());
            hand_in.earlier_score = scores.remove(&hand_in.number).unwrap_or(hand_in.earlier_score);
        }
        Ok(rows.into_keys().collect())
    }

    /// Makes what this run was given last, before anything is graded. `arrived` are the numbers of its hand-ins.
    pub fn save(&mut self, arrived: &[u32], first_new: u32) -> Result<Option<String>> {
        let changed = [arrived, &self.annotate(arrived, first_new)?].concat();
        let Some(folder) = &self.folder else { return Ok(None) };
        let warning = folder.withdraw_gradebook(self.gradebook.is_some())?;
        self.record.save_header()?;
        self.record
            .hand_ins
            .iter()
            .filter(|it| changed.contains(&it.number))
            .try_for_each(|it| self.record.save(it))?;
        if !folder.path.join(&self.record.header.adjustments).exists() {
            folder.write(&self.record.header.adjustments, adjustments::TEMPLATE)?;
        }
        Ok(warning)
    }

    /// Writes every page and export, and gives what the instructor should know of them. `warnings` are those of the run.
    pub fn write(
        &mut self,
        assignment: Option<&Assignment>,
        warnings: &[String],
    ) -> Result<Vec<String>> {
        let Some(folder) = &self.folder else { return Ok(Vec::new()) };
        let (class, mut kept) = (self.class()?, self.record.header.gradebook.clone());
        let graded = || class.students.iter().filter_map(|it| Some((&*it.name, it.grading()?)));
        let older = listed(graded().filter(|(_, it)| it.release != RELEASE).map(|it| it.0));
        let is_outdated = |digest: u64| assignment.is_some_and(|it| it.digest() != digest);
        let outdated = listed(
            graded()
                .filter(|(_, it)| it.release == RELEASE && is_outdated(it.assignment))
                .map(|it| it.0),
        );
        let again = "--regrade grades them afresh, and lists the marks that move";
        let mut own = Vec::from_iter(older.map(|names| {
            format!("an older release of the grader gave the grades of {names}; {again}")
        }));
        own.extend(outdated.map(|names| {
            format!("the assignment has changed since the grades of {names}; {again}")
        }));
        let filled = self
            .gradebook
            .as_ref()
            .zip(kept.as_mut())
            .map(|(book, kept)| book.fill(&class.students, &self.roster, kept));
        let (filled, of_gradebook) = filled.unzip();
        own.extend(of_gradebook.unwrap_or_default());

        let title = assignment.map_or("Sorting", |it| &it.name);
        let skeleton = assignment.and_then(|it| it.skeleton.as_deref());
        let set_aside = folder.write_class(title, &class, skeleton, &[warnings, &own].concat())?;
        let questions = class
            .all()
            .flat_map(|it| it.questions.iter().map(|question| format!("{}: {question}", it.name)));
        let over = listed(
            class
                .students
                .iter()
                .filter(|it| it.score().is_some_and(|score| score > it.max_score))
                .map(|it| &*it.name),
        );
        own.extend(
            over.map(|names| format!("these adjusted scores are above the full marks: {names}")),
        );
        own.extend(set_aside.into_iter().chain(questions));
        self.record.header.gradebook = kept;
        self.record.save_header()?;
        filled.map(|text| folder.write(gradebook::FILE, text)).transpose()?;
        Ok(own)
    }
}
