//! Columns of a CSV or TSV. Only the wanted cells are kept.

mod body;
mod layout;
pub mod notation;
mod records;
mod top;

use crate::numbers::{self, Refusal};
use crate::source::Source;
use crate::{
    Column, Format, KeyFile, Keys, Missing, Parsed, Purpose, ReadOptions, Rows, cause, dates,
    encoding,
};
use body::{Body, Cells};
use records::{LONGEST_ROW, Records};
use std::io::{BufRead, BufReader, Read};

/// How programs write that a value is missing. No header is called so.
const NO_VALUE: [&str; 4] = ["na", "n/a", "null", "none"];
/// How spreadsheets and people do.
const NO_VALUE_IN_WORDS: [&str; 6] = ["", "#n/a", "nat", "<na>", "missing", "unknown"];

/// The layout is found from this many bytes after any `--header`, and so many lines more in case they are long.
const TOP_BYTES: usize = 1 << 20;
const TOP_LINES: usize = 3;

fn stands_for_nothing(cell: &str) -> bool {
    NO_VALUE.iter().chain(&NO_VALUE_IN_WORDS).any(|word| cell.eq_ignore_ascii_case(word))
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
    Ok(KeyFile { rows: lines.map(|lines| Rows::new(bytes, lines)), ..file })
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

/// Also gives each row's lines, unless the file is a list.
fn read_columns(
    source: Source,
    options: &ReadOptions,
) -> Parsed<(KeyFile, Option<Vec<std::ops::Range<usize>>>)> {
    let mut rest = BufReader::new(encoding::decoded(source)?);
    let top = read_top(&mut rest, options)?;
    let (layout, mut text) = (layout::find(&top, options)?, top.chain(rest));
    let Some(layout) = layout else {
        let mut list = String::new();
        text.read_to_string(&mut list).map_err(cause)?;
        return Ok((crate::text::parse(&list, options, Format::Table)?, None));
    };
    let body = Body::read(Records::new(text, layout.delimiter, LONGEST_ROW), &layout, options)?;
    let (notes, Body { columns, lines, hints, .. }) = (body.notes(), body);

    let keeps_spellings = columns.len() > 1 && options.purpose == Purpose::Keys;
    let convert = |(Cells { text, mut is_missing }, chosen): (Cells, &layout::Chosen)| {
        let is_nan =
            |cell: &str| options.missing != Missing::Error && cell.eq_ignore_ascii_case("nan");
        let first = text
            .lines()
            .zip(&is_missing)
            .find(|(cell, lacks)| !**lacks && !is_nan(cell))
            .map(|it| it.0);
        let mut column = if options.key.is_none()
            && first.is_some_and(|it| !notation::is_number(it) && dates::is_date(it))
        {
            is_missing
                .iter_mut()
                .zip(text.lines())
                .for_each(|(lacks, cell)| *lacks |= is_nan(cell));
            dates::parse(text, &is_missing)?
        } else {
            let plain = notation::to_plain(text, options.decimal, &hints)?;
            numbers::parse(&plain, options.key, keeps_spellings).map_err(
                |Refusal { offset, message }| (plain[..offset].matches('\n').count(), message),
            )?
        };
        let (keys, key) = (&column.keys, column.keys.key_type());
        if is_missing.contains(&true) {
            if key.is_float() {
                column.keys = Keys::from_fn(key, keys.len(), |at| {
                    if is_missing[at] { key.quiet_nan() } else { keys.bits(at) }
                });
            }
            column.is_missing = is_missing;
        }
        Ok(Column { name: chosen.name.clone(), descending: chosen.descending, ..column })
    };
    let columns = columns
        .into_iter()
        .zip(&layout.columns)
        .map(convert)
        .collect::<Result<Vec<_>, (usize, String)>>();
    let columns = columns.map_err(|(index, message)| {
        let line = lines[index].start;
        let hint = match index == 0 && message.ends_with("not a number") {
            true if layout.width == 1 && message[1..].starts_with(char::is_alphabetic) => format!("; if it is the header, give --header {line}"),
            true => "; keys are numbers, or dates and times such as 2026-12-31 and 23:59, and cells are parted by commas, semicolons, tabs or bars".into(),
            false => String::new(),
        };
        format!("line {line}: {message}{hint}")
    })?;

    let starts_with_zero = columns[0].keys.key_type().is_float()
        && [&b"0\n"[..], b"0\r", b"\"0\""].iter().any(|it| top.starts_with(it));
    let zero =
        (starts_with_zero && options.header.is_none() && layout.first_line == 1).then(|| {
            "the 0 on line 1 is taken for a key; if pandas wrote it as the header, give --header 1"
                .into()
        });
    let has_other_columns =
        (0..layout.width).any(|index| layout.columns.iter().all(|it| it.index != index));
    let file = KeyFile {
        columns,
        format: Format::Table,
        shape: Vec::new(),
        other_data: has_other_columns
            .then_some("its other columns")
            .or(layout.has_title.then_some("its title")),
        notes: layout.note.into_iter().chain(notes).chain(zero).collect(),
        rows: None,
    };
    Ok((file, Some(lines)))
}
