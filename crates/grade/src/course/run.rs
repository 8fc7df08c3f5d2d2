//! One run of `compare grade`, from its arguments to what it prints.

use super::class::{Class, called};
use super::folder::Folder;
use super::intake::Arrivals;
use super::pages::feedback::{self, Command};
use super::record::{HandIn, System};
use super::student::Student;
use super::term::{Lists, Term};
use super::words::listed;
use super::work::{Judge, Work};
use crate::cases::Input;
use crate::judge::{Grader, Options, Scope, Stakes};
use crate::machine::GradeDevice;
use crate::spec::{Assignment, Secret};
use crate::{Error, Result};
use gpusort_core::Info;
use gpusort_page::Table;
use std::path::PathBuf;

/// What to grade, and how. `docs/grading.md` and `docs/class.md` explain each.
#[derive(Debug, Clone, Default)]
pub struct Order {
    /// A `.cu` file, a folder or a zip.
    pub path: PathBuf,
    /// A preset or a file. With none, each submission gets the preset of its entry point.
    pub assignment: Option<PathBuf>,
    /// The folder of the record.
    pub out: PathBuf,
    /// All of `path` is one hand-in.
    pub is_one_student: bool,
    /// It is one student's, who is not the user, and who can hand in again.
    pub is_autograder: bool,
    /// If any, only these are graded, and afresh.
    pub students: Vec<String>,
    /// Everyone in the record is graded afresh.
    pub regrade: bool,
    /// How late the new hand-ins of `path` are.
    pub days_late: Option<u32>,
    /// The roster and the gradebook.
    pub lists: Lists,
    /// Runs this test alone, and writes nothing.
    pub test: Option<String>,
    /// Runs these keys alone, and writes nothing.
    pub keys: Option<String>,
    /// The device and the confinement.
    pub options: Options,
}

/// What a run tells the user while it goes on.
pub trait Progress: Sync {
    /// A line.
    fn note(&self, text: &str);
    /// So many distinct submissions are about to be graded.
    fn start(&self, count: usize);
    /// One of them has its grade.
    fn advance(&self);
}

/// Gives one student's feedback, or else the class's scores. `sorts` are those that the child [serves](crate::serve).
pub fn grade(order: &Order, sorts: &[Info], progress: &dyn Progress) -> Result<String> {
    grade_with(order, progress, &|assignment, stakes, warnings| {
        assignment.check_reference(sorts)?;
        let grader = Grader::new(assignment, order.options, stakes, warnings)?;
        progress.note(&format!("Grading on {}", grader.device_name()));
        Ok(Box::new(grader))
    })
}

/// Gives a judge for an assignment, and adds its warnings.
pub type Appoint<'a> = &'a dyn Fn(&Assignment, Stakes, &mut Vec<String>) -> Result<Box<dyn Judge>>;

pub fn grade_with(order: &Order, progress: &dyn Progress, appoint: Appoint) -> Result<String> {
    let only = order.test.clone().map(Scope::Test).or(order.keys.clone().map(Scope::Keys));
    let assignment = order.assignment.as_deref().map(Assignment::open).transpose()?;
    std::fs::metadata(&order.path).map_err(|error| Error::file("grade", &order.path, error))?;
    let folder = only.is_none().then(|| Folder::claim(&order.out)).transpose()?;
    let secret = order.secret(assignment.as_ref(), folder.is_some())?;
    let seed = secret.as_ref().map_or(crate::fresh_seed() as u32, |it| it.seed);
    let assignment = assignment.map(|it| it.with_secret(seed));
    let assignment_of = |it: &HandIn| {
        assignment
            .clone()
            .unwrap_or_else(|| Assignment::preset_for(it.files.values()).with_secret(seed))
    };

    let mut term = folder
        .map_or(Ok(Term::default()), |it| Term::open(it, assignment.as_ref(), &order.lists))?;
    let mut warnings = std::mem::take(&mut term.record.warnings);
    let first_new = term.record.next_number();
    let arrived = order.take_in(&mut term, assignment.as_ref(), &mut warnings)?;
    let is_arrived = |it: &&HandIn| arrived.contains(&it.number);
    let own = Vec::from_iter(term.record.hand_ins.iter().filter(is_arrived).map(assignment_of));
    own.iter().try_for_each(|it| order.check(it))?;
    let first = own.into_iter().next().or(assignment.clone()).unwrap_or(Assignment::preset("u32"));

    let solution = first
        .path()
        .zip(first.file.solution.as_ref())
        .map(|(path, name)| path.with_file_name(name));
    let private =
        [&order.path, &order.out].map(Clone::clone).into_iter().chain(first.path().map(Into::into));
    let private = private.chain(secret.map(|it| it.path)).chain(solution).collect();
    let is_class = term.record.header.is_class;
    let judge = appoint(
        &first,
        if is_class || order.is_autograder { Stakes::Others(private) } else { Stakes::Own },
        &mut warnings,
    );
    let warn = |warning: &String| progress.note(&format!("warning: {warning}"));
    warnings.iter().for_each(warn);
    let judge = judge?;
    term.save(&arrived, first_new)?.iter().for_each(warn);

    let mut work =
        Work { judge: &*judge, only, can_resubmit: order.is_autograder, jobs: Vec::new() };
    let (class, mut kept) = (term.class()?, 0);
    for student in class.all() {
        let is_touched = student.hand_ins.iter().any(is_arrived);
        // The user's own file is graded again, as its author expects, but a GPU's grade outlasts the interpreter's.
        let is_own =
            !is_class && (judge.is_on_gpu() || !student.grading().is_some_and(|it| it.is_on_gpu));
        let afresh = (order.regrade && is_class)
            || (is_touched && (order.regrade || is_own || !order.students.is_empty()));
        let by_hand = student.hand_ins.iter().copied().filter(|it| it.is_by_hand && is_arrived(it));
        let others =
            by_hand.filter(|it| student.counted.is_some_and(|counted| counted.number != it.number));
        for hand_in in student
            .counted
            .filter(|it| afresh || is_touched || it.grading.is_none())
            .into_iter()
            .chain(others)
        {
            kept += usize::from(!work.add(hand_in, assignment_of(hand_in), afresh) && is_touched);
        }
    }
    progress.start(work.jobs.len());
    let moves = work.run(&mut term.record, &|| progress.advance())?;
    if kept > 0 {
        progress.note(&format!(
            "Unchanged submissions keep their grades: {kept} of {}. --regrade grades them afresh.",
            arrived.len().max(kept)
        ));
    }
    term.write(assignment.as_ref(), &warnings)?.iter().for_each(warn);
    let class = term.class()?;
    report_changes(&class, &arrived, &moves, is_class, progress);
    Ok(order.printed(&class, &arrived, &first.name))
}

