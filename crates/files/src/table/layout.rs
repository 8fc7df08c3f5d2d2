//! Finding a table's delimiter, its header below any title, and the wanted columns.

use super::notation::is_number;
use super::records::Record;
use super::top::{FIRST_ROWS, Top};
use crate::{Decimal, Parsed, ReadOptions, quoted};

/// Where several fit equally, the last wins.
const DELIMITERS: [u8; 4] = [b',', b'|', b';', b'\t'];

pub struct Layout {
    pub delimiter: u8,
    /// The line after the header, or 1 if there is none.
    pub first_line: usize,
    pub has_title: bool,
    pub width: usize,
    pub columns: Vec<Chosen>,
    pub note: Option<String>,
}

pub struct Chosen {
    pub index: usize,
    pub name: Option<String>,
    pub descending: Option<bool>,
}

/// A name or a number, and a direction.
fn wanted(part: &str) -> (&str, Option<bool>) {
    let (name, direction) = part.rsplit_once(':').unwrap_or((part, ""));
    match &*direction.trim().to_lowercase() {
        "asc" | "ascending" => (name, Some(false)),
        "desc" | "descending" => (name, Some(true)),
        _ => (part, None),
    }
}

/// `start` is the start of the file. None if that is a single row of numbers, and so a plain list.
pub fn find(start: &[u8], options: &ReadOptions) -> Parsed<Option<Layout>> {
    let commas_split = options.decimal != Some(Decimal::Comma);
    let tops = DELIMITERS.map(|delimiter| Top::new(start, delimiter, options));
    let score = |top: &&Top| {
        let has_keys = top.first_key < top.rows.len();
        (
            has_keys,
            top.fit(top.first_key, top.width, 0).1,
            top.width > 1,
            top.delimiter != b',',
            top.width,
        )
    };
    let candidates = tops.iter().filter(|top| commas_split || top.delimiter != b',');
    let Some(likeliest) = candidates.max_by_key(score) else { return Ok(None) };
    if let Some(line @ 1..) =
        options.header.filter(|&line| likeliest.header().is_none_or(|it| it.lines.start > line))
    {
        return Err(format!("--header names line {line}, and nothing is there"));
    }

    let is_list =
        likeliest.rows.len() <= 1 && likeliest.first_row == 0 && likeliest.delimiter == b',';
    let parts = match options.column.as_deref() {
        None if is_list => return Ok(None),
        None if likeliest.width > 1 => {
            let others = if likeliest.first_row == 0 && likeliest.delimiter == b',' {
                "; or give --format text if every number is a key, or --decimal comma if each line is one"
            } else {
                ""
            };
            return Err(format!(
                "it has the columns {}; choose with --column{others}",
                likeliest.columns()
            ));
        }
        None => Vec::new(),
        // A name may have a comma or a colon in it.
        Some(text) => [(text, None), wanted(text)]
            .into_iter()
            .find(|(name, _)| {
                name.contains([',', ':']) && header_with(&tops, name, options).is_some()
            })
            .map_or_else(|| text.split(',').map(wanted).collect(), |whole| vec![whole]),
    };

    let number =
        |name: &str, width| name.trim().parse().ok().filter(|number| (1..=width).contains(number));
    let unknown = |name: &str| {
        let is_far = options.header.is_none() && likeliest.first_key > FIRST_ROWS;
        let cure = match is_far {
            true => {
                format!(" in its first {FIRST_ROWS} rows; give the header's line with --header")
            }
            false => format!("; it has {}", likeliest.columns()),
        };
        format!("it has no column {}{cure}", quoted(name))
    };
    // A name shows where the header is.
    let named =
        parts.iter().map(|part| part.0).find(|name| number(name, likeliest.width).is_none());
    let (top, first_row, width) = match named {
        Some(name) => {
            let (top, header) = header_with(&tops, name, options).ok_or_else(|| unknown(name))?;
            (top, header + 1, top.rows[header].len())
        }
        None => (likeliest, likeliest.first_row, likeliest.width.max(1)),
    };
    let header = first_row.checked_sub(1).map(|row| &top.rows[row]);
    let is_guessed = named.is_none() && options.header.is_none();
    let choose = |&(name, descending): &(&str, Option<bool>)| {
        let index = match (
            &header.map_or(Vec::new(), |header| places(header, name))[..],
            number(name, width),
        ) {
            (&[index], _) => index,
            (&[], Some(number)) => {
                match top.doubt(number).filter(|_| is_guessed && options.column.is_some()) {
                    Some(doubt) => return Err(doubt),
                    None => number - 1,
                }
            }
            (&[], None) => return Err(unknown(name)),
            (several, _) => {
                let numbers =
                    Vec::from_iter(several.iter().take(30).map(|index| (index + 1).to_string()))
                        .join(" and ");
                return Err(format!(
                    "columns {numbers} are all named {}; give --column the number of one",
                    quoted(name)
                ));
            }
        };
        Ok(Chosen { index, name: header.map(|header| header.cell(index).into()), descending })
    };
    let parts = if parts.is_empty() { vec![("1", None)] } else { parts };
    let note = header.filter(|_| is_guessed && width == 1 && first_row > 1).map(|header| {
        format!("line {} is taken for the header, and all above it for a title; --header chooses another", header.lines.start)
    });
    Ok(Some(Layout {
        delimiter: top.delimiter,
        first_line: header.map_or(1, |header| header.lines.end),
        has_title: first_row > 1 || options.header > Some(1),
        width,
        columns: parts.iter().map(choose).collect::<Parsed<_>>()?,
        note,
    }))
}

/// The columns that have exactly this name, or else that have it but for letter case, spaces and NumPy's `# `.
fn places(header: &Record, name: &str) -> Vec<usize> {
    let simplified = |text: &str| {
        Vec::from_iter(text.trim_start_matches("# ").to_lowercase().split_whitespace()).join(" ")
    };
    let matching = |test: &dyn Fn(&str) -> bool| {
        Vec::from_iter((0..header.len()).filter(|&index| test(header.cell(index))))
    };
    let (exact, wanted) = (matching(&|text| text == name), simplified(name));
    if exact.is_empty() { matching(&|text| simplified(text) == wanted) } else { exact }
}

/// The delimiter and the row that best suit a header with `name` in it.
fn header_with<'t>(tops: &'t [Top], name: &str, options: &ReadOptions) -> Option<(&'t Top, usize)> {
    let mut candidates = Vec::new();
    for top in tops {
        let searched = match options.header {
            Some(_) => top.first_row,
            // A name that is a number, such as a year, must not be found in the data.
            None if is_number(name) => top.first_key + 1,
            None => FIRST_ROWS,
        };
        // Unless commas are decimal marks, a lone `a,b` is two names.
        let is_two = |row: &Record| {
            name.contains(',')
                && top.delimiter != b','
                && row.len() == 1
                && options.decimal != Some(Decimal::Comma)
        };
        let mut earlier = None::<(usize, usize)>;
        for (index, row) in
            top.rows.iter().enumerate().take(searched.min(FIRST_ROWS)).filter(|it| !is_two(it.1))
        {
            let Some(&column) = places(row, name).first() else { continue };
            // A title may repeat the name, but it is narrower than the header or directly above it.
            if earlier
                .replace((index, row.len()))
                .is_some_and(|(above, width)| width >= row.len() && above + 1 < index)
            {
                break;
            }
            let fit = top.fit(index + 1, row.len(), column);
            candidates.push((fit, top, index));
            if fit.0 {
                break;
            }
        }
    }
    candidates.into_iter().max_by_key(|candidate| candidate.0).map(|(_, top, row)| (top, row))
}
