//! `class.html`: what needs the instructor first, then the class as a whole, and then a line for each student.

use super::spread;
use crate::course::class::Class;
use crate::course::grading::RELEASE;
use crate::course::record::Mark;
use crate::course::student::{Status, Student};
use crate::course::words::{counted, sentence};
use crate::judge::share_most;
use gpusort_page::{Block, Page, Table};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

const LEADERS: usize = 10;
const LONGEST_SUMMARY: usize = 90;

/// What a person must look at for this student, as sentences.
pub fn concerns(student: &Student) -> Vec<String> {
    let unscored = (student.status() == Status::Ungraded)
        .then(|| sentence(format!("ungraded: {}", student.summary())));
    let is_over = student.score().is_some_and(|score| score > student.max_score);
    let of_grading = student.grading().into_iter().flat_map(|it| it.concerns.clone());
    let all = student.questions.iter().cloned().chain(unscored).chain(of_grading);
    all.chain(is_over.then(|| "The adjusted score is above the full marks.".into())).collect()
}

/// A student, with the link to the instructor's page on them.
type Linked<'a> = (&'a Student<'a>, &'a String);

fn linked<'a>(
    header: &[&str],
    students: &[Linked<'a>],
    cells: impl Fn(&Student) -> Vec<String>,
) -> Block<'static> {
    let rows = students
        .iter()
        .map(|(student, _)| [vec![student.full_name().into()], cells(student)].concat());
    Block::Table(Table {
        links: students.iter().map(|it| it.1.clone()).collect(),
        ..Table::new(header, header.len(), rows)
    })
}

fn score_and_why(student: &Student) -> Vec<String> {
    let mut why = student.summary();
    if let Some((cut, _)) = why.char_indices().nth(LONGEST_SUMMARY) {
        why.replace_range(cut.., "…");
    }
    vec![student.score_in_words().unwrap_or("-".into()), why]
}

/// `links` are in the order of [`Class::all`].
pub fn html(title: &str, class: &Class, links: &[String], warnings: &[String]) -> String {
    let all: Vec<Linked> = class.all().zip(links).collect();
    let students = &all[..class.students.len()];
    let shares =
        Vec::from_iter(class.students.iter().filter_map(|it| Some(it.score()? / it.max_score)));
    let figure = spread::figure(&shares);

    let mut page = Page::new(format!("{title}: the class"));
    let devices =
        class.all().filter_map(Student::grading).map(|it| &*it.device).filter(|it| !it.is_empty());
    let devices = Vec::from_iter(BTreeSet::from_iter(devices)).join(" and ");
    let mut statuses = BTreeMap::new();
    class.students.iter().for_each(|it| *statuses.entry(it.status()).or_insert(0) += 1);
    let statuses =
        Vec::from_iter(statuses.iter().map(|(status, count)| format!("{count} {status}")))
            .join(", ");
    let graded_on =
        if devices.is_empty() { String::new() } else { format!(" Graded on {devices}.") };
    page.paragraph(format!("{}: {statuses}.{graded_on}", counted(students.len(), "student")));
    page.blocks.extend(
        (!warnings.is_empty()).then(|| Block::List(warnings.iter().map(sentence).collect())),
    );

    add_concerns(&mut page, &all);
    if !shares.is_empty() {
        let mut sorted = shares.clone();
        sorted.sort_by(f64::total_cmp);
        let (mean, median) = (
            sorted.iter().sum::<f64>() / sorted.len() as f64,
            (sorted[sorted.len() / 2] + sorted[(sorted.len() - 1) / 2]) / 2.0,
        );
        page.heading("The spread of marks");
        page.paragraph(format!(
            "Of the {} with a score, the median is {:.0}% and the mean {:.0}%.",
            sorted.len(),
            100.0 * median,
            100.0 * mean
        ));
        page.blocks.push(Block::Figure(&figure));
    }
    add_tests(&mut page, &class.students);
    add_causes(&mut page, students);
    add_alike(&mut page, students);
    add_speeds(&mut page, students);
    page.heading("Every student");
    page.blocks.push(linked(&["student", "status", "late", "score", "why"], students, |student| {
        let late = (student.days_late > 0).then(|| counted(student.days_late as usize, "day"));
        let is_old = student.grading().is_some_and(|it| it.release != RELEASE);
        let status =
            format!("{}{}", student.status(), if is_old { " (older release)" } else { "" });
        [vec![status, late.unwrap_or_default()], score_and_why(student)].concat()
    }));
    page.html()
}

fn add_concerns(page: &mut Page, all: &[Linked]) {
    let mut concerned = Vec::from_iter(all.iter().copied().filter(|it| !concerns(it.0).is_empty()));
    concerned.sort_by_key(|(student, _)| {
        (student.questions.is_empty(), student.score().is_some(), concerns(student))
    });
    let missing = Vec::from_iter(all.iter().copied().filter(|it| it.0.status() == Status::Missing));
    page.heading("Who needs you");
    if concerned.is_empty() && missing.is_empty() {
        page.paragraph("Nobody: every student has a score.");
    }
    // Those with the same trouble share a line.
    let (several, single): (Vec<_>, Vec<_>) =
        concerned.chunk_by(|a, b| concerns(a.0) == concerns(b.0)).partition(|it| it.len() > 3);
    let table = |students: &[Linked]| {
        linked(&["student", "why"], students, |it| vec![concerns(it).join(" ")])
    };
    page.blocks.extend((!single.is_empty()).then(|| table(&single.concat())));
    let of_group = |group: &[Linked], what: String| {
        Block::Folded(
            format!("{}: {what}", counted(group.len(), "student")),
            vec![linked(&["student"], group, |_| Vec::new())],
        )
    };
    page.blocks
        .extend(several.into_iter().map(|group| of_group(group, concerns(group[0].0).join(" "))));
    page.blocks.extend((!missing.is_empty()).then(|| {
        of_group(
            &missing,
            "Nothing was handed in. Give each a score in the adjustments, or excuse them.".into(),
        )
    }));
}

