//! How late a hand-in is. A day that has begun counts. Where exports differ, as after an extension, the least lateness
//! holds, so their order does not matter.

use super::adjustments::Adjustments;
use super::names::words;
use super::record::{HandIn, Said, System};
use super::times::parse_time;

const DAY: i64 = 86_400;
/// In Moodle's status, a time follows this.
const EXTENSION: &str = "extension granted until:";

/// The hand-in that a row of a worksheet is about, if any. `own` are the student's from Moodle, the oldest first.
///
/// The worksheet may be older or newer than the files. So a row is not about a new hand-in if another already has its time,
/// nor about one that is known to have come earlier.
pub fn described<'a>(said: &Said, own: &[&'a HandIn], arrived: &[u32]) -> Option<&'a HandIn> {
    let time = parse_time(&said.time);
    let is_same =
        |it: &Said| it.time == said.time || time.is_some() && parse_time(&it.time) == time;
    let is_earlier = |it: &Said| parse_time(&it.time).is_some_and(|own| Some(own) < time);
    let current = own.iter().find(|it| arrived.contains(&it.number)).or(own.last());
    let known = own.iter().find(|it| it.said.iter().any(is_same));
    known.or(current.filter(|it| said.time != "-" && !it.said.iter().any(is_earlier))).copied()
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

/// The days, and what says so, as the end of a sentence.
pub fn days(hand_in: &HandIn, due: Option<i64>) -> (u32, &'static str) {
    let rows = || hand_in.said.iter();
    let found = match hand_in.author.system {
        _ if hand_in.days_late.is_some() => hand_in.days_late.zip(Some("")),
        System::Canvas => Some((hand_in.is_marked_late.into(), ", since Canvas marks it as late")),
        System::Moodle => (rows().filter_map(|it| days_after_due(it, due?)).min())
            .or(rows().map(|it| of_status(&it.status).unwrap_or(0)).min())
            .zip(Some(", by Moodle's worksheet")),
        System::None => (due.zip(hand_in.modified))
            .map(|(due, time)| (days_after(due, time), ", by the date of its files")),
    };
    found.unwrap_or_default()
}

/// Why [`days`] may be wrong, and what the instructor can do about that.
pub fn doubt(hand_in: &HandIn, rules: &Adjustments, free_days: u32) -> Option<String> {
    let is_unread = |due| hand_in.said.iter().all(|it| days_after_due(it, due).is_none());
    let has_penalty = rules.late_penalty > 0.0;
    match (hand_in.author.system, hand_in.said.last()) {
        _ if hand_in.days_late.is_some() => None,
        (System::Canvas, _) if hand_in.is_marked_late && free_days > 0 && has_penalty => Some(
            "Canvas does not say whether this is later than the free days allow, so it has cost nothing. Give".into(),
        ),
        (System::Moodle, None) if has_penalty => Some(
            "No worksheet says when this hand-in came, so it counts as on time. Give --gradebook a new worksheet, or give".into(),
        ),
        (System::Moodle, Some(Said { status, time })) if rules.due.is_some_and(is_unread) => {
            let text = if parse_time(time).is_none() { time } else { status };
            Some(format!("The worksheet's time {text:?} cannot be read for certain, so `due` is not applied. Give the worksheet as Moodle exports it in English, or give"))
        }
        _ => None,
    }
    .map(|start| start + " this student days_late in the adjustments.")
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
            days(&hand_in, parse_time(due)).0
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
