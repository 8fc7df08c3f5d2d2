//! Choosing a reader for a file.

use crate::format::type_in_name;
use crate::source::Source;
use crate::{Decimal, Error, Format, KeyFile, Missing, Parsed, Purpose, ReadOptions, Result};
use crate::{binary, cause, encoding, npy, npz, table, text};
use gpusort_keys::KeyType;
use std::fs::File;
use std::path::Path;

const GZIP: &[u8] = b"\x1f\x8b\x08";

/// Reads the keys of a file, or of standard input if `path` is `-`.
pub fn read(path: &Path, options: &ReadOptions) -> Result<KeyFile> {
    let open = || {
        if path == "-" {
            return Ok(Source::new(std::io::stdin().lock(), None));
        }
        let file = File::open(path)?;
        let size = Some(file.metadata()?).filter(|it| it.is_file()).map(|it| it.len());
        std::io::Result::Ok(Source::new(file, size))
    };
    let read = open().map_err(cause).and_then(|source| read_from(source, path, options));
    read.map_err(|cause| Error::reading(path, cause))
}

/// Reads the keys in `bytes`, as if they were a file called `name`.
pub fn parse(bytes: &[u8], name: &Path, options: &ReadOptions) -> Result<KeyFile> {
    read_from(Source::new(bytes, Some(bytes.len() as u64)), name, options)
        .map_err(|cause| Error::reading(name, cause))
}

fn read_from(mut source: Source, name: &Path, options: &ReadOptions) -> Parsed<KeyFile> {
    // Binary keys can start with any bytes, so for them only the name counts.
    let named = options.format.unwrap_or(Format::of_name(name));
    let is_raw = matches!(named, Format::Binary | Format::Sosd) && !Format::is_gzipped(name);
    if !is_raw && source.peek(GZIP.len() as u64)? == GZIP {
        source = Source::new(flate2::read::MultiGzDecoder::new(source), None);
    }
    let format = options.format.map_or_else(|| recognise(&mut source, name, options), Ok)?;
    let is_text = matches!(format, Format::Text | Format::CountedText);
    let for_tables = [
        ("--column", options.column.is_some() && format != Format::Npz),
        ("--header", options.header.is_some()),
        ("--rows", options.purpose == Purpose::Rows),
        ("--decimal", options.decimal == Some(Decimal::Comma) && !is_text),
    ];
    if let Some((flag, _)) = for_tables.iter().find(|it| it.1 && format != Format::Table) {
        return Err(format!("{flag} is for tables, and this is not read as one"));
    }
    let file = match format {
        Format::Table => return table::parse(source, options),
        Format::Text | Format::CountedText => {
            let text = encoding::read_text(source)?;
            // With a key to a line, it is a table whose empty lines and `NA`s can be placed.
            if options.missing != Missing::Error && format == Format::Text && text::is_column(&text)
            {
                return table::parse(Source::new(text.as_bytes(), None), options);
            }
            return text::parse(&text, options, format);
        }
        Format::Npy => npy::parse(source)?,
        Format::Npz => npz::parse(source, options.column.as_deref())?,
        Format::Binary => KeyFile::new(binary::headerless(source, options.key)?, format),
        Format::Sosd => {
            KeyFile::new(binary::sosd(source, type_in_name(name).or(options.key))?, format)
        }
    };
    match (options.key, file.columns[0].keys.key_type()) {
        (Some(key), own) if key != own => {
            Err(format!("it holds {own} keys, not {key}; leave out --type"))
        }
        _ => Ok(file),
    }
}

fn recognise(source: &mut Source, name: &Path, options: &ReadOptions) -> Parsed<Format> {
    let start = source.peek(size_of::<u64>() as u64)?;
    let mut counts_itself = |key: KeyType| {
        let count = start.first_chunk().map(|&count| u128::from(u64::from_le_bytes(count)));
        let size = u128::from(source.measure()?);
        Parsed::Ok(count.is_some_and(|count| 8 + count * key.bytes() as u128 == size))
    };
    let wants_table = options.column.is_some()
        || options.header.is_some()
        || options.decimal == Some(Decimal::Comma)
        || options.purpose == Purpose::Rows;
    Ok(match Format::of_name(name) {
        _ if start.starts_with(npy::MAGIC) => Format::Npy,
        Format::Binary if type_in_name(name).map_or(Ok(false), &mut counts_itself)? => {
            if options.key.is_some() {
                return Err(
                    "its first 8 bytes could be SOSD's count; give --format sosd or --format bin"
                        .into(),
                );
            }
            Format::Sosd
        }
        Format::Text | Format::Table | Format::Npy if start.starts_with(npz::MAGIC) => Format::Npz,
        Format::Text if wants_table => Format::Table,
        named => named,
    })
}
