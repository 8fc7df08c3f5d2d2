//! From one column's cells to its keys.

use super::notation;
use crate::{Column, Decimal, Keys, Missing, ReadOptions, Refusal, dates, numbers};

#[derive(Default)]
pub struct Cells {
    /// A line each, with 0 for a missing one.
    text: String,
    is_missing: Vec<bool>,
}

impl Cells {
    pub fn push(&mut self, cell: Option<&str>) {
        self.text.extend([cell.unwrap_or("0"), "\n"]);
        self.is_missing.push(cell.is_none());
    }

    /// Whether the last is the sum of several others, which may have been rounded.
    pub fn ends_with_sum(&self, mark: Decimal) -> bool {
        let number = |cell| notation::value(cell, mark);
        let numbers = Option::<Vec<f64>>::from_iter(self.text.lines().map(number));
        let Some((last, others @ [_, _, ..])) = numbers.as_ref().and_then(|it| it.split_last())
        else {
            return false;
        };
        (others.iter().sum::<f64>() - last).abs() < 1e-3 * last.abs()
    }

    /// The first key decides whether they are dates or numbers. Numbers that are `spelled` keep their spellings.
    pub fn parse(
        self,
        options: &ReadOptions,
        mark: Decimal,
        spelled: bool,
    ) -> Result<Column, Refusal> {
        let Self { text, mut is_missing } = self;
        let is_nan =
            |cell: &str| options.missing != Missing::Error && cell.eq_ignore_ascii_case("nan");
        let first = text.lines().zip(&is_missing).find(|(cell, lacks)| !**lacks && !is_nan(cell));
        let first = first.map_or("", |it| it.0);
        let is_date = !notation::is_amount(first) && dates::is_date(first);
        let mut column = if is_date && options.key.is_none() {
            is_missing.iter_mut().zip(text.lines()).for_each(|(it, cell)| *it |= is_nan(cell));
            dates::parse(text, &is_missing, options)?
        } else {
            // If `12.500` may be thousands, it must not be written as `12.5`.
            let (plain, is_guess) = notation::to_plain(text, options.decimal, mark)?;
            numbers::parse(&plain, options.key, spelled || is_guess)?
        };
        let (keys, key) = (&column.keys, column.keys.key_type());
        if is_missing.contains(&true) {
            if key.is_float() {
                let bits = |at: usize| if is_missing[at] { key.quiet_nan() } else { keys.bits(at) };
                column.keys = Keys::from_fn(key, keys.len(), bits);
            }
            column.is_missing = is_missing;
        }
        Ok(column)
    }
}

/// The message for a cell that is no key, with the flags that could explain it.
pub fn refusal(line: usize, fault: &str) -> String {
    let cure = format!(
        ", nor a date or time such as 2026-12-31 or 23:59, with any year in four digits; text is not sorted. If it marks a missing key, name it with --na; if its row is no data, delete it, or give --footer {line} if all the data is above it or --header {line} if all is below; if it is several cells, give --delimiter"
    );
    format!("line {line}: {fault}{}", if fault.ends_with("not a number") { &cure } else { "" })
}
