//! The top of a table, split by one delimiter, and what it shows about the header.

use super::notation::is_number;
use super::records::{Record, Records};
use super::{NO_VALUE, stands_for_nothing};
use crate::dates::is_date;
use crate::{Purpose, ReadOptions, quoted};

/// The header is looked for in this many rows, and tested against as many more.
pub const FIRST_ROWS: usize = 50;

pub struct Top {
    pub delimiter: u8,
    /// Those that are not blank, from the header on if its line was given.
    pub rows: Vec<Record>,
    /// The first row with a number in it, or in a table with no numbers, a date.
    pub first_key: usize,
    /// The first row of data, where no column's name shows the header.
    pub first_row: usize,
    pub width: usize,
}

impl Top {
    pub fn new(text: &[u8], delimiter: u8, options: &ReadOptions) -> Self {
        let mut records = Records::new(text, delimiter, usize::MAX);
        // The text may end within a character.
        let rows = std::iter::from_fn(|| records.advance().ok()?.cloned());
        let rows = rows.filter(|row| row.len() > 0 && row.lines.end > options.header.unwrap_or(0));
        let rows = Vec::from_iter(rows.take(2 * FIRST_ROWS));
        let skipped = usize::from(options.header > Some(0)).min(rows.len());
        let first_with = |is_key: fn(&str) -> bool| {
            (skipped..rows.len()).find(|&row| rows[row].all().any(is_key))
        };
        let first_key = first_with(is_number).or_else(|| first_with(is_date)).unwrap_or(rows.len());
        let measured = match options.header {
            Some(1..) => &rows[..skipped],
            None if first_key > 0 => &rows[..first_key],
            _ => &rows[..],
        };
        let width = measured.iter().map(Record::len).max().unwrap_or(0);
        let top = Self { delimiter, rows, first_key, first_row: skipped, width };
        if options.header.is_some() {
            top
        } else {
            Self { first_row: top.below_header(options), ..top }
        }
    }

    /// How well the rows from `first_row` on suit a table this wide with keys in `column`.
    pub fn fit(&self, first_row: usize, width: usize, column: usize) -> (bool, bool, usize) {
        let mut data = self.rows[first_row..].iter();
        let is_key = |cell| is_number(cell) || is_date(cell);
        let starts_with_key = data.clone().next().is_none_or(|row| is_key(row.cell(column)));
        (starts_with_key, data.all(|row| row.len() <= width), width)
    }

    /// In doubt a row is data, so that a bad key is reported and never dropped.
    fn below_header(&self, options: &ReadOptions) -> usize {
        let above = &self.rows[..self.first_key];
        if self.width > 1 {
            // Titles are narrower than the header.
            return above
                .iter()
                .position(|row| row.len() == self.width)
                .map_or(0, |header| header + 1);
        }
        let is_word = |row: &&Record| {
            let text = row.cell(0);
            (text.starts_with(char::is_alphabetic) || text.starts_with("# "))
                && !NO_VALUE.iter().any(|word| text.eq_ignore_ascii_case(word))
        };
        // In one column, a title over the header looks much like the header over a word. So a title must stand
        // apart, or be a comment. Where no positions are at stake, it may also just have more words.
        let is_titled = |&header: &usize| {
            let [title, header] = [header - 1, header].map(|row| &self.rows[row]);
            let words = |row: &Record| row.cell(0).split_whitespace().count();
            let is_longer = words(title) > words(header) && options.purpose != Purpose::Positions;
            let is_apart = title.lines.end < header.lines.start
                || title.cell(0).starts_with('#')
                || title.cell(0).starts_with("sep=");
            (is_apart || is_longer) && !stands_for_nothing(header.cell(0))
        };
        let words = above.iter().take_while(is_word).count();
        let titled = (1..words).rfind(is_titled).filter(|_| self.first_key < self.rows.len());
        titled.map_or(words.min(1), |header| header + 1)
    }

    /// Why the first row may be a header though it counts as data, or the other way round, if the column with this
    /// `number` is wanted.
    pub fn doubt(&self, number: usize) -> Option<String> {
        let [first, second, ..] = &self.rows[self.first_row.saturating_sub(1)..] else {
            return None;
        };
        let (line, own) = (first.lines.start, first.cell(number - 1));
        let has_word = first.all().any(|cell| !is_number(cell));
        let has_fractions = second.all().any(|cell| is_number(cell) && cell.contains(['.', ',']));
        let counts_up = |row: &Record| {
            let numbers = Vec::from_iter(
                row.all().filter(|cell| is_number(cell)).map(|cell| cell.parse::<u32>().ok()),
            );
            let steps_by_one = numbers.array_windows().all(|[a, b]| {
                a.is_some() && a.map(u64::from) == b.map(u64::from).and_then(|b| b.checked_sub(1))
            });
            numbers.len() > 1
                && steps_by_one
                && (has_word || has_fractions || numbers[0] == Some(0))
        };
        let is_name =
            self.first_row == 0 && has_word && first.all().any(|cell| cell == number.to_string());
        let is_doubtful = match self.first_row {
            0 => {
                let differs = |(above, below)| !is_number(above) && is_number(below);
                is_name
                    || first.all().zip(second.all()).any(differs)
                    || (counts_up(first) && !counts_up(second))
            }
            // An index that pandas writes has no name.
            _ => {
                self.width > 1
                    && (is_date(own)
                        || (stands_for_nothing(own) && (number > 1 || !own.is_empty())))
            }
        };
        let both = if is_name {
            format!(", so \"{number}\" could be both a column's name and its number")
        } else {
            String::new()
        };
        is_doubtful.then(|| {
            format!("line {line} could be a header or data{both}; give --header {line}, or --header 0 if there is none")
        })
    }

    pub fn header(&self) -> Option<&Record> {
        self.rows.get(self.first_row.checked_sub(1)?)
    }

    /// For a message.
    pub fn columns(&self) -> String {
        match self.header() {
            Some(header) => Vec::from_iter(header.all().take(30).map(quoted)).join(", "),
            None if self.width == 0 => "none".into(),
            None => format!("1 to {}", self.width),
        }
    }
}
