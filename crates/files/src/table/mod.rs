//! Columns of a CSV or TSV. Only the wanted cells are kept.

mod body;
mod column;
mod header;
mod layout;
pub mod notation;
mod records;

use crate::source::Source;
use crate::{Column, Format, KeyFile, Parsed, Purpose, ReadOptions, Rows, cause, dates};
use body::Body;
use column::refusal;
use records::{LONGEST_ROW, Record, Records};
use std::io::{BufRead, BufReader, Read};

/// How programs and people write that a value is missing.
const NO_VALUE: [&str; 11] =
    ["", "na", "n/a", "#n/a", "<na>", "nat", "null", "none", "\\n", "missing", "unknown"];

/// The layout is found from this many bytes after any `--header`, and so many lines more in case they are long.
const TOP_BYTES: usize = 1 << 20;
const TOP_LINES: usize = 3;

fn stands_for_nothing(cell: &str, options: &ReadOptions) -> bool {
    let is_cell = |marker: &str| cell.eq_ignore_ascii_case(marker);
    NO_VALUE.into_iter().any(is_cell) || options.missing_markers.iter().any(|it| is_cell(it))
}

fn is_key(cell: &str) -> bool {
    notation::is_amount(cell) || dates::is_date(cell)
}

pub fn parse(mut source: Source, options: &ReadOptions) -> Parsed<KeyFile> {
    if !matches!(options.purpose, Purpose::Rows | Purpose::Rewriting) {
        return Ok(read_columns(source, options)?.0);
    }
    let bytes = source.next_bytes(u64::MAX)?;
    let (file, lines) = read_columns(Source::new(&bytes[..], None), options)?;
    if lines.is_none() && options.purpose == Purpose::Rows {
        return Err("it is one line of numbers, so --rows has nothing to move".into());
    }
    Ok(KeyFile { rows: lines.map(|lines| Rows::new(bytes, options.encoding, lines)), ..file })
}

fn read_top(text: &mut impl BufRead, options: &ReadOptions) -> Parsed<Vec<u8>> {
    let (mut top, mut lines, mut skipped, mut extra) = (Vec::new(), 0, 0, 0);
    while extra < TOP_LINES {
        lines += 1;
        skipped = if Some(lines) <= options.header { top.len() } else { skipped };
        extra += usize::from(top.len() - skipped > TOP_BYTES);
        let count = text.take(LONGEST_ROW as u64).read_until(b'\n', &mut top).map_err(cause)?;
        if count == 0 || top.last() != Some(&b'\n') {
            break;
        }
    }
    Ok(top)
}

/// Also gives each row's lines, unless the file is a list: a single row of numbers between commas.
fn read_columns(
    source: Source,
    options: &ReadOptions,
) -> Parsed<(KeyFile, Option<Vec<std::ops::Range<usize>>>)> {
    let mut rest = BufReader::new(source.text(options.encoding)?);
    let top = read_top(&mut rest, options)?;
    let (layout, text) = (layout::find(&top, options)?, top.chain(rest));
    let is_one_row = layout.header.is_none() && layout.sample.len() == 1;
    if is_one_row && layout.delimiter == b',' && options.column.is_none() {
        let list = std::io::read_to_string(text).map_err(cause)?;
        return Ok((crate::text::parse(&list, options, Format::Table)?, None));
    }
    let chosen = layout.columns.as_ref()?;
    if let Some(line) = layout.doubtful_line {
        return Err(format!(
            "line {line} could be a header or data; give --header {line}, or --header 0 if there is none"
        ));
    }
    let records = Records::new(text, layout.delimiter, LONGEST_ROW, options.footer);
    let mark = notation::usual_mark(layout.delimiter, layout.sample.iter().flat_map(Record::all));
    let Body { columns, lines, notes } = Body::read(records, &layout, chosen, options, mark)?;
    let spelled = chosen.len() > 1 && options.purpose == Purpose::Keys;
    let columns = columns.into_iter().zip(chosen).map(|(cells, chosen)| {
        let column = cells.parse(options, mark, spelled);
        let column = column.map_err(|(row, fault)| refusal(lines[row].start, &fault))?;
        Ok(Column { name: chosen.name.clone(), descending: chosen.descending, ..column })
    });
    let is_left_out = |index| chosen.iter().all(|it| it.index != index);
    let other_data = ((0..layout.width).any(is_left_out).then_some("its other columns"))
        .or(layout.has_title.then_some("its title"))
        .or((options.footer > Some(0)).then_some("its footer"));
    let notes = Vec::from_iter(notes.into_iter().flatten());
    let (columns, format) = (columns.collect::<Parsed<_>>()?, Format::Table);
    Ok((KeyFile { columns, format, shape: None, other_data, notes, rows: None }, Some(lines)))
}
