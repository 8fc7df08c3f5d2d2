//! How late a hand-in is. A day that has begun counts.
//!
//! Moodle's worksheet and its zip are downloaded apart, so either may be the older. The record therefore keeps every row,
//! with the hand-in that was there when it was first seen, and the newest hand-in goes by the newest row.

use super::adjustments::Adjustments;
use super::names::words;
use super::record::{HandIn, Said, System};
use super::student::Student;
use super::times::parse_time;

const DAY: i64 = 86_400;
/// In Moodle's status, a time follows this.
const EXTENSION: &str = "extension granted until:";

impl Said {
    /// Whether both are of one submission. An extension changes a row's status, and not its time.
    fn is_like(&self, other: &Self) -> bool {
        let time = parse_time(&self.time);
        self == other || time.is_some() && time == parse_time(&other.time)
    }
}

fn from_moodle<'a>(student: &Student<'a>) -> Vec<&'a HandIn> {
    student.hand_ins.iter().copied().filter(|it| it.author.system == System::Moodle).collect()
}

/// The hand-in that is to keep this row of the student's, unless it has it already or the row is of no submission.
pub fn keeper<'a>(said: &Said, student: &Student<'a>, arrived: &[u32]) -> Option<&'a HandIn> {
    let own = from_moodle(student);
    let known = own.iter().find(|it| it.said.iter().any(|other| other.is_like(said)));
    let current = own.iter().find(|it| arrived.contains(&it.number)).or(own.last());
    known.or(current).copied().filter(|it| said.time != "-" && !it.said.contains(said))
}

/// The rows that time this hand-in of the student's, which are all of one submission.
fn rows<'a>(hand_in: &'a HandIn, student: &Student<'a>) -> Vec<&'a Said> {
    let own = from_moodle(student);
    let all = || own.iter().flat_map(|it| &it.said);
    let chosen = if own.last().is_some_and(|last| last.number == hand_in.number) {
        all().max_by_key(|it| parse_time(&it.time))
    } else {
        hand_in.said.iter().min_by_key(|it| parse_time(&it.time))
    };
    all().filter(|it| chosen.is_some_and(|chosen| chosen.is_like(it))).collect()
}

/// The days from `due` to `time`. A due date is given to the minute, and all of that minute is in time.
fn days_after(due: i64, time: i64) -> u32 {
    (((time - (due / 60 * 60 + 59)).max(0) + DAY - 1) / DAY) as u32
}

/// None if a time in the row cannot be read.
fn days_after_due(said: &Said, due: i64) -> Option<u32> {
    let extended = match said.status.to_lowercase().split_once(EXTENSION) {
        Some((_, time)) => parse_time(time.trim())?,
        None => due,
    };
    Some(days_after(due.max(extended), parse_time(&said.time)?))
}

/// The days of the hand-in that counts, and what says so, as the end of a sentence. Where rows differ, the fewest hold.
pub fn days(student: &Student, due: Option<i64>) -> Option<(u32, &'static str)> {
    let hand_in = student.counted?;
    let rows = rows(hand_in, student);
    match hand_in.author.system {
        _ if hand_in.days_late.is_some() => hand_in.days_late.zip(Some("")),
        System::Canvas => Some((hand_in.is_marked_late.into(), ", since Canvas marks it as late")),
        System::Moodle => (rows.iter().filter_map(|it| days_after_due(it, due?)).min())
            .or(rows.iter().map(|it| of_status(&it.status).unwrap_or(0)).min())
            .zip(Some(", by Moodle's worksheet")),
        System::None => (due.zip(hand_in.modified))
            .map(|(due, time)| (days_after(due, time), ", by the date of its files")),
    }
}

/// Why [`days`] may be wrong, and what the instructor can do about that.
pub fn doubt(student: &Student, rules: &Adjustments, free_days: u32) -> Option<String> {
    let hand_in = student.counted.filter(|it| it.days_late.is_none())?;
    let (rows, has_penalty) = (rows(hand_in, student), rules.late_penalty > 0.0);
    let is_unread = |due| rows.iter().all(|it| days_after_due(it, due).is_none());
    let start = match (hand_in.author.system, rows.last()) {
        (System::Canvas, _) if hand_in.is_marked_late && free_days > 0 && has_penalty => {
            "Canvas does not say whether this is later than the free days allow, so it has cost nothing. Give".into()
        }
        (System::Moodle, None) if has_penalty => {
            "No worksheet says when this hand-in came, so it counts as on time. Give --gradebook a worksheet that does, or give".into()
        }
        (System::Moodle, Some(Said { status, time })) if rules.due.is_some_and(is_unread) => {
            let text = if parse_time(time).is_none() { time } else { status };
            format!("The worksheet's time {text:?} cannot be read for certain, so `due` is not applied. Give the worksheet as Moodle exports it in English, or give")
        }
        (System::Moodle, Some(row)) if has_penalty && !hand_in.said.contains(row) => format!(
            "The worksheet's time {:?} was first seen with other files, so it may be out of date. Give --gradebook a new worksheet, or if that has the same time, give",
            row.time
        ),
        _ => return None,
    };
    Some(start + " this student days_late in the adjustments.")
}

fn of_status(status: &str) -> Option<u32> {
    let status = words(&status.replace(',', " "));
    let before = &status[..status.iter().position(|word| word == "late")?];
    let amounts = before
        .windows(2)
        .filter_map(|pair| Some((pair[0].parse::<u32>().ok()?, pair[1].starts_with("day"))));
    let (days, rest): (Vec<_>, Vec<_>) = amounts.partition(|amount| amount.1);
    Some((days.first().map_or(0, |days| days.0) + u32::from(!rest.is_empty())).max(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn moodles_words_and_times_give_days() {
        let late = |due: &str, status: &str, time: &str| {
            let said = vec![Said { status: status.into(), time: time.into() }];
            let mut hand_in = HandIn { said, ..HandIn::default() };
            hand_in.author.system = System::Moodle;
            let student =
                Student { hand_ins: vec![&hand_in], counted: Some(&hand_in), ..Student::default() };
            days(&student, parse_time(due)).unwrap().0
        };
        let statuses = [
            "Submitted - 2 days 3 hours late",
            "Submitted - 5 mins late",
            "Submitted - 1 day early",
        ];
        assert_eq!(statuses.map(|status| late("", status, "-")), [3, 1, 0]);
        for due in ["2026-12-01 23:59", "2026-12-01T23:59:00", "2026-12-01"] {
            let times = [
                "Tuesday, 1 December 2026, 11:59 PM",
                "Wednesday, 2 December 2026, 12:00 AM",
                "Thursday, 3 December 2026, 00:01",
            ];
            assert_eq!(times.map(|time| late(due, statuses[0], time)), [0, 1, 2], "{due}");
            let extended =
                "Submitted - Extension granted until: Wednesday, 2 December 2026, 11:59 PM";
            assert_eq!(times.map(|time| late(due, extended, time)), [0, 0, 1], "{due}");
        }
        assert_eq!(
            [parse_time("1970-01-02T01:00:00+01:00"), parse_time("1/12/2026")],
            [Some(DAY), None]
        );
    }
}
