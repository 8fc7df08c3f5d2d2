//! Turning text as editors and spreadsheets save it into UTF-8.

use crate::source::Source;
use crate::{Parsed, cause};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::borrow::Cow;
use std::io::Read;

/// The detector is slow, so it sees only this much of a file.
const SAMPLE_BYTES: usize = 1 << 20;

/// How files that are not text start, with what to do about them.
const NOT_TEXT: [(&[u8], &str); 5] = [
    (
        b"PK\x03\x04",
        "a zip archive, such as .npz or .xlsx; leave out --format, or save the sheet as CSV",
    ),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd; unpack it"),
    (b"PAR1", "a Parquet file; read it in Python, and sort its column with the gpusort module"),
    (b"\x80\x04\x95", "a Python pickle, which is never loaded; save the keys with np.save"),
    (b"\x80\x05\x95", "a Python pickle, which is never loaded; save the keys with np.save"),
];

/// The encoding of a file that starts so and has no byte-order mark, as a browser would guess it.
fn guess(start: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&start[..start.len().min(SAMPLE_BYTES)], start.len() < SAMPLE_BYTES);
    detector.guess(None, Utf8Detection::Allow)
}

/// Any file's text, and whether it was well-formed Unicode.
pub fn decode(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    let (text, encoding, has_errors) = guess(bytes).decode(bytes);
    (text, encoding.output_encoding() == UTF_8 && !has_errors)
}

/// The text of a file of keys, as a stream of UTF-8.
pub fn decoded(mut source: Source) -> Parsed<impl Read> {
    let start = source.peek(SAMPLE_BYTES as u64)?;
    if let Some((_, what)) = NOT_TEXT.iter().find(|(magic, _)| start.starts_with(magic)) {
        return Err(format!("it is {what}"));
    }
    let encoding = guess(&start);
    if encoding.decode(&start).0.contains('\0') {
        return Err("it is binary, not text; for headerless keys give --format bin and --type, and save UTF-16 with a byte-order mark".into());
    }
    Ok(DecodeReaderBytesBuilder::new().encoding(Some(encoding)).bom_override(true).build(source))
}

/// All of that text, with a line feed in each line's end.
pub fn read_text(source: Source) -> Parsed<String> {
    let mut text = String::with_capacity(source.size.unwrap_or(0) as usize);
    decoded(source)?.read_to_string(&mut text).map_err(cause)?;
    Ok(if text.contains('\n') { text } else { text.replace('\r', "\n") })
}
