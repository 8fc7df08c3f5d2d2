//! Choosing a reader for a file.

use crate::format::type_in_name;
use crate::{Error, Format, Keys, Parsed, Result, binary, encoding, npy, table, text};
use gpusort_keys::KeyType;
use std::io::Read;
use std::path::Path;

/// The mark between a number's whole part and its fraction.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Decimal {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

/// What a file may not say about itself.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The format, if it is not the one that the name implies.
    pub format: Option<Format>,
    /// The type of the keys. Headerless files need it; for text it is otherwise inferred.
    pub key: Option<KeyType>,
    /// A table's column: its name in any letter case, or its number from 1.
    pub column: Option<String>,
    /// A table's decimal mark, where its numbers leave doubt.
    pub decimal: Option<Decimal>,
}

/// What was read.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct KeyFile {
    /// The keys, in the file's order.
    pub keys: Keys,
    /// The format that they were read as.
    pub format: Format,
    /// The name of their column, if they had one.
    pub column: Option<String>,
    /// Whether the file has other columns, a title or comments, which writing the keys over it would lose.
    pub has_other_data: bool,
}

impl KeyFile {
    pub(crate) fn plain(keys: Keys, format: Format) -> Self {
        Self { keys, format, column: None, has_other_data: false }
    }
}

/// Reads the keys of a file, or of standard input if `path` is `-`.
pub fn read(path: &Path, options: &ReadOptions) -> Result<KeyFile> {
    let bytes = if path == "-" {
        let mut bytes = Vec::new();
        std::io::stdin().read_to_end(&mut bytes).map(|_| bytes)
    } else {
        std::fs::read(path)
    };
    parse(bytes.map_err(|error| Error::reading(path, error))?, path, options)
}

/// Reads the keys in `bytes`, as if they were a file called `name`.
pub fn parse(bytes: Vec<u8>, name: &Path, options: &ReadOptions) -> Result<KeyFile> {
    let format = options.format.map_or_else(|| recognise(&bytes, name, options), Ok);
    format
        .and_then(|format| parse_as(format, bytes, name, options))
        .map_err(|cause| Error::reading(name, cause))
}

fn recognise(bytes: &[u8], name: &Path, options: &ReadOptions) -> Parsed<Format> {
    let counts_itself = |key: KeyType| {
        let count = bytes.first_chunk().map(|&count| u128::from(u64::from_le_bytes(count)));
        count.is_some_and(|count| 8 + count * key.bytes() as u128 == bytes.len() as u128)
    };
    let wants_table = options.column.is_some() || options.decimal == Some(Decimal::Comma);
    Ok(match Format::of_name(name) {
        _ if bytes.starts_with(npy::MAGIC) => Format::Npy,
        Format::Binary if type_in_name(name).is_some_and(counts_itself) => {
            match options.key {
                None => Format::Sosd,
                Some(_) => return Err(
                    "its first 8 bytes could be SOSD's count; give --format sosd or --format bin"
                        .into(),
                ),
            }
        }
        Format::Text if wants_table => Format::Table,
        named => named,
    })
}

fn parse_as(format: Format, bytes: Vec<u8>, name: &Path, options: &ReadOptions) -> Parsed<KeyFile> {
    if format != Format::Table
        && (options.column.is_some() || options.decimal == Some(Decimal::Comma))
    {
        return Err("--column and --decimal are for tables, and this is not read as one".into());
    }
    let keys = match format {
        Format::Table => return table::parse(&encoding::normalise(&bytes)?, options),
        Format::Text | Format::CountedText => {
            return text::parse(&encoding::normalise(&bytes)?, options.key, format);
        }
        Format::Npy => npy::parse(&bytes),
        Format::Binary => binary::headerless(&bytes, options.key),
        Format::Sosd => binary::sosd(&bytes, type_in_name(name).or(options.key)),
    }?;
    match options.key {
        Some(key) if key != keys.key_type() => {
            Err(format!("it holds {} keys, not {key}; leave out --type", keys.key_type()))
        }
        _ => Ok(KeyFile::plain(keys, format)),
    }
}
