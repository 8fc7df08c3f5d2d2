//! Numbers between white space or commas.

use crate::numbers::{self, Refusal, offset_of, tokens};
use crate::{Format, KeyFile, Parsed, quoted};
use gpusort_keys::KeyType;

pub fn parse(text: &str, key: Option<KeyType>, format: Format) -> Parsed<KeyFile> {
    let line_of =
        |part: &str, offset| 1 + text[..offset_of(part, text) + offset].matches('\n').count();
    // np.savetxt writes its header as comments.
    let mut body = text.trim_start();
    while body.starts_with('#') {
        body = body[body.find('\n').unwrap_or(body.len())..].trim_start();
    }

    let mut count = None;
    if format == Format::CountedText {
        let token = tokens(body).next().ok_or("it is empty, and should start with a count")?;
        let not_a_count =
            |_| format!("line {}: {} is not a count", line_of(token, 0), quoted(token));
        count = Some(token.parse::<usize>().map_err(not_a_count)?);
        body = &body[offset_of(token, body) + token.len()..];
    }

    if let Some(line) = grouped_number(body) {
        return Err(format!(
            "line {}: {} looks like one number, and commas part keys; give --format csv --decimal point",
            line_of(line, 0),
            quoted(line)
        ));
    }
    let keys = numbers::parse(body, key).map_err(|Refusal { offset, message }| {
        let looks_like_a_table =
            offset == 0 || tokens(&body[offset..]).next().is_some_and(|token| token.contains(';'));
        let hint = looks_like_a_table && message.ends_with("not a number");
        let hint = if hint { "; if this is a table, give --column or --format csv" } else { "" };
        format!("line {}: {message}{hint}", line_of(body, offset))
    })?;
    match count {
        Some(count) if count != keys.len() => {
            Err(format!("it starts with the count {count}, and {} keys follow", keys.len()))
        }
        _ => Ok(KeyFile {
            has_other_data: text.trim_start().starts_with('#'),
            ..KeyFile::plain(keys, format)
        }),
    }
}

/// A line such as `2,050,000`, if the text starts with nothing but lines that could be such numbers.
fn grouped_number(text: &str) -> Option<&str> {
    let lines = || text.lines().map(str::trim).filter(|line| !line.is_empty()).take(100);
    let is_grouped = |line: &str| {
        let mut groups = line.trim_start_matches('-').split(',');
        let leads = groups
            .next()
            .is_some_and(|first| first.len() <= 3 && !first.starts_with('0') || line == "0");
        leads
            && groups
                .all(|group| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit()))
    };
    lines().all(is_grouped).then(|| lines().find(|line| line.contains(",0")))?
}