fn add_tests(page: &mut Page, students: &[Student]) {
    let mut tests: Vec<(&Mark, Vec<&Mark>)> = Vec::new();
    let graded = students
        .iter()
        .filter_map(Student::grading)
        .filter(|it| it.ungraded.is_none() && it.page.is_none());
    for mark in graded.flat_map(|it| &it.tests) {
        match tests
            .iter_mut()
            .find(|(first, _)| (&first.name, first.weight) == (&mark.name, mark.weight))
        {
            Some((_, all)) => all.push(mark),
            None => tests.push((mark, vec![mark])),
        }
    }
    let row = |(test, marks): &(&Mark, Vec<&Mark>)| {
        let passed = marks.iter().filter(|mark| mark.has_passed()).count();
        let provisional = marks.iter().filter(|mark| mark.is_provisional).count();
        let rate = 100.0 * passed as f64 / marks.len() as f64;
        vec![
            test.name.clone(),
            test.weight.to_string(),
            format!("{passed} of {}", marks.len()),
            format!("{rate:.0}%"),
            provisional.to_string(),
        ]
    };
    if !tests.is_empty() {
        page.heading("Each test");
        page.table(Table::new(
            &["test", "marks", "passed", "pass rate", "provisional"],
            1,
            tests.iter().map(row),
        ));
    }
    if tests.iter().flat_map(|it| &it.1).any(|mark| mark.is_provisional) {
        page.paragraph("A mark is provisional if the test's larger sizes have not run. The same command on a GPU settles it.");
    }
}

fn add_causes(page: &mut Page, students: &[Linked]) {
    let mut by_cause: BTreeMap<&str, Vec<Linked>> = BTreeMap::new();
    for &own in students.iter().filter(|it| it.0.status() == Status::Failed) {
        let cause = own.0.grading().map(|it| {
            it.cause.as_ref().map_or(it.reason.split("; ").next().unwrap_or_default(), |it| &it[0])
        });
        by_cause.entry(cause.unwrap_or_default()).or_default().push(own);
    }
    let mut causes = Vec::from_iter(by_cause);
    causes.sort_by_key(|(_, students)| Reverse(students.len()));
    page.blocks.extend(causes.first().map(|_| Block::Heading("Why they failed".into())));
    for (cause, students) in causes {
        let table = linked(&["student", "score", "why"], &students, score_and_why);
        page.blocks.push(Block::Folded(
            format!("{}: {cause}", counted(students.len(), "student")),
            vec![table],
        ));
    }
}

/// Each of a group shares most of their kernels with some other of it.
fn add_alike(page: &mut Page, students: &[Linked]) {
    let mut groups: Vec<Vec<Linked>> = Vec::new();
    for &own in students {
        let is_alike = |other: &Linked| {
            let both = own.0.grading().zip(other.0.grading());
            both.is_some_and(|(a, b)| {
                share_most(&a.kernels, &b.kernels) && share_most(&b.kernels, &a.kernels)
            })
        };
        let joined = Vec::from_iter(
            groups.extract_if(.., |group| group.iter().any(is_alike)).flatten().chain([own]),
        );
        groups.push(joined);
    }
    groups.retain(|group| group.len() > 1);
    groups.sort_by_key(Vec::len);
    if !groups.is_empty() {
        page.heading("Who shares kernels");
        page.paragraph("In each group, most of the compiled kernels are the same apart from their names, leaving out the skeleton's. Short kernels agree by chance, and the more so in a large group, so read the sources.");
    }
    for group in groups {
        let names = Vec::from_iter(group.iter().map(|it| it.0.full_name()));
        let table = linked(&["student", "score", "why"], &group, score_and_why);
        let summary = match names.len() {
            ..=4 => names.join("; "),
            count => format!("{} and {} others", names[0], count - 1),
        };
        page.blocks.push(Block::Folded(summary, vec![table]));
    }
}

fn add_speeds(page: &mut Page, students: &[Linked]) {
    let times = |student: &Student| {
        student
            .grading()
            .and_then(|it| Some([it.milliseconds?, it.milliseconds? / it.reference_milliseconds?]))
    };
    let mut timed = Vec::from_iter(students.iter().copied().filter(|it| times(it.0).is_some()));
    timed.sort_by(|a, b| {
        times(a.0)
            .map(|it| it[1])
            .partial_cmp(&times(b.0).map(|it| it[1]))
            .unwrap_or(std::cmp::Ordering::Equal)
    });
    let table = |students: &[Linked]| {
        linked(&["student", "time", "times the reference's"], students, |student| {
            times(student)
                .map(|[own, ratio]| vec![format!("{own:.3} ms"), format!("{ratio:.2}")])
                .unwrap_or_default()
        })
    };
    let (leaders, rest) = timed.split_at(timed.len().min(LEADERS));
    if !leaders.is_empty() {
        page.heading("Speed, the fastest first");
        page.blocks.push(table(leaders));
        page.blocks.extend(
            (!rest.is_empty())
                .then(|| Block::Folded(format!("The other {}", rest.len()), vec![table(rest)])),
        );
    }
}