/// Says whose marks have moved, and which hand-ins of this run do not count.
fn report_changes(
    class: &Class,
    arrived: &[u32],
    moves: &[(u32, String)],
    is_class: bool,
    progress: &dyn Progress,
) {
    for student in class.all().filter(|_| is_class) {
        let Some(counted) = student.counted else { continue };
        if let Some((_, how)) = moves.iter().find(|it| it.0 == counted.number) {
            let adjusted = student.score_in_words().filter(|_| student.score() != student.earned());
            let adjusted =
                adjusted.map(|it| format!(" With adjustments and lateness, that is {it}."));
            let name = &student.name;
            progress.note(&format!("Graded again: {name} {how}.{}", adjusted.unwrap_or_default()));
        }
        if let Some(own) = student
            .hand_ins
            .iter()
            .find(|it| arrived.contains(&it.number) && !arrived.contains(&counted.number))
        {
            progress.note(&format!(
                "{}: this is hand-in {}, which is kept and does not count. {}",
                student.name, own.number, student.why
            ));
        }
    }
}

impl Order {
    /// The seed for hidden tests that have none: that beside the assignment's file, or else the one in `out`.
    fn secret(&self, assignment: Option<&Assignment>, writes: bool) -> Result<Option<Secret>> {
        if assignment.is_some_and(|it| !it.needs_secret()) || self.keys.is_some() {
            return Ok(None);
        }
        match assignment.map(Secret::beside).transpose()?.flatten() {
            None if writes || Secret::is_in(&self.out) => Secret::in_folder(&self.out),
            found => Ok(found),
        }
    }

