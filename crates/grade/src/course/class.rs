//! Working out the class from the record, the roster and the adjustments. It changes none of them.

use super::adjustments::{Adjustment, Adjustments};
use super::lateness;
use super::names::{Names, Spelling, best_fits, squeezed};
use super::order::{in_order, rival};
use super::record::{Author, Grading, HandIn, System};
use super::roster::Roster;
use super::student::Student;
use super::words::{counted, rounded};
use crate::spec::refusal::{Checked, refusal, require};
use std::collections::BTreeMap;

/// Each list is in order of name.
pub struct Class<'r> {
    pub students: Vec<Student<'r>>,
    /// Hand-ins of which it is not known whose they are. Each has a question.
    pub unmatched: Vec<Student<'r>>,
    /// How many the adjustments drop.
    pub dropped: usize,
}

/// All but the record that a class is worked out from.
pub struct Rules<'a> {
    pub roster: &'a Roster,
    pub adjustments: &'a Adjustments,
    /// The full marks of one who has no grade, unless the others' show otherwise.
    pub max_score: f64,
}

/// A student while the class is being put together.
struct Entry<'r> {
    student: Student<'r>,
    is_matched: bool,
}

fn unnamed<'r>(author: &Author) -> Student<'r> {
    let exact = Vec::from_iter(Some(author.id.clone()).filter(|id| !id.is_empty()));
    Student {
        name: author.name.clone(),
        id: author.id.clone(),
        names: Names { full: vec![Spelling::of(&author.name)], exact },
        ..Student::default()
    }
}

impl<'r> Student<'r> {
    fn absorb(&mut self, other: Self) {
        self.names.add(&other.names);
        self.people.extend(other.people);
        self.hand_ins.extend(other.hand_ins);
    }
}

impl<'r> Class<'r> {
    pub fn of(hand_ins: &'r [HandIn], rules: &Rules) -> Checked<Self> {
        let mut entries = gather(hand_ins, rules);
        let adjustments = || rules.adjustments.students.iter().enumerate();
        let within = |index: usize| {
            move |it: crate::spec::refusal::Refusal| it.within(&format!("student.{index}"))
        };
        tell_apart(&mut entries);
        for (index, own) in adjustments() {
            merge(&mut entries, own).map_err(within(index))?;
        }
        let mut applying = vec![Vec::new(); entries.len()];
        for (index, own) in adjustments() {
            applying[adjusted(&entries, own).map_err(within(index))?].push((index, own));
        }

        let mut maxima = Vec::from_iter(
            hand_ins.iter().filter_map(|it| it.grading.as_ref()).map(Grading::max_score),
        );
        maxima.sort_by(f64::total_cmp);
        let usual_max = maxima.get(maxima.len() / 2).copied().unwrap_or(rules.max_score);
        let mut class = Self { students: Vec::new(), unmatched: Vec::new(), dropped: 0 };
        for (Entry { mut student, is_matched }, own) in entries.into_iter().zip(applying) {
            if own.iter().any(|(_, it)| it.drop) {
                class.dropped += 1;
                continue;
            }
            let chosen = own.iter().rev().find_map(|(index, it)| Some((*index, it.hand_in?)));
            student.choose(chosen.map(|it| it.1)).map_err(within(chosen.map_or(0, |it| it.0)))?;
            student.max_score = student.grading().map_or(usual_max, Grading::max_score);
            student.review(&Vec::from_iter(own.iter().map(|it| it.1)), rules.adjustments);
            if is_matched { &mut class.students } else { &mut class.unmatched }.push(student);
        }
        Ok(class)
    }

    pub fn all(&self) -> impl Iterator<Item = &Student<'r>> {
        self.students.iter().chain(&self.unmatched)
    }
}

