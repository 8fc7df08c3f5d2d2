//! One column of a CSV or TSV.

mod layout;
mod notation;

use crate::numbers::{self, Refusal};
use crate::{Format, KeyFile, Parsed, ReadOptions, quoted};
use layout::Layout;

/// The rows that hold something, each with its line and its trimmed cells, without empty ones at the
/// end.
fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = (usize, csv::StringRecord)> {
    let mut builder = csv::ReaderBuilder::new();
    let reader =
        builder.has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes());
    // Text that is UTF-8 and in memory gives the reader no cause for an error.
    reader.into_records().map_while(Result::ok).filter_map(move |mut row| {
        let position = row.position()?;
        let ends =
            text.bytes().skip(position.byte() as usize).take_while(|byte| b"\r\n".contains(byte));
        let line = position.line() as usize + ends.filter(|&byte| byte == b'\n').count();
        row.truncate((0..row.len()).rfind(|&index| !cell(&row, index).is_empty())? + 1);
        Some((line, row))
    })
}

/// The reader leaves the quotes on a cell that starts with a space.
fn cell(row: &csv::StringRecord, index: usize) -> &str {
    let text = row.get(index).unwrap_or_default().trim();
    text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).map_or(text, str::trim)
}

pub fn parse(text: &str, options: &ReadOptions) -> Parsed<KeyFile> {
    let Layout { delimiter, first_row, width, column, name } = match layout::find(text, options)? {
        Some(layout) => layout,
        None => {
            return Ok(KeyFile::plain(
                crate::text::parse(text, options.key, false)?,
                Format::Table,
            ));
        }
    };
    let (mut cells, mut lines, mut has_decimal_commas) = (String::new(), Vec::new(), false);
    for (line, row) in rows(text, delimiter).skip(first_row) {
        if row.len() > width {
            return Err(format!(
                "line {line} has {} cells, and the table has {width}; quote any cell with {:?} in it",
                row.len(),
                char::from(delimiter)
            ));
        }
        if row.iter().any(|cell| cell.contains('\n')) && text.matches('"').count() % 2 == 1 {
            return Err(format!("line {line} opens a quote that is never closed"));
        }
        let own = cell(&row, column);
        if own.is_empty() {
            return Err(format!(
                "line {line} has no key in its column; delete the row, or write nan"
            ));
        } else if own.contains('\n') {
            return Err(format!("line {line}: {} is not a number", quoted(own)));
        }
        has_decimal_commas |= row.iter().any(notation::has_decimal_comma);
        cells.extend([own, "\n"]);
        lines.push(line);
    }

    let plain = notation::to_plain(&cells, options.decimal, delimiter, has_decimal_commas)
        .map_err(|(index, message)| format!("line {}: {message}", lines[index]))?;
    let keys = numbers::parse(&plain, options.key).map_err(|Refusal { offset, message }| {
        format!("line {}: {message}", lines[plain[..offset].matches('\n').count()])
    })?;
    Ok(KeyFile {
        keys,
        format: Format::Table,
        column: name,
        has_other_data: width > 1 || first_row > 1,
    })
}
