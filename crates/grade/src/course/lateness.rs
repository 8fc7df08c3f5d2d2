//! How late a hand-in is. A day that has begun counts.

use super::names::words;
use super::record::{HandIn, System};
use crate::machine::files::local_time;
use jiff::civil::{Date, DateTime};

const DAY: i64 = 86_400;
/// Spellings in which the day cannot be taken for the month, without their commas.
const DATES: [&str; 7] =
    ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y"];
const TIMES: [&str; 4] = ["%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S %p"];

/// What Moodle's worksheet says of a student's last hand-in.
#[derive(Default)]
pub struct Said<'a> {
    /// Such as "Submitted for grading - 2 days 3 hours late".
    pub status: &'a str,
    /// Such as "Tuesday, 1 December 2026, 11:59 PM".
    pub time: &'a str,
}

impl Said<'_> {
    /// Whether it gives a time that cannot be compared with a due date. Moodle writes `-` for no time.
    pub fn has_unreadable_time(&self) -> bool {
        !["", "-"].contains(&self.time) && parse_time(self.time).is_none()
    }
}

/// One of [`DATES`], which may follow a weekday and be followed by one of [`TIMES`].
fn parse_spelled(text: &str) -> Option<DateTime> {
    let weekday = text.split_once(", ").filter(|it| it.0.chars().all(char::is_alphabetic));
    let text = weekday.map_or(text, |it| it.1).replace(',', "");
    let read = |date: &str| {
        let with_time = |time: &str| DateTime::strptime(format!("{date} {time}"), &text).ok();
        let whole_day = Date::strptime(date, &text).ok().map(|it| it.at(23, 59, 59, 0));
        whole_day.or(TIMES.into_iter().find_map(with_time))
    };
    // A year of two digits has no century.
    DATES.into_iter().filter_map(read).find(|it| it.year() >= 1000)
}

/// In seconds since 1970. A time with no zone is this computer's, and a date alone means its end.
pub fn parse_time(text: &str) -> Option<i64> {
    let local = parse_spelled(text).or(text.parse().ok()).map(|it| {
        local_time(
            it.year().into(),
            [it.month(), it.day(), it.hour(), it.minute(), it.second()].map(Into::into),
        )
    });
    text.parse::<jiff::Timestamp>().ok().map(|it| it.as_second()).or(local)
}

/// The days, and what says so, as the end of a sentence.
pub fn days(hand_in: &HandIn, due: Option<i64>, said: &Said) -> (u32, &'static str) {
    // A due date is given to the minute, and all of that minute is in time.
    let after_due = |time: Option<i64>| {
        Some(((time? - (due? / 60 * 60 + 59)).max(0) + DAY - 1) / DAY).map(|days| days as u32)
    };
    let found = match hand_in.author.system {
        _ if hand_in.days_late.is_some() => hand_in.days_late.zip(Some("")),
        System::Canvas => Some((hand_in.is_marked_late.into(), ", since Canvas marks it as late")),
        System::Moodle => after_due(parse_time(said.time))
            .or(of_status(said.status))
            .zip(Some(", by Moodle's worksheet")),
        System::None => after_due(hand_in.modified).zip(Some(", by the date of its files")),
    };
    found.unwrap_or_default()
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
        let mut hand_in = HandIn::default();
        hand_in.author.system = System::Moodle;
        let late =
            |due: &str, status, time| days(&hand_in, parse_time(due), &Said { status, time }).0;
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
        }
        assert_eq!(
            [parse_time("1970-01-02T01:00:00+01:00"), parse_time("1/12/2026")],
            [Some(DAY), None]
        );
    }

    #[test]
    fn a_time_reads_alike_in_each_spelling_that_leaves_no_doubt() {
        let expected = parse_time("2026-12-01T23:59:00").unwrap();
        for text in [
            "2026/12/01 23:59",
            "01.12.2026 23:59",
            "1 Dec 2026 23:59",
            "Dec 1, 2026 11:59 PM",
            "Tuesday, December 1, 2026, 11:59 PM",
        ] {
            assert_eq!(parse_time(text), Some(expected), "{text}");
        }
        for text in ["01/12/2026 23:59", "1/12/26", "01.12.26 23:59"] {
            assert_eq!(parse_time(text), None, "{text}");
        }
    }
}
