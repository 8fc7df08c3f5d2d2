//! Numbers as people read them.

/// `value` with three significant digits, or all its whole digits if there are more.
pub fn significant(value: f64) -> String {
    let rounded: f64 = format!("{value:.2e}").parse().unwrap_or(value);
    let decimals =
        if rounded > 0.0 { (2.0 - rounded.log10().floor()).clamp(0.0, 9.0) } else { 0.0 };
    format!("{value:.*}", decimals as usize)
}

/// `value` in the largest of `units` that leaves it at least 1. Each is a thousand of the last.
fn scaled(mut value: f64, units: &[&str]) -> (String, String) {
    let mut unit = 0;
    while value >= 999.5 && unit + 1 < units.len() {
        (value, unit) = (value / 1000.0, unit + 1);
    }
    (significant(value), units[unit].into())
}

fn time_parts(ms: f64) -> (String, String) {
    scaled(ms * 1e9, &[" ps", " ns", " µs", " ms", " s"])
}

fn rate_parts(per_second: f64) -> (String, String) {
    scaled(per_second, &["", " k", " M", " G", " T"])
}

fn joined((number, unit): (String, String)) -> String {
    number + &unit
}

/// For an axis, where `1 ms` reads better than `1.00 ms`.
fn trimmed((number, unit): (String, String)) -> String {
    let short = if number.contains('.') {
        number.trim_end_matches('0').trim_end_matches('.')
    } else {
        &number
    };
    format!("{short}{unit}")
}

pub fn time(ms: f64) -> String {
    joined(time_parts(ms))
}

/// An estimate does not deserve a third digit.
fn rough(value: f64) -> f64 {
    format!("{value:.1e}").parse().unwrap_or(value)
}

pub fn rough_time(ms: f64) -> String {
    time_tick(rough(ms))
}

/// The `range` is in the time's unit.
pub fn rough_range(ms: f64, range: [f64; 2]) -> String {
    let scale = time_parts(rough(ms)).0.parse::<f64>().map_or(1.0, |shown| shown / rough(ms));
    let [low, high] = range.map(|end| rough(end * scale));
    format!("{} ({low} to {high})", rough_time(ms))
}

pub fn rate(per_second: f64) -> String {
    joined(rate_parts(per_second))
}

/// A whole number, in full if it is short.
pub fn count(number: f64) -> String {
    if number < 1e4 { format!("{number:.0}") } else { rate(number) }
}

pub fn ratio(times: f64) -> String {
    joined((significant(times), "x".into()))
}

/// The same for a figure.
pub fn times(times: f64) -> String {
    joined((significant(times), "×".into()))
}

pub fn time_tick(ms: f64) -> String {
    trimmed(time_parts(ms))
}

pub fn rate_tick(per_second: f64) -> String {
    trimmed(rate_parts(per_second))
}

pub fn ratio_tick(times: f64) -> String {
    trimmed((significant(times), "×".into()))
}

/// Such as `12.5%`.
pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// The UTC day of a Unix time, as `2024-02-29`.
pub fn date(unix_seconds: u64) -> String {
    const DAYS_IN_400_YEARS: u64 = 146_097;
    let days = unix_seconds / 86_400;
    let (mut year, mut day) = (1970 + days / DAYS_IN_400_YEARS * 400, days % DAYS_IN_400_YEARS);
    loop {
        let leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
        let months = [31, 28 + u64::from(leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
        for (month, len) in (1..).zip(months) {
            if day < len {
                return format!("{year}-{month:02}-{:02}", day + 1);
            }
            day -= len;
        }
        year += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_follow_the_magnitude() {
        assert_eq!(
            [0.000_5, 0.012_34, 0.999_9, 9.999, 1870.0].map(time),
            ["500 ns", "12.3 µs", "1.00 ms", "10.0 ms", "1.87 s"]
        );
        assert_eq!([0.001, 1.0, 200.0].map(time_tick), ["1 µs", "1 ms", "200 ms"]);
        assert_eq!(
            [0, 1_709_251_199, 4_107_542_400].map(date),
            ["1970-01-01", "2024-02-29", "2100-03-01"]
        );
        assert_eq!([0.1249, 0.9991, 5.55].map(rough_time), ["120 µs", "1 ms", "5.5 ms"]);
        assert_eq!(rough_range(1.24, [0.777, 1.98]), "1.2 ms (0.78 to 2)");
        assert_eq!(rough_range(0.9, [0.6, 1.35001]), "900 µs (600 to 1400)");
        assert_eq!(rate(4.2e10), "42.0 G");
        assert_eq!([0.002, 1.5, 1000.0].map(ratio_tick), ["0.002×", "1.5×", "1000×"]);
    }
}
