//! One column of a CSV or TSV.

mod layout;
mod notation;

use crate::numbers::{self, Refusal};
use crate::{Format, KeyFile, Parsed, ReadOptions, quoted};
use layout::Layout;

/// What a spreadsheet calls a last row that sums the others.
const TOTALS: [&str; 4] = ["total", "totals", "grand total", "sum"];

/// Reads the rows that hold something, without the empty cells at their ends.
struct Rows<'a> {
    text: &'a str,
    reader: csv::Reader<&'a [u8]>,
    row: csv::StringRecord,
}

impl<'a> Rows<'a> {
    fn new(text: &'a str, delimiter: u8) -> Self {
        let mut builder = csv::ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(delimiter);
        Self { text, reader: builder.from_reader(text.as_bytes()), row: Default::default() }
    }

    /// The next row and its line. UTF-8 text in memory gives the reader no cause for an error.
    fn advance(&mut self) -> Option<(usize, &csv::StringRecord)> {
        while self.reader.read_record(&mut self.row).ok()? {
            let last = (0..self.row.len()).rfind(|&index| !cell(&self.row, index).is_empty());
            let (Some(last), Some(position)) = (last, self.row.position()) else { continue };
            // The position is where reading began, before any empty lines.
            let rest = self.text.bytes().skip(position.byte() as usize);
            let empty =
                rest.take_while(|byte| b"\r\n".contains(byte)).filter(|&byte| byte == b'\n');
            let line = position.line() as usize + empty.count();
            self.row.truncate(last + 1);
            return Some((line, &self.row));
        }
        None
    }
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
    let (mut rows, mut ends_in_total) = (Rows::new(text, delimiter), false);
    let quote_is_open = text.matches('"').count() % 2 == 1;
    (0..first_row).for_each(|_| _ = rows.advance());
    while let Some((line, row)) = rows.advance() {
        if row.len() > width {
            return Err(format!(
                "line {line} has {} cells, and the table has {width}; quote any cell with {:?} in it",
                row.len(),
                char::from(delimiter)
            ));
        }
        if quote_is_open && row.as_slice().contains('\n') {
            return Err(format!("line {line} opens a quote that is never closed"));
        }
        let own = cell(row, column);
        if own.is_empty() {
            return Err(format!(
                "line {line} has no key in its column; delete the row, or write nan"
            ));
        } else if own.contains('\n') {
            return Err(format!("line {line}: {} is not a number", quoted(own)));
        }
        has_decimal_commas |=
            row.as_slice().contains(',') && row.iter().any(notation::has_decimal_comma);
        ends_in_total = TOTALS
            .iter()
            .any(|label| cell(row, 0).trim_end_matches(':').eq_ignore_ascii_case(label));
        cells.extend([own, "\n"]);
        lines.push(line);
    }

    if let Some(line) = lines.last().filter(|_| ends_in_total) {
        return Err(format!(
            "line {line} is a total, which would be sorted as a key; delete or rename it"
        ));
    }

    let plain = notation::to_plain(cells, options.decimal, delimiter, has_decimal_commas)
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