    /// Enters what `path` holds into the record, without saving it, and gives the numbers of its hand-ins.
    fn take_in(
        &self,
        term: &mut Term,
        assignment: Option<&Assignment>,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<u32>> {
        let refuse = |cause: String| Error::file("grade", &self.path, cause);
        let is_one = self.is_one_student || self.is_autograder;
        let mut arrivals =
            Arrivals::read(&self.path, &self.out, is_one, &term.roster, &term.record)
                .map_err(refuse)?;
        arrivals
            .left_out
            .retain(|name| assignment.is_none_or(|it| !it.code.support.contains_key(name)));
        if !arrivals.left_out.is_empty() {
            warnings.push(format!("these files are in no submission, so none can include them: {}. For one student's files, give their folder and --one-student; for the course's, list them under \"files\" in the assignment", arrivals.left_out.join(", ")));
        }
        let is_export = arrivals.hand_ins.iter().any(|it| it.author.system != System::None);
        term.record.header.is_class |=
            is_export || arrivals.hand_ins.len() > 1 || !term.roster.0.is_empty();
        let before = term.record.hand_ins.clone();
        let given = arrivals.enter(&mut term.record);
        let mut arrived = given.clone();
        let class = term.class()?;
        let (all, mut chosen) = (Vec::from_iter(class.all()), Vec::new());
        for name in &self.students {
            let found = Some(called(&all, name)).filter(|found| !found.is_empty());
            let found = found.ok_or_else(|| refuse(format!("it has no student {name:?}")))?;
            let numbers =
                Vec::from_iter(found.iter().flat_map(|&at| &all[at].hand_ins).map(|it| it.number));
            // One who is not in this export is graded from the record.
            let counted = found.iter().filter_map(|&at| all[at].counted).map(|it| it.number);
            chosen.extend(arrived.iter().copied().filter(|it| numbers.contains(it)).chain(counted));
        }
        if !self.students.is_empty() {
            let all = std::mem::take(&mut term.record.hand_ins).into_iter();
            let as_it_was = |own: HandIn| before.iter().find(|it| it.number == own.number).cloned();
            term.record.hand_ins = all
                .filter_map(|it| if chosen.contains(&it.number) { Some(it) } else { as_it_was(it) })
                .collect();
            arrived = Vec::from_iter(std::collections::BTreeSet::from_iter(chosen));
        }
        let is_given =
            |it: &&mut HandIn| given.contains(&it.number) && arrived.contains(&it.number);
        warnings.extend(self.make_late(term.record.hand_ins.iter_mut().filter(is_given).collect()));
        Ok(arrived)
    }

    /// Gives `--late` to the students who were named, or else to the hand-ins that the record got last. The warning
    /// names any others.
    fn make_late(&self, hand_ins: Vec<&mut HandIn>) -> Option<String> {
        let (days, last) = (self.days_late?, hand_ins.iter().map(|it| it.batch).max());
        let (late, earlier): (Vec<_>, Vec<_>) = hand_ins
            .into_iter()
            .partition(|it| Some(it.batch) == last || !self.students.is_empty());
        late.into_iter().for_each(|it| it.days_late = Some(days));
        let names = listed(earlier.iter().map(|it| &*it.author.name))?;
        Some(format!(
            "--late leaves out those whose files an earlier run had, unless --student names them: {names}"
        ))
    }

    /// Refuses a test or keys that the assignment cannot run.
    fn check(&self, assignment: &Assignment) -> Result<()> {
        if let Some(name) =
            self.test.as_ref().filter(|name| assignment.tests.iter().all(|it| it.name != **name))
        {
            let names =
                Vec::from_iter(assignment.tests.iter().map(|test| format!("{:?}", test.name)));
            return Err(Error::Invalid(format!(
                "there is no test {name:?}; choose from {}",
                names.join(", ")
            )));
        }
        self.keys.iter().try_for_each(|keys| {
            Input::parse(assignment, 0, keys).map(drop).map_err(Error::Invalid)
        })
    }

    /// The feedback on each hand-in, if there is one or nothing is written, and otherwise a table of the class.
    fn printed(&self, class: &Class, arrived: &[u32], title: &str) -> String {
        if arrived.len() > 1 && self.test.is_none() && self.keys.is_none() {
            let row = |it: &Student| {
                vec![
                    it.name.clone(),
                    it.status().to_string(),
                    it.score_in_words().unwrap_or_default(),
                    it.summary(),
                ]
            };
            return Table::new(
                &["student", "status", "score", "why"],
                4,
                class.students.iter().map(row),
            )
            .text()
                + "\n";
        }
        let feedback = class.all().filter_map(|student| {
            let own = student.hand_ins.iter().find(|it| arrived.contains(&it.number))?;
            let shown = match student.counted.filter(|it| it.number != own.number && own.is_by_hand)
            {
                Some(_) => &Student {
                    name: student.name.clone(),
                    counted: Some(own),
                    max_score: student.max_score,
                    ..Student::default()
                },
                None => student,
            };
            Some(feedback::page(title, shown, Some(&self.command(own, arrived.len()))).text())
        });
        Vec::from_iter(feedback).join("\n")
    }

    /// The command as the user gave it, for one of so many hand-ins.
    fn command(&self, hand_in: &HandIn, count: usize) -> Command {
        let path = |path: &PathBuf| {
            format!(
                "{}{}",
                if path.to_string_lossy().starts_with('-') { "./" } else { "" },
                path.display()
            )
        };
        let mut words = vec![crate::command_name().into(), "grade".into(), path(&self.path)];
        words.extend(self.assignment.iter().flat_map(|it| ["--assignment".into(), path(it)]));
        words.extend((self.is_one_student || self.is_autograder).then(|| "--one-student".into()));
        let name =
            if hand_in.author.id.is_empty() { &hand_in.author.name } else { &hand_in.author.id };
        words.extend((count > 1 || !self.students.is_empty()).then(|| format!("--student={name}")));
        if self.options.device == GradeDevice::Emulator {
            words.extend(["--device", "emulator"].map(String::from));
        }
        words.extend(self.options.unconfined.then(|| "--unconfined".into()));
        Command { words, lead: "To repeat it:" }
    }
}
