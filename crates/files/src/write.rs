//! Writing keys in the format that a name implies.

use crate::format::type_in_name;
use crate::{Error, Format, Keys, Result, binary, npy, write_whole};
use gpusort_keys::{Bits, KeyType, with_bits};
use rayon::prelude::*;
use std::io::{self, Write};
use std::path::Path;

/// The keys that one task formats, and the tasks whose text is held at once.
const CHUNK: usize = 1 << 14;
const CHUNKS_AT_ONCE: usize = 64;

/// Names that promise a format other than text.
const UNWRITTEN: [&str; 8] = ["npz", "gz", "zst", "zip", "xlsx", "parquet", "json", "pkl"];

/// Writes `keys` to `path`, whole or not at all. A table gets the header `column`, if there is one.
pub fn write(path: &Path, format: Format, keys: &Keys, column: Option<&str>) -> Result<()> {
    let (key, named) = (keys.key_type(), type_in_name(path));
    if let Some(named) =
        named.filter(|&named| matches!(format, Format::Sosd | Format::Binary) && named != key)
    {
        return Err(Error::writing(path, format!("its name says {named}, and the keys are {key}")));
    }
    if format == Format::Npy && key == KeyType::Bf16 {
        return Err(Error::writing(path, "NumPy has no type for bf16; name it .bin, .csv or .txt"));
    }
    let has_extension =
        |other: &&str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(other));
    if let Some(other) = UNWRITTEN.into_iter().find(has_extension) {
        return Err(Error::writing(
            path,
            format!(".{other} is not written; name it .npy, .bin, .csv or .txt"),
        ));
    }
    write_whole(path, |file| {
        match format {
            Format::Npy => write_binary(file, &npy::header(keys), keys),
            Format::Binary => write_binary(file, &[], keys),
            Format::Sosd => write_binary(file, &(keys.len() as u64).to_le_bytes(), keys),
            Format::Text => write_text(file, keys),
            Format::CountedText => {
                writeln!(file, "{}", keys.len()).and_then(|()| write_text(file, keys))
            }
            Format::Table => {
                column.map_or(Ok(()), |name| writeln!(file, "{}", header_cell(name)))?;
                write_text(file, keys)
            }
        }?;
        // It may be about to replace the only copy of the input.
        if file.metadata()?.is_file() { file.sync_all() } else { Ok(()) }
    })
}

/// Quoted if need be, and never taken for a formula by a spreadsheet.
fn header_cell(name: &str) -> String {
    let guard = if name.starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    if name.contains([',', ';', '|', '\t', '"', '\n', '\r']) {
        format!("\"{guard}{}\"", name.replace('"', "\"\""))
    } else {
        format!("{guard}{name}")
    }
}

fn write_binary(to: &mut impl Write, header: &[u8], keys: &Keys) -> io::Result<()> {
    to.write_all(header)?;
    keys.bytes().chunks(CHUNK * CHUNKS_AT_ONCE).try_for_each(|chunk| {
        let mut chunk = chunk.to_vec();
        binary::reorder(&mut chunk, keys.key_type(), false);
        to.write_all(&chunk)
    })
}

/// One key a line, in the shortest form that reads back as the same number.
pub fn write_text(to: &mut impl Write, keys: &Keys) -> io::Result<()> {
    let key = keys.key_type();
    with_bits!(key, B => {
        for batch in bytemuck::cast_slice::<_, B>(keys.bytes()).chunks(CHUNK * CHUNKS_AT_ONCE) {
            let texts: Vec<String> = batch.par_chunks(CHUNK).map(|chunk| lines(chunk, key)).collect();
            texts.iter().try_for_each(|text| to.write_all(text.as_bytes()))?;
        }
    });
    to.flush()
}

fn lines<B: Bits>(keys: &[B], key: KeyType) -> String {
    let (mut text, mut integers, mut floats) =
        (String::new(), itoa::Buffer::new(), ryu::Buffer::new());
    let unused = 64 - key.bits();
    for bits in keys.iter().map(|bits| bits.to_word()) {
        let number = match key {
            _ if let Some(float) = key.short_float(bits) => floats.format(float),
            KeyType::F64 => floats.format(f64::from_bits(bits)),
            _ if key.is_signed() => integers.format((bits << unused) as i64 >> unused),
            _ => integers.format(bits),
        };
        text.push_str(match number {
            "NaN" if bits & key.top_bit() != 0 => "-nan",
            "NaN" => "nan",
            _ => number,
        });
        text.push('\n');
    }
    text
}
