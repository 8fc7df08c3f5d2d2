//! Reading a time as Moodle or the instructor writes it.

use crate::machine::files::local_time;
use jiff::civil::{Date, DateTime};

/// Spellings in which the day cannot be taken for the month, without their commas.
const DATES: [&str; 7] =
    ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y"];
const TIMES: [&str; 4] = ["%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S %p"];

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

#[cfg(test)]
mod tests {
    use super::*;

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
