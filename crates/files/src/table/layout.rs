//! Finding a table's delimiter, its header below any title, and the wanted column.

use super::notation::is_number;
use super::{Rows, cell};
use crate::{Decimal, Parsed, ReadOptions, quoted};
use csv::StringRecord;

/// Where several fit equally, the last wins.
const DELIMITERS: [u8; 4] = [b',', b'|', b';', b'\t'];

/// The header is looked for in this many rows, and tested against as many more.
const FIRST_ROWS: usize = 50;

const MISSING: [&str; 4] = ["na", "n/a", "null", "none"];

pub struct Layout {
    pub delimiter: u8,
    /// The index of the first row of data, among those that are not blank.
    pub first_row: usize,
    pub width: usize,
    pub column: usize,
    pub name: Option<String>,
}

/// The top of the file, split by one delimiter.
struct Top {
    delimiter: u8,
    rows: Vec<StringRecord>,
}

impl Top {
    fn cells(&self, row: usize) -> impl Iterator<Item = &str> {
        (0..self.rows[row].len()).map(move |index| cell(&self.rows[row], index))
    }

    /// How well the rows from `first_row` on suit a table this wide with numbers in `column`.
    fn fit(&self, first_row: usize, width: usize, column: usize) -> (bool, bool, usize) {
        let mut data = self.rows[first_row..].iter();
        let starts_with_number = data.clone().next().is_none_or(|row| is_number(cell(row, column)));
        (starts_with_number, data.all(|row| row.len() <= width), width)
    }

    /// The first row with a number in it, and the table's width.
    fn data(&self) -> (usize, usize) {
        let has_number = |&row: &usize| self.cells(row).any(is_number);
        let first = (0..self.rows.len()).find(has_number).unwrap_or(self.rows.len());
        let measured = if first > 0 { &self.rows[..first] } else { &self.rows[..] };
        (first, measured.iter().map(StringRecord::len).max().unwrap_or(0))
    }

    /// The first row of data, where no name shows the header. In doubt a row is data, so that a bad
    /// key is reported and never dropped.
    fn first_row(&self) -> usize {
        let (first_number, width) = self.data();
        if width > 1 {
            // Titles are narrower than the header.
            let header = self.rows[..first_number].iter().position(|row| row.len() == width);
            return header.map_or(0, |header| header + 1);
        }
        let is_word = |&row: &usize| {
            let text = cell(&self.rows[row], 0);
            (text.starts_with(char::is_alphabetic) || text.starts_with("# "))
                && !MISSING.contains(&&*text.to_lowercase())
        };
        let words = (0..first_number).take_while(is_word).count();
        if first_number == self.rows.len() { words.min(1) } else { words }
    }

    /// Whether the first row has numbers, and yet a word or nothing where the second has one.
    fn may_have_numbers_for_names(&self) -> bool {
        let differs = |(first, second)| !is_number(first) && is_number(second);
        self.first_row() == 0
            && self.rows.len() > 1
            && self.cells(0).zip(self.cells(1)).any(differs)
    }

    fn columns(&self) -> String {
        let width = self.data().1;
        match self.first_row().checked_sub(1) {
            Some(header) => self.cells(header).take(30).map(quoted).collect::<Vec<_>>().join(", "),
            None if width == 0 => "none".into(),
            None => format!("1 to {width}"),
        }
    }
}

/// None if the file is a single row of numbers, and so a plain list.
pub fn find(text: &str, options: &ReadOptions) -> Parsed<Option<Layout>> {
    let tops = DELIMITERS.map(|delimiter| {
        let mut reader = Rows::new(text, delimiter);
        let rows = std::iter::from_fn(|| reader.advance().map(|(.., row)| row.clone()));
        Top { delimiter, rows: rows.take(2 * FIRST_ROWS).collect() }
    });
    let commas_split = options.decimal != Some(Decimal::Comma);
    let score = |top: &&Top| {
        let (first, width) = top.data();
        (
            first < top.rows.len(),
            top.fit(first, width, 0).1,
            width > 1,
            top.delimiter != b',',
            width,
        )
    };
    let candidates = tops.iter().filter(|top| commas_split || top.delimiter != b',');
    let Some(top) = candidates.max_by_key(score) else { return Ok(None) };
    let (first_row, width) = (top.first_row(), top.data().1);
    let column = match options.column.as_deref() {
        Some(name) => {
            match name.trim().parse().ok().filter(|number| (1..=width).contains(number)) {
                Some(_) if top.may_have_numbers_for_names() => {
                    return Err("its first row could be a header or data; give --column a name from it, or add a header".into());
                }
                Some(number) => number - 1,
                None => {
                    let missing = || {
                        Err(format!("it has no column {}; it has {}", quoted(name), top.columns()))
                    };
                    return by_name(&tops, name).unwrap_or_else(missing).map(Some);
                }
            }
        }
        None if top.rows.len() <= 1 && first_row == 0 && top.delimiter == b',' => return Ok(None),
        None if width > 1 => {
            let others = if first_row == 0 && top.delimiter == b',' {
                "; or give --format text if every number is a key, or --decimal comma if each line is one"
            } else {
                ""
            };
            return Err(format!(
                "it has the columns {}; choose one with --column{others}",
                top.columns()
            ));
        }
        None => 0,
    };

    let name = first_row.checked_sub(1).map(|header| cell(&top.rows[header], column).to_owned());
    Ok(Some(Layout { delimiter: top.delimiter, first_row, width: width.max(1), column, name }))
}

fn by_name(tops: &[Top], name: &str) -> Option<Parsed<Layout>> {
    let simplified =
        |text: &str| text.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
    let wanted = simplified(name);
    let mut candidates = Vec::new();
    for top in tops {
        // A name that is a number, such as a year, must not be found in the data.
        let searched =
            if is_number(name) { top.rows.len().min(top.data().0 + 1) } else { top.rows.len() };
        for row in 0..searched.min(FIRST_ROWS) {
            let places = |test: &dyn Fn(&str) -> bool| -> Vec<usize> {
                top.cells(row)
                    .enumerate()
                    .filter(|(_, text)| test(text))
                    .map(|(index, _)| index)
                    .collect()
            };
            let mut found = places(&|text| text == name);
            if found.is_empty() {
                found = places(&|text| simplified(text) == wanted);
            }
            if let Some(&column) = found.first() {
                let fit = top.fit(row + 1, top.rows[row].len(), column);
                candidates.push((fit, top, row, found));
                // A title may repeat the name, but data follows only the header.
                if fit.0 {
                    break;
                }
            }
        }
    }
    let (_, top, row, found) = candidates.into_iter().max_by_key(|candidate| candidate.0)?;
    let [column] = found[..] else {
        let numbers: Vec<String> = found.iter().map(|index| (index + 1).to_string()).collect();
        return Some(Err(format!(
            "columns {} are all named {}; give --column the number of one",
            numbers.join(" and "),
            quoted(name)
        )));
    };
    let (width, name) = (top.rows[row].len(), Some(cell(&top.rows[row], column).to_owned()));
    Some(Ok(Layout { delimiter: top.delimiter, first_row: row + 1, width, column, name }))
}
