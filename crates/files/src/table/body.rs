//! The rows below a table's header: which of them count, and their wanted cells.

use super::layout::Layout;
use super::notation::Hints;
use super::records::{Record, Records};
use super::stands_for_nothing;
use crate::{Missing, Parsed, Purpose, ReadOptions, quoted};
use std::io::Read;
use std::ops::Range;

/// What a spreadsheet calls a row near the end that sums up the others.
const TOTALS: [&str; 6] = ["total", "totals", "subtotal", "grand total", "sum", "summe"];
/// These can be data too, so they count only at a row's start, and if no row further up starts with one.
const STATISTICS: [&str; 10] = [
    "average",
    "avg",
    "mean",
    "median",
    "minimum",
    "maximum",
    "std dev",
    "gesamt",
    "mittelwert",
    "durchschnitt",
];
const LAST_ROWS: usize = 3;

const CURE: &str = "give --missing first or --missing last";

/// One column's cells.
#[derive(Default)]
pub struct Cells {
    /// A line each, with 0 for a missing one.
    pub text: String,
    pub is_missing: Vec<bool>,
}

pub struct Body {
    pub columns: Vec<Cells>,
    /// Of each row.
    pub lines: Vec<Range<usize>>,
    pub hints: Hints,
    /// The first blank row that is left out.
    blank: Option<usize>,
    /// The first and the last line of the first row that quotes join, delimiters and all.
    joined: Option<(usize, usize)>,
    /// The first row that ends in a delimiter too many, and whether any row does not.
    overlong: Option<usize>,
    has_exact: bool,
}

impl Body {
    /// What the user should be warned of.
    pub fn notes(&self) -> Vec<String> {
        let overlong = self.overlong.filter(|_| self.has_exact).map(|line| {
            format!("line {line} has more cells than other rows, the last of them empty; check it for a delimiter within a cell")
        });
        let blank = self.blank.map(|line| {
            format!(
                "blank rows are not sorted, and line {line} is the first; to place them, {CURE}"
            )
        });
        let joined = self.joined.map(|(first, last)| {
            format!("lines {first} to {last} are one row, since quotes join them")
        });
        [overlong, blank, joined].into_iter().flatten().collect()
    }

    pub fn read(
        mut records: Records<impl Read>,
        layout: &Layout,
        options: &ReadOptions,
    ) -> Parsed<Self> {
        let columns = layout.columns.iter().map(|_| Cells::default()).collect();
        let mut body = Self {
            columns,
            lines: Vec::new(),
            hints: Hints::new(layout.delimiter),
            blank: None,
            joined: None,
            overlong: None,
            has_exact: false,
        };
        // The first line that no row has, and those since that have nothing but delimiters.
        let (mut next_line, mut delimited) = (layout.first_line, Vec::new());
        let (mut last_total, mut first_statistic, mut last_statistic) = (None, None, None);
        while let Some(record) = records.advance()? {
            if record.lines.start < layout.first_line {
                continue;
            }
            if record.len() == 0 && !(record.is_quoted_nothing && layout.width == 1) {
                delimited.extend((record.raw_len > 1).then(|| record.lines.clone()));
                continue;
            }
            // An empty line can be a row only if the table has one column, and unless missing keys are expected, not above its first.
            if layout.width == 1 && (next_line > 1 || options.missing != Missing::Error) {
                delimited = (next_line..record.lines.start).map(|line| line..line + 1).collect();
            }
            delimited.drain(..).try_for_each(|lines| body.add_blank(lines, options))?;
            body.add(record, layout, options)
                .map_err(|fault| format!("line {}{fault}", record.lines.start))?;
            next_line = record.lines.end;

            let is_among = |labels: &[&str], cell: &str| {
                cell.starts_with(char::is_alphabetic)
                    && labels
                        .iter()
                        .any(|label| cell.trim_end_matches(':').eq_ignore_ascii_case(label))
            };
            let row = Some(body.lines.len() - 1);
            last_total = row
                .filter(|_| record.cells.iter().any(|cell| is_among(&TOTALS, cell.trim_ascii())))
                .or(last_total);
            if record.all().find(|cell| !cell.is_empty()).is_some_and(|first| {
                is_among(&STATISTICS, first)
                    || first.get(..6).is_some_and(|it| it.eq_ignore_ascii_case("total "))
            }) {
                (first_statistic, last_statistic) = (first_statistic.or(row), row);
            }
        }
        if options.missing != Missing::Error {
            delimited.into_iter().try_for_each(|lines| body.add_blank(lines, options))?;
        }
        let count = body.lines.len();
        let within = |rows: usize| move |row: &usize| row + rows >= count;
        let statistic =
            last_statistic.filter(|_| first_statistic.filter(within(2 * LAST_ROWS)).is_some());
        let near_end = within(LAST_ROWS);
        match [last_total, statistic].into_iter().flatten().find(near_end) {
            Some(row) => Err(format!(
                "line {} is a total or an average, which would be sorted as a key; delete or rename it",
                body.lines[row].start
            )),
            None => Ok(body),
        }
    }