/// The people of the roster and the authors with an id are students. Each other name joins the one whom it fits.
fn gather<'r>(hand_ins: &'r [HandIn], Rules { roster, adjustments, .. }: &Rules) -> Vec<Entry<'r>> {
    let mut by_author: BTreeMap<(bool, &str, &str), Student> = BTreeMap::new();
    for hand_in @ HandIn { author, .. } in hand_ins {
        let is_plain = author.id.is_empty() && author.system == System::None;
        let key = (is_plain, &*author.id, if author.id.is_empty() { &*author.name } else { "" });
        by_author.entry(key).or_insert_with(|| unnamed(author)).hand_ins.push(hand_in);
    }
    let of_person = |(at, it): (usize, &super::roster::Person)| Entry {
        student: Student {
            name: it.name.clone(),
            id: it.id.clone(),
            names: it.names.clone(),
            people: vec![at],
            ..Student::default()
        },
        is_matched: true,
    };
    let mut entries = Vec::from_iter(roster.0.iter().enumerate().map(of_person));
    let how = |name: &str| {
        format!(
            "In {}, add a [[student]] with name = {name:?}, and either same_as = the student's id, or drop = true.",
            adjustments.file_name()
        )
    };

    for ((is_plain, ..), mut own) in by_author {
        let last = own.hand_ins[own.hand_ins.len() - 1];
        let holding = |people: Vec<usize>| {
            Vec::from_iter(
                (0..entries.len())
                    .filter(|&at| entries[at].student.people.iter().any(|it| people.contains(it))),
            )
        };
        let members = holding(roster.group(&last.author));
        let mut found = if is_plain {
            let nobody = Names::default();
            let is_known = |it: &Entry| {
                it.is_matched && (!it.student.id.is_empty() || !it.student.people.is_empty())
            };
            best_fits(
                entries.iter().map(|it| if is_known(it) { &it.student.names } else { &nobody }),
                &own.name,
            )
        } else {
            holding(roster.find(&Author {
                system: own.hand_ins.iter().map(|it| it.author.system).max().unwrap_or_default(),
                ..last.author.clone()
            }))
        };
        // A namesake who turns up later changes nothing.
        let was_known = |&at: &usize| {
            entries[at].student.hand_ins.iter().any(|it| it.number < own.hand_ins[0].number)
        };
        if let ([only], true) =
            (&Vec::from_iter(found.iter().copied().filter(was_known))[..], roster.0.is_empty())
        {
            found = vec![*only];
        }
        // Two accounts of a course system are two students, though a plain roster has one name for both.
        let is_taken = |&at: &usize| !is_plain && !entries[at].student.hand_ins.is_empty();
        match found[..] {
            _ if !members.is_empty() => {
                members.iter().rev().for_each(|&at| own.absorb(entries.remove(at).student));
                entries.push(Entry { student: own, is_matched: true });
            }
            [at] if !is_taken(&at) => {
                let student = &mut entries[at].student;
                if student.hand_ins.is_empty() {
                    student.name = own.name.clone();
                    student.id = if is_plain { student.id.clone() } else { own.id.clone() };
                }
                student.absorb(own);
            }
            [] if roster.0.is_empty() && !own.hand_ins.iter().all(|it| it.is_stray) => {
                entries.push(Entry { student: own, is_matched: true })
            }
            _ if !is_plain => {
                let is_anonymous = own.id.starts_with("anon_");
                own.questions.extend(
                    (!roster.0.is_empty() && !is_anonymous)
                        .then(|| format!("Cannot be found in the roster. {}", how(&own.id))),
                );
                entries.push(Entry { student: own, is_matched: true });
            }
            _ => {
                let named = found.iter().map(|&at| {
                    format!("{} ({})", entries[at].student.name, entries[at].student.id)
                });
                let doubt = if found.is_empty() {
                    "matches nobody in the class".into()
                } else {
                    format!("may be from {}", Vec::from_iter(named).join(" or "))
                };
                own.questions.push(format!(
                    "The hand-in {doubt}, so it counts for nobody. {}",
                    how(&own.name)
                ));
                entries.push(Entry { student: own, is_matched: false });
            }
        }
    }
    entries
}

/// Sorts them, and adds their ids to the names of namesakes.
fn tell_apart(entries: &mut [Entry]) {
    entries.sort_by(|a, b| (&a.student.name, &a.student.id).cmp(&(&b.student.name, &b.student.id)));
    for namesakes in
        entries.chunk_by_mut(|a, b| a.student.name == b.student.name).filter(|it| it.len() > 1)
    {
        for Entry { student, .. } in namesakes.iter_mut().filter(|it| !it.student.id.is_empty()) {
            student.name = format!("{} ({})", student.name, student.id);
        }
    }
}

/// The place of the one student of this name. `key` is the adjustment's, for a refusal.
fn find(entries: &[Entry], name: Option<&str>, key: &str) -> Checked<usize> {
    match called(&Vec::from_iter(entries.iter().map(|it| &it.student)), name.unwrap_or_default())[..]
    {
        [only] => Ok(only),
        [] => Err(refusal(
            key,
            format!(
                "the class has no student {:?}; use a name or an id from grades.csv, where a group counts as one. Give --roster or --gradebook for those who handed in nothing",
                name.unwrap_or_default()
            ),
        )),
        _ => Err(refusal(
            key,
            format!("several students are called {:?}; give the id", name.unwrap_or_default()),
        )),
    }
}

/// The place of the student whom an adjustment is for. One for a member of a group would reach the others too.
fn adjusted(entries: &[Entry], own: &Adjustment) -> Checked<usize> {
    let at = find(entries, own.name.as_deref(), "name")?;
    let (student, name) = (&entries[at].student, own.name.as_deref().unwrap_or_default());
    let is_whole =
        squeezed(name) == squeezed(&student.name) || name == student.id || own.same_as.is_some();
    let cause = format!(
        "{name} is in the group {0:?}, whose members share one mark and one feedback; write name = {0:?}, or change this member's mark in Moodle",
        student.name
    );
    require(is_whole || student.people.len() < 2, "name", cause).map(|()| at)
}

/// The places of those whom the instructor may mean by this name. One as `grades.csv` has it comes first, and then one
/// that a hand-in came under.
pub fn called(students: &[&Student], name: &str) -> Vec<usize> {
    let all_who = |test: &dyn Fn(&Student) -> bool| {
        Vec::from_iter((0..students.len()).filter(|&at| test(students[at])))
    };
    let shown = all_who(&|it| it.name == name.trim());
    let signed = all_who(&|it| {
        it.hand_ins.iter().any(|it| it.author.id.is_empty() && it.author.name == name.trim())
    });
    let only = [shown, signed].into_iter().find(|found| found.len() == 1);
    only.unwrap_or_else(|| best_fits(students.iter().map(|it| &it.names), name))
}

