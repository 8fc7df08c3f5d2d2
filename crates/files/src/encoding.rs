//! Turning text as editors and spreadsheets save it into UTF-8 with plain line ends.

use crate::Parsed;

/// How files that are not text start, with what to do about them.
const NOT_TEXT: [(&[u8], &str); 6] = [
    (
        b"PK\x03\x04",
        "a zip archive, such as .npz or .xlsx; save one array as .npy, or the sheet as CSV",
    ),
    (b"\x1f\x8b", "compressed with gzip; unpack it"),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd; unpack it"),
    (b"PAR1", "a Parquet file; save the column as .npy or CSV"),
    (b"\x80\x04\x95", "a Python pickle, which is never loaded; save the keys with np.save"),
    (b"\x80\x05\x95", "a Python pickle, which is never loaded; save the keys with np.save"),
];

pub fn normalise(bytes: Vec<u8>) -> Parsed<String> {
    if let Some((_, what)) = NOT_TEXT.iter().find(|(magic, _)| bytes.starts_with(magic)) {
        return Err(format!("it is {what}"));
    }
    let mut text = match bytes[..] {
        [0xFF, 0xFE, ..] | [1..=0x7F, 0, 1..=0x7F, 0, ..] => utf16(&bytes, u16::from_le_bytes)?,
        [0xFE, 0xFF, ..] | [0, 1..=0x7F, 0, 1..=0x7F, ..] => utf16(&bytes, u16::from_be_bytes)?,
        // What is not UTF-8 is most likely Latin-1, and its digits are the same.
        _ => String::from_utf8(bytes)
            .unwrap_or_else(|error| error.as_bytes().iter().copied().map(char::from).collect()),
    };
    if text.contains('\0') {
        return Err(
            "it is binary, not text; for headerless keys give --format bin and --type".into()
        );
    }
    text.drain(..text.len() - text.trim_start_matches('\u{FEFF}').len());
    if !text.contains('\n') && text.contains('\r') {
        text = text.replace('\r', "\n");
    }
    Ok(text)
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Parsed<String> {
    let (pairs, []) = bytes.as_chunks() else {
        return Err("it is UTF-16, and truncated within a character".into());
    };
    let characters = char::decode_utf16(pairs.iter().copied().map(unit));
    Ok(characters.map(|decoded| decoded.unwrap_or(char::REPLACEMENT_CHARACTER)).collect())
}
