//! Numbers as spreadsheets write them: with a decimal comma, with their digits in groups, or with a unit.

use crate::order::is_same_order;
use crate::{Decimal, Refusal, quoted};
use std::borrow::Cow;

/// What groups digits, besides whichever of the point and the comma is not the decimal mark.
const GROUPERS: [char; 5] = [' ', '\'', '\u{A0}', '\u{202F}', '\u{2019}'];

/// `cell` as Rust reads numbers, if it is one in this notation.
pub fn plain(cell: &str, decimal: Decimal) -> Option<Cow<'_, str>> {
    let (mark, grouper) = if decimal == Decimal::Comma { (',', '.') } else { ('.', ',') };
    if !cell.contains(grouper) && cell.parse::<f64>().is_ok() {
        return Some(cell.into());
    }
    let (sign, rest) = match cell.strip_prefix(['-', '\u{2212}']) {
        Some(rest) => ("-", rest),
        None => ("", cell.strip_prefix('+').unwrap_or(cell)),
    };
    let (whole, fraction) = rest.split_once(mark).map_or((rest, None), |(a, b)| (a, Some(b)));
    if fraction == Some("") {
        return None;
    }
    let groups: Vec<&str> = whole.split(|c| c == grouper || GROUPERS.contains(&c)).collect();
    if let [first, others @ ..] = &groups[..]
        && !others.is_empty()
    {
        let digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
        let leads = (1..=3).contains(&first.len()) && !first.starts_with('0') && digits(first);
        // In India, the digits above the thousands go in pairs.
        let size = if grouper == ',' && first.len() < 3 { others[0].len().clamp(2, 3) } else { 3 };
        let size = |place: usize| if place == others.len() { 3 } else { size };
        if !leads || !others.iter().zip(1..).all(|(it, at)| it.len() == size(at) && digits(it)) {
            return None;
        }
    }
    let point = if fraction.is_some() { "." } else { "" };
    let text = [sign, &groups.concat(), point, fraction.unwrap_or_default()].concat();
    text.parse::<f64>().is_ok().then_some(text.into())
}

pub fn is_number(cell: &str) -> bool {
    [Decimal::Point, Decimal::Comma].into_iter().any(|decimal| plain(cell, decimal).is_some())
}

/// The currency sign or `%` before or after a number, and the rest of the cell.
fn split_unit(cell: &str) -> Option<(char, String)> {
    let is_unit = |c| matches!(c, '%' | '$' | '¢'..='¥' | '\u{20A0}'..='\u{20CF}');
    let unit = cell.chars().find(|&c| is_unit(c))?;
    let (before, after) = cell.split_once(unit)?;
    let is_outside = after.is_empty() || ["", "-", "+", "\u{2212}"].contains(&before.trim());
    Some((unit, [before.trim(), after.trim()].concat())).filter(|it| is_outside && is_number(&it.1))
}

/// Whether it is a number, with or without a unit.
pub fn is_amount(cell: &str) -> bool {
    is_number(cell) || split_unit(cell).is_some()
}

/// A number, with or without a unit.
pub fn value(cell: &str, decimal: Decimal) -> Option<f64> {
    let bare = split_unit(cell);
    plain(bare.as_ref().map_or(cell, |it| &it.1), decimal)?.parse().ok()
}

/// The decimal mark of the first of a table's cells that shows one, or else the one that goes with its delimiter.
pub fn usual_mark<'a>(delimiter: u8, mut cells: impl Iterator<Item = &'a str>) -> Decimal {
    let shown =
        cells.find_map(|cell| match [Decimal::Point, Decimal::Comma].map(|it| plain(cell, it)) {
            [Some(_), None] => Some(Decimal::Point),
            [None, Some(_)] => Some(Decimal::Comma),
            _ => None,
        });
    shown.unwrap_or(if delimiter == b';' { Decimal::Comma } else { Decimal::Point })
}

/// Rewrites a column, a cell a line, in the one notation that reads it all. Where both would, the `usual` mark is taken
/// if the column has no other, and if the order is the same either way. Says whether it had to guess so.
pub fn to_plain(
    cells: String,
    given: Option<Decimal>,
    usual: Decimal,
) -> Result<(String, bool), Refusal> {
    let reads_with_commas = || cells.lines().all(|cell| plain(cell, Decimal::Comma).is_some());
    let is_simple = cells.bytes().all(|it| it.is_ascii_alphanumeric() || b"+-.\n".contains(&it));
    if is_simple
        && !(cells.contains('.') && given.map_or_else(reads_with_commas, |it| it == Decimal::Comma))
    {
        return Ok((cells, false));
    }
    // All the keys have the same unit, or none. A missing one stands here as 0 or NaN.
    let is_key = |cell: &&str| *cell != "0" && !cell.eq_ignore_ascii_case("nan");
    let unit = cells.lines().find(is_key).and_then(split_unit).map(|it| it.0);
    let rewrite = |decimal| {
        let mut text = String::with_capacity(cells.len());
        for (index, cell) in cells.lines().enumerate() {
            let bare = unit.and_then(|unit| split_unit(cell).filter(|it| it.0 == unit));
            let number = plain(bare.as_ref().map_or(cell, |it| &it.1), decimal);
            let number = number.filter(|_| bare.is_some() == unit.is_some() || !is_key(&cell));
            text.extend([&*number.ok_or((index, cell))?, "\n"]);
        }
        Ok(text)
    };
    let refusal = |(index, cell): (usize, &str)| {
        let cause = if is_amount(cell) { " with this column's decimal mark and unit" } else { "" };
        (index, format!("{} is not a number{cause}", quoted(cell)))
    };
    if let Some(decimal) = given {
        return Ok((rewrite(decimal).map_err(refusal)?, false));
    }
    match (rewrite(Decimal::Point), rewrite(Decimal::Comma)) {
        (Err(point), Err(comma)) => Err(refusal(point.max(comma))),
        (Ok(only), Err(_)) | (Err(_), Ok(only)) => Ok((only, false)),
        (Ok(point), Ok(comma)) => {
            let differing = cells.lines().enumerate().find(|(_, cell)| cell.contains(['.', ',']));
            let Some((index, cell)) = differing else { return Ok((point, false)) };
            let values = |text: &str| {
                Vec::from_iter(text.lines().flat_map(str::parse::<f64>).filter(|it| !it.is_nan()))
            };
            let is_same = is_same_order(&values(&point), &values(&comma));
            let (own, other) = if usual == Decimal::Point { (point, ',') } else { (comma, '.') };
            let doubt = "could be a fraction or thousands; give --decimal point or --decimal comma";
            Some((own, true))
                .filter(|_| is_same && !cells.contains(other))
                .ok_or((index, format!("{} {doubt}", quoted(cell))))
        }
    }
}
