//! One column of a CSV or TSV.

mod layout;
mod notation;

use crate::numbers::{self, Refusal};
use crate::{Format, KeyFile, Parsed, ReadOptions, quoted};
use layout::Layout;
use notation::Hints;

/// What a spreadsheet calls a row near the end that sums the others.
const TOTALS: [&str; 6] = ["total", "totals", "subtotal", "grand total", "sum", "summe"];
const LAST_ROWS: usize = 3;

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

    /// The next row, with its line and its text. UTF-8 text in memory gives the reader no cause for an error.
    fn advance(&mut self) -> Option<(usize, &'a [u8], &csv::StringRecord)> {
        while self.reader.read_record(&mut self.row).ok()? {
            let last = (0..self.row.len()).rfind(|&index| !cell(&self.row, index).is_empty());
            let (Some(last), Some(position)) = (last, self.row.position()) else { continue };
            // The position is where reading began, before any empty lines.
            let rest = self.text.bytes().skip(position.byte() as usize);
            let empty =
                rest.take_while(|byte| b"\r\n".contains(byte)).filter(|&byte| byte == b'\n');
            let line = position.line() as usize + empty.count();
            let raw = &self.text.as_bytes()
                [position.byte() as usize..self.reader.position().byte() as usize];
            self.row.truncate(last + 1);
            return Some((line, raw, &self.row));
        }
        None
    }
}

/// The reader leaves the quotes on a cell that starts with a space.
fn cell(row: &csv::StringRecord, index: usize) -> &str {
    let text = row.get(index).unwrap_or_default().trim();
    text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).map_or(text, str::trim)
}

/// Whether each quoted cell of a row's text ends as a cell should. The reader forgives a stray quote,
/// and takes the rows after it for one cell.
fn is_well_quoted(mut raw: &[u8], delimiter: u8) -> bool {
    let ends_cell = |byte: &u8| [delimiter, b'\r', b'\n'].contains(byte);
    while !raw.is_empty() {
        while let Some(inner) = raw.strip_prefix(b"\"") {
            let Some(quote) = inner.iter().position(|&byte| byte == b'"') else { return false };
            raw = &inner[quote + 1..];
            if raw.first().is_some_and(|next| !ends_cell(next) && !b"\" ".contains(next)) {
                return false;
            }
        }
        raw = &raw[raw.iter().position(ends_cell).map_or(raw.len(), |end| end + 1)..];
    }
    true
}

/// Why a row cannot give a key, if it cannot.
fn fault(
    row: &csv::StringRecord,
    raw: &[u8],
    layout: &Layout,
    options: &ReadOptions,
) -> Option<String> {
    let (own, width, delimiter) = (cell(row, layout.column), layout.width, layout.delimiter);
    let is_bare = |c: char| c.is_ascii_digit() || c == ' ';
    if row.as_slice().contains('\n') && !is_well_quoted(raw, delimiter) {
        Some(" opens a quote that does not close with its cell".into())
    } else if row.len() > width {
        let (cells, delimiter) = (row.len(), char::from(delimiter));
        Some(format!(
            " has {cells} cells, and the table has {width}; quote any cell with {delimiter:?} in it"
        ))
    } else if own.is_empty() {
        Some(" has no key in its column; delete the row, or write nan".into())
    } else if own.contains('\n') {
        Some(format!(": {} is not a number", quoted(own)))
    } else if width == 1
        && options.decimal.is_none()
        && own.contains(' ')
        && own.chars().all(is_bare)
    {
        Some(format!(
            ": {} could be one number or two; give --decimal point if it is one. Spaces do not part columns",
            quoted(own)
        ))
    } else {
        None
    }
}

pub fn parse(text: &str, options: &ReadOptions) -> Parsed<KeyFile> {
    let Some(layout) = layout::find(text, options)? else {
        return crate::text::parse(text, options.key, Format::Table);
    };
    let (mut cells, mut lines, mut total) = (String::new(), Vec::new(), None);
    let (mut rows, mut hints) = (Rows::new(text, layout.delimiter), Hints::new(layout.delimiter));
    (0..layout.first_row).for_each(|_| _ = rows.advance());
    while let Some((line, raw, row)) = rows.advance() {
        if let Some(fault) = fault(row, raw, &layout, options) {
            return Err(format!("line {line}{fault}"));
        }
        hints.take(row);
        let is_total = |text: &str| {
            TOTALS
                .iter()
                .any(|label| text.trim_ascii().trim_end_matches(':').eq_ignore_ascii_case(label))
        };
        total = row.iter().any(is_total).then_some(lines.len()).or(total);
        cells.extend([cell(row, layout.column), "\n"]);
        lines.push(line);
    }
    if let Some(line) =
        total.filter(|index| index + LAST_ROWS >= lines.len()).map(|index| lines[index])
    {
        return Err(format!(
            "line {line} is a total, which would be sorted as a key; delete or rename it"
        ));
    }

    let plain = notation::to_plain(cells, options.decimal, &hints)
        .map_err(|(index, message)| format!("line {}: {message}", lines[index]))?;
    let keys = numbers::parse(&plain, options.key).map_err(|Refusal { offset, message }| {
        format!("line {}: {message}", lines[plain[..offset].matches('\n').count()])
    })?;
    let has_other_data = layout.width > 1 || layout.first_row > 1;
    Ok(KeyFile { keys, format: Format::Table, column: layout.name, has_other_data })
}