    /// A blank row with others after it may be a gap, or a row whose cells are all missing.
    fn add_blank(&mut self, lines: Range<usize>, options: &ReadOptions) -> Parsed<()> {
        let line = lines.start;
        if options.missing != Missing::Error {
            self.columns.iter_mut().for_each(|cells| cells.push(None));
            self.lines.push(lines);
        } else if options.purpose == Purpose::Positions {
            return Err(format!(
                "line {line} is blank, so it is not clear what a position counts; delete it, or {CURE}"
            ));
        } else {
            self.blank.get_or_insert(line);
        }
        Ok(())
    }

    /// An error goes on from the line's number.
    fn add(&mut self, record: &Record, layout: &Layout, options: &ReadOptions) -> Parsed<()> {
        let (count, width, delimiter) = (record.len(), layout.width, char::from(layout.delimiter));
        if record.has_stray_quote {
            return Err(" opens a quote that does not close with its cell".into());
        }
        if count > width {
            return Err(format!(
                " has {count} cells, and the table has {width}; quote any cell with {delimiter:?} in it"
            ));
        }
        for (cells, chosen) in self.columns.iter_mut().zip(&layout.columns) {
            let own = record.cell(chosen.index);
            let is_missing =
                !own.starts_with(|c: char| c.is_ascii_digit()) && stands_for_nothing(own);
            let is_spaced =
                || own.contains(' ') && own.chars().all(|c| c.is_ascii_digit() || c == ' ');
            if is_missing && options.missing == Missing::Error {
                let fault = if own.is_empty() {
                    " has no key in its column".into()
                } else {
                    format!(": {} is not a number", quoted(own))
                };
                return Err(format!("{fault}; to sort such rows, {CURE}"));
            } else if own.contains(['\n', '\r']) {
                return Err(format!(": {} is not a number", quoted(own)));
            } else if width == 1 && options.decimal.is_none() && is_spaced() {
                return Err(format!(
                    ": {} could be one number or two; give --decimal point if it is one. Spaces do not part columns",
                    quoted(own)
                ));
            }
            cells.push(Some(own).filter(|_| !is_missing));
        }
        self.has_exact |= record.raw_len == width;
        self.overlong = self
            .overlong
            .or((count == width && record.raw_len > width).then_some(record.lines.start));
        if record.lines.len() > 1
            && record.cells.iter().any(|cell| cell.contains('\n') && cell.contains(delimiter))
        {
            self.joined.get_or_insert((record.lines.start, record.lines.end - 1));
        }
        self.hints.take(&record.cells);
        self.lines.push(record.lines.clone());
        Ok(())
    }
}

impl Cells {
    fn push(&mut self, cell: Option<&str>) {
        self.text.extend([cell.unwrap_or("0"), "\n"]);
        self.is_missing.push(cell.is_none());
    }
}