/// Gives the hand-ins of the adjustment's name to the student whom it is the `same_as`.
fn merge(entries: &mut Vec<Entry>, own: &Adjustment) -> Checked {
    let Some(target) = own.same_as.as_deref() else { return Ok(()) };
    let (from, to) =
        (find(entries, own.name.as_deref(), "name")?, find(entries, Some(target), "same_as")?);
    if from == to {
        return Ok(());
    }
    let source = &mut entries[from].student;
    // If the name is only that of a file which was matched to the wrong student, that student keeps the rest.
    let is_named =
        |it: &&HandIn| it.author.id.is_empty() && Some(&it.author.name) == own.name.as_ref();
    let is_whole = source.id.is_empty() || !source.hand_ins.iter().any(is_named);
    let hand_ins = source.hand_ins.extract_if(.., |it| is_whole || is_named(it)).collect();
    let names =
        Names { full: Vec::from_iter(own.name.as_deref().map(Spelling::of)), exact: Vec::new() };
    let is_left = !source.people.is_empty() || !source.hand_ins.is_empty();
    let names = if is_left { names } else { source.names.clone() };
    entries[to].student.absorb(Student { hand_ins, names, ..Student::default() });
    entries[to].student.questions.clear();
    if !is_left {
        entries.remove(from);
    }
    Ok(())
}

impl Student<'_> {
    /// Decides which hand-in counts: the `chosen` one, or else the newest.
    fn choose(&mut self, chosen: Option<u32>) -> Checked {
        self.hand_ins = in_order(std::mem::take(&mut self.hand_ins));
        let numbers =
            Vec::from_iter(self.hand_ins.iter().map(|it| it.number.to_string())).join(", ");
        let find = |number| {
            self.hand_ins
                .iter()
                .find(|it| it.number == number)
                .ok_or(refusal("hand_in", format!("the hand-ins of {} are: {numbers}", self.name)))
        };
        self.counted = chosen.map(find).transpose()?.or(self.hand_ins.last()).copied();
        let Some(HandIn { number, .. }) = self.counted.filter(|_| self.hand_ins.len() > 1) else {
            return Ok(());
        };
        let rival = rival(&self.hand_ins).filter(|_| chosen.is_none());
        let why = match (chosen, rival) {
            (Some(_), _) => "the instructor chose it",
            (None, Some(_)) => "it was the last to be added",
            (None, None) => "it is the newest",
        };
        self.why =
            format!("Of {} hand-ins, number {number} counts, since {why}.", self.hand_ins.len());
        self.questions.extend(rival.map(|other| format!("{} Nothing shows that it is newer than number {other}. To settle it, give this student hand_in = {number} or hand_in = {other} in the adjustments.", self.why)));
        Ok(())
    }

    fn review(&mut self, own: &[&Adjustment], adjustments: &Adjustments) {
        let mut late = lateness::days(self, adjustments.due).unwrap_or_default();
        let mut free_days = adjustments.free_late_days;
        for own in own {
            let reason = own.reason.as_deref().unwrap_or_default().trim().trim_end_matches('.');
            self.given_score = own.score.or(self.given_score);
            self.change += own.add.unwrap_or(0.0);
            self.is_excused |= own.excused;
            late = own.days_late.map_or(late, |days| (days, ""));
            free_days = own.free_late_days.unwrap_or(free_days);
            self.sentences
                .extend(own.score.map(|score| format!("The score is set to {score}: {reason}.")));
            self.sentences.extend(own.add.map(|marks| format!("{marks:+} marks: {reason}.")));
            self.sentences.extend(own.comment.clone());
        }
        if own.iter().all(|it| it.days_late.is_none()) {
            self.questions.extend(lateness::doubt(self, adjustments, free_days));
        }
        let unchosen = self.counted.filter(|_| own.iter().all(|it| it.hand_in.is_none()));
        if let Some(HandIn { number, earlier_score: Some(score), .. }) =
            unchosen.filter(|it| it.earlier_score == self.given_score)
        {
            self.questions.push(format!("You gave score = {score} before hand-in {number} came, and it still replaces the tests' total. Remove it from the adjustments, or add hand_in = {number} to keep it."));
        }
        self.days_late = late.0;
        if self.days_late > 0 {
            let share =
                adjustments.late_penalty * f64::from(self.days_late.saturating_sub(free_days));
            let cost = rounded(
                share.min(adjustments.late_penalty_cap.unwrap_or(100.0)) / 100.0 * self.max_score,
            );
            self.change -= cost;
            let effect =
                if cost > 0.0 { format!(" That costs {cost} marks.") } else { String::new() };
            self.sentences.push(format!(
                "It counts as {} late{}.{effect}",
                counted(self.days_late as usize, "day"),
                late.1
            ));
        }
    }
}
