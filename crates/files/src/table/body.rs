//! The rows below a table's header: which of them count, and their wanted cells.

use super::column::Cells;
use super::layout::{Chosen, Layout};
use super::records::{Record, Records};
use super::stands_for_nothing;
use crate::{Decimal, Missing, Parsed, Purpose, ReadOptions, quoted};
use std::io::Read;
use std::ops::Range;

/// What a spreadsheet calls a row at the start or near the end that sums up the others.
const TOTALS: [&str; 6] = ["total", "totals", "subtotal", "grand total", "sum", "summe"];
/// These can be data too, so they count only at a row's start.
const STATISTICS: [&str; 11] = [
    "all",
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

pub struct Body {
    pub columns: Vec<Cells>,
    /// Of each row.
    pub lines: Vec<Range<usize>>,
    /// Warnings of the first blank row that is left out, the first row with a delimiter too many, the first that
    /// quotes join, and a title over a single column.
    pub notes: [Option<String>; 4],
}

fn is_total(record: &Record) -> bool {
    let is_among = |labels: &[&str], cell: &str| {
        cell.starts_with(char::is_alphabetic)
            && labels.iter().any(|label| cell.trim_end_matches(':').eq_ignore_ascii_case(label))
    };
    let first = record.all().find(|cell| !cell.is_empty()).unwrap_or_default();
    record.cells.iter().any(|cell| is_among(&TOTALS, cell.trim_ascii()))
        || is_among(&STATISTICS, first)
        || first.get(..6).is_some_and(|it| it.eq_ignore_ascii_case("total "))
}

impl Body {
    pub fn read(
        mut records: Records<impl Read>,
        layout: &Layout,
        chosen: &[Chosen],
        options: &ReadOptions,
        mark: Decimal,
    ) -> Parsed<Self> {
        let columns = chosen.iter().map(|_| Cells::default()).collect();
        let mut body = Self { columns, lines: Vec::new(), notes: Default::default() };
        let first_line = layout.header.as_ref().map_or(1, |header| header.lines.end);
        if options.header.is_none() && layout.has_title && layout.width == 1 {
            body.notes[3] = Some(format!(
                "line {} is taken for the header, and all above it for a title; --header chooses another",
                first_line - 1
            ));
        }
        // The first line that no row has, those since that have nothing but delimiters, and the rows that may be totals.
        let (mut next_line, mut delimited, mut totals) = (first_line, Vec::new(), Vec::new());
        let mut is_unlabelled = false;
        while let Some(record) = records.advance()? {
            if record.lines.start < first_line {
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
            totals.extend(is_total(record).then_some(body.lines.len()));
            is_unlabelled = record.cell(0).is_empty();
            if let Err(fault) = body.add(record, layout, chosen, options) {
                // A note below the totals is no data either, but the data ends above those.
                body.ask_of_totals(&totals, options)?;
                return Err(format!("line {}{fault}", record.lines.start));
            }
            next_line = record.lines.end;
        }
        if is_unlabelled && body.columns.iter().any(|cells| cells.ends_with_sum(mark)) {
            totals.push(body.lines.len() - 1);
        }
        body.ask_of_totals(&totals, options)?;
        if let (Some(0), None) = (totals.first(), options.footer) {
            let line = body.lines[0].start;
            return Err(format!(
                "line {line} could be a total or an average; delete it or move it to the end, or give --footer 0 if it is data"
            ));
        }
        if options.missing != Missing::Error {
            delimited.into_iter().try_for_each(|lines| body.add_blank(lines, options))?;
        }
        Ok(body)
    }

    /// Fails if one of these rows is among the last so far, unless the user has said where the data ends.
    fn ask_of_totals(&self, totals: &[usize], options: &ReadOptions) -> Parsed<()> {
        let total = totals.iter().find(|&&row| row > 0 && row + LAST_ROWS >= self.lines.len());
        match (total.and_then(|&row| self.lines.get(row)), options.footer) {
            (Some(Range { start: line, .. }), None) => Err(format!(
                "line {line} could be a total or an average; give --footer {line} to leave the rows from there on unsorted, or --footer 0 if they are data"
            )),
            _ => Ok(()),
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
            let note = || format!("line {line} is the first blank row; to sort those, {CURE}");
            self.notes[0].get_or_insert_with(note);
        }
        Ok(())
    }

    /// An error goes on from the line's number.
    fn add(
        &mut self,
        record: &Record,
        layout: &Layout,
        chosen: &[Chosen],
        options: &ReadOptions,
    ) -> Parsed<()> {
        let (count, width, delimiter) = (record.len(), layout.width, char::from(layout.delimiter));
        if record.has_stray_quote {
            return Err(" opens a quote that does not close with its cell".into());
        }
        if count > width {
            return Err(format!(
                " has {count} cells, and the table has {width}; quote any cell with {delimiter:?} in it, or give --delimiter"
            ));
        }
        for (cells, chosen) in self.columns.iter_mut().zip(chosen) {
            let own = record.cell(chosen.index);
            let is_missing = stands_for_nothing(own, options);
            let is_spaced =
                || own.contains(' ') && own.chars().all(|c| c.is_ascii_digit() || c == ' ');
            if is_missing && options.missing == Missing::Error {
                let (own, line) = (quoted(own), record.lines.start);
                return Err(format!(
                    " has no key, but {own}; to sort such rows, {CURE}, or if the data ends above it, --footer {line}"
                ));
            } else if own.contains(['\n', '\r']) {
                return Err(format!(": {} is not a number", quoted(own)));
            } else if width == 1 && options.decimal.is_none() && is_spaced() {
                return Err(format!(
                    ": {} could be one number or two; give --decimal point if it is one, or --delimiter ' ' if it is two",
                    quoted(own)
                ));
            }
            cells.push(Some(own).filter(|_| !is_missing));
        }
        let Range { start, end } = record.lines;
        let has_exact = || layout.sample.iter().any(|it| it.raw_len == width);
        if count == width && record.raw_len > width && has_exact() {
            self.notes[1].get_or_insert_with(|| format!("line {start} has more cells than other rows, the last of them empty; check it for a delimiter within a cell"));
        }
        let is_joined = |cell: &str| cell.contains('\n') && cell.contains(delimiter);
        if end - start > 1 && record.cells.iter().any(is_joined) {
            let note =
                || format!("lines {start} to {} are one row, since quotes join them", end - 1);
            self.notes[2].get_or_insert_with(note);
        }
        self.lines.push(start..end);
        Ok(())
    }
}
