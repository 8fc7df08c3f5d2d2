//! Reading a student's CUDA source just far enough to find its functions, launches and includes.

mod outline;
mod tokens;

pub use outline::{Function, Outline};
pub use tokens::{Token, closing, opening, tokens};

/// A file's text, whichever editor saved it. Bytes that are no UTF-8 are in comments, as a rule.
pub fn decode(bytes: &[u8]) -> String {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(
            &rest.as_chunks().0.iter().map(|&pair| unit(pair)).collect::<Vec<_>>(),
        )
    };
    match bytes {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => String::from_utf8_lossy(rest).into_owned(),
    }
    .replace("\r\n", "\n")
    .replace('\r', "\n")
}

/// The paths that `text` includes.
pub fn includes(text: &str) -> Vec<&str> {
    let lines = tokens(text).into_iter().filter_map(|token| token.text.strip_prefix('#'));
    let operands = lines.filter_map(|line| line.trim_start().strip_prefix("include"));
    operands.filter_map(|operand| operand.split(['"', '<', '>']).nth(1)).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_editors_file_reads_alike() {
        for bytes in [
            &b"a\nb"[..],
            b"\xEF\xBB\xBFa\r\nb",
            b"a\rb",
            b"\xFF\xFEa\0\n\0b\0",
            b"\xFE\xFF\0a\0\n\0b",
        ] {
            assert_eq!(super::decode(bytes), "a\nb");
        }
    }
}
