//! Numbers as spreadsheets write them: with a decimal comma, or with their digits in groups.

use crate::{Decimal, quoted};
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
        if !leads || !others.iter().all(|group| group.len() == 3 && digits(group)) {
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

/// What the rest of a file says about its decimal mark.
pub struct Hints {
    semicolons: bool,
    /// Whether some cell is a number only with that decimal mark.
    points: bool,
    commas: bool,
}

impl Hints {
    pub fn new(delimiter: u8) -> Self {
        Self { semicolons: delimiter == b';', points: false, commas: false }
    }

    pub fn take(&mut self, row: &csv::StringRecord) {
        let needs = |mark: char, other| {
            let only_so =
                |cell: &str| cell.contains(mark) && is_number(cell) && plain(cell, other).is_none();
            row.as_slice().contains(mark) && row.iter().map(str::trim).any(only_so)
        };
        self.points = self.points || needs('.', Decimal::Comma);
        self.commas = self.commas || needs(',', Decimal::Point);
    }

    fn allow_points(&self) -> bool {
        !self.commas && (self.points || !self.semicolons)
    }

    fn allow_commas(&self) -> bool {
        !self.points && (self.commas || self.semicolons)
    }
}

/// Rewrites a column, a cell a line, in the one notation that reads it all. An error has the index of
/// a cell. Where both notations would, the rest of the file may settle it.
pub fn to_plain(
    cells: String,
    given: Option<Decimal>,
    hints: &Hints,
) -> Result<String, (usize, String)> {
    let could_be_commas =
        cells.contains('.') && given.map_or(!hints.allow_points(), |mark| mark == Decimal::Comma);
    if !could_be_commas
        && cells.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.\n".contains(&byte))
    {
        return Ok(cells);
    }
    let rewrite = |decimal| {
        let mut text = String::with_capacity(cells.len());
        for (index, cell) in cells.lines().enumerate() {
            text.extend([&*plain(cell, decimal).ok_or((index, cell))?, "\n"]);
        }
        Ok(text)
    };
    let refusal = |(index, cell): (usize, &str)| {
        let cause = if is_number(cell) { " with this column's decimal mark" } else { "" };
        (index, format!("{} is not a number{cause}", quoted(cell)))
    };
    if let Some(decimal) = given {
        return rewrite(decimal).map_err(refusal);
    }
    match (rewrite(Decimal::Point), rewrite(Decimal::Comma)) {
        (Err(point), Err(comma)) => Err(refusal(point.max(comma))),
        (Ok(only), Err(_)) | (Err(_), Ok(only)) => Ok(only),
        (Ok(point), Ok(comma)) => {
            let differing = cells.lines().enumerate().find(|(_, cell)| cell.contains(['.', ',']));
            let Some((index, cell)) = differing else { return Ok(point) };
            let (points, commas) = (cells.contains('.'), cells.contains(','));
            if !commas && hints.allow_points() {
                Ok(point)
            } else if !points && hints.allow_commas() {
                Ok(comma)
            } else {
                let cure = "give --decimal point or --decimal comma";
                Err((index, format!("{} could be a fraction or thousands; {cure}", quoted(cell))))
            }
        }
    }
}
