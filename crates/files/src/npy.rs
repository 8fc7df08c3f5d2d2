//! NumPy's `.npy`: a magic string, a version, a Python dictionary as text, and the array's bytes.

use crate::{Keys, Parsed, binary, quoted};
use gpusort_keys::KeyType;

pub const MAGIC: &[u8] = b"\x93NUMPY";

/// The data starts at a multiple of this.
const ALIGNMENT: usize = 64;

pub fn parse(bytes: &[u8]) -> Parsed<Keys> {
    const TRUNCATED: &str = "it is truncated within its header";
    let rest = bytes.strip_prefix(MAGIC).ok_or("it does not start as a .npy file does")?;
    let (&[major, _], rest) = rest.split_first_chunk().ok_or(TRUNCATED)?;
    let length_bytes = match major {
        1 => 2,
        2 | 3 => 4,
        _ => return Err(format!("it has .npy version {major}; versions 1 to 3 are known")),
    };
    let (length, rest) = rest.split_at_checked(length_bytes).ok_or(TRUNCATED)?;
    let length = length.iter().rev().fold(0, |sum, &byte| sum << 8 | usize::from(byte));
    let (header, data) = rest.split_at_checked(length).ok_or(TRUNCATED)?;

    let header = String::from_utf8_lossy(header);
    let (key, big_endian) = element(field(&header, "descr")?)?;
    binary::counted(data, key, count(field(&header, "shape")?)?, big_endian)
}

/// The header's text from the value of `name` on.
fn field<'a>(header: &'a str, name: &str) -> Parsed<&'a str> {
    let after = |quote| header.split_once(&format!("{quote}{name}{quote}"));
    let value = after('\'')
        .or_else(|| after('"'))
        .and_then(|(_, rest)| rest.trim_start().strip_prefix(':'));
    value.map(str::trim_start).ok_or_else(|| format!("its header has no `{name}`"))
}

fn element(descr: &str) -> Parsed<(KeyType, bool)> {
    if descr.starts_with(['[', '{']) {
        return Err(
            "it holds a structured array; save one field, as np.save(path, array['name'])".into()
        );
    }
    let descr = descr.split(['\'', '"']).nth(1).ok_or("its header's `descr` is not a string")?;
    let big_endian =
        descr.starts_with('>') || descr.starts_with('=') && cfg!(target_endian = "big");
    let code = descr.trim_start_matches(['<', '>', '|', '=']);
    if code.starts_with('O') {
        return Err(
            "it holds pickled Python objects, which are never loaded; save numbers, with astype"
                .into(),
        );
    }
    let key = KeyType::ALL.iter().find(|&&key| key != KeyType::Bf16 && code_of(key) == code).ok_or_else(|| {
        format!(
            "its elements have the type {}; convert them with astype to an integer or a float of up to 64 bits",
            quoted(descr)
        )
    })?;
    Ok((*key, big_endian))
}

fn code_of(key: KeyType) -> String {
    format!("{}{}", &key.name()[..1], key.bytes())
}

/// Dimensions of 1 are ignored, so a row or a column is an array of keys too.
fn count(shape: &str) -> Parsed<u128> {
    const MALFORMED: &str = "its header's `shape` is not a tuple of lengths";
    let (shape, _) =
        shape.strip_prefix('(').and_then(|rest| rest.split_once(')')).ok_or(MALFORMED)?;
    let lengths = shape.split(',').map(str::trim).filter(|length| !length.is_empty());
    // Python 2 wrote an L after a long integer.
    let lengths = lengths.map(|length| length.trim_end_matches('L').parse().map_err(|_| MALFORMED));
    let mut lengths: Vec<u128> = lengths.collect::<Result<_, _>>()?;
    lengths.retain(|&length| length != 1);
    match lengths[..] {
        [] => Ok(1),
        [length] => Ok(length),
        _ => Err(format!(
            "its array has the shape {}, and keys have one dimension; save array.ravel()",
            quoted(format!("({shape})"))
        )),
    }
}

/// What goes before the little-endian bytes of `keys`.
pub fn header(keys: &Keys) -> Vec<u8> {
    let order = if keys.key_type().bytes() == 1 { '|' } else { '<' };
    let (code, len) = (code_of(keys.key_type()), keys.len());
    let text = format!("{{'descr': '{order}{code}', 'fortran_order': False, 'shape': ({len},), }}");
    let before = MAGIC.len() + 4;
    let length = (before + text.len() + 1).next_multiple_of(ALIGNMENT) - before;
    let padded = format!("{text:0$}\n", length - 1);
    [MAGIC, &[1, 0], &(length as u16).to_le_bytes(), padded.as_bytes()].concat()
}
