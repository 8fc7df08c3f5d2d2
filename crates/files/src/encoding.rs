//! Turning text as editors and spreadsheets save it into UTF-8 with plain line ends.

use crate::Parsed;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::UTF_8;
use std::borrow::Cow;

/// The detector is slow, so it sees only this much of a file.
const SAMPLE_BYTES: usize = 1 << 20;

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

/// Any file's text, by its byte-order mark or else as a browser would guess its encoding, and whether
/// it was well-formed Unicode.
pub fn decode(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[..bytes.len().min(SAMPLE_BYTES)], bytes.len() <= SAMPLE_BYTES);
    let (text, encoding, has_errors) = detector.guess(None, Utf8Detection::Allow).decode(bytes);
    (text, encoding.output_encoding() == UTF_8 && !has_errors)
}

/// The text of a file of keys.
pub fn normalise(bytes: &[u8]) -> Parsed<Cow<'_, str>> {
    if let Some((_, what)) = NOT_TEXT.iter().find(|(magic, _)| bytes.starts_with(magic)) {
        return Err(format!("it is {what}"));
    }
    let (text, _) = decode(bytes);
    if text.contains('\0') {
        return Err("it is binary, not text; for headerless keys give --format bin and --type, and save UTF-16 with a byte-order mark".into());
    }
    Ok(if text.contains('\n') { text } else { text.replace('\r', "\n").into() })
}
