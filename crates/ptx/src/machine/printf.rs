//! A kernel's `printf`. Each conversion is done by the host's own, as it is with a GPU.

use std::ffi::{c_char, c_int};

/// The longest format, string or converted value.
pub const LONGEST: usize = 4096;

#[cfg_attr(target_env = "msvc", link(name = "legacy_stdio_definitions"))]
unsafe extern "C" {
    fn snprintf(buffer: *mut c_char, size: usize, format: *const c_char, ...) -> c_int;
}

/// The arguments, each aligned to its size.
struct Values<'a>(&'a [u8], usize);

impl Values<'_> {
    fn next(&mut self, bytes: usize) -> u64 {
        self.1 = self.1.next_multiple_of(bytes) + bytes;
        let value = self.0.get(self.1 - bytes..self.1).unwrap_or_default();
        value.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte))
    }
}

/// `text_at` gives the string at an address.
pub fn format(format: &[u8], values: &[u8], mut text_at: impl FnMut(u64) -> Vec<u8>) -> Vec<u8> {
    let (mut text, mut values, mut rest) = (Vec::new(), Values(values, 0), format.iter().copied());
    while let Some(byte) = rest.next() {
        if byte != b'%' {
            text.push(byte);
            continue;
        }
        let (mut form, mut bytes) = (b"%".to_vec(), 4);
        let conversion = loop {
            match rest.next() {
                Some(b'*') => {
                    form.extend((values.next(4) as i32).clamp(-999, 999).to_string().bytes())
                }
                Some(b'l' | b'z' | b'j' | b't') => bytes = 8,
                Some(b'h') => {}
                Some(flag @ (b'0'..=b'9' | b'.' | b'-' | b'+' | b'#' | b' ')) if form.len() < 8 => {
                    form.push(flag)
                }
                other => break other.unwrap_or(b'%'),
            }
        };
        let mut buffer = [0u8; LONGEST];
        let ending = |length: &str| [&form, length.as_bytes(), &[conversion, 0]].concat();
        let (to, long, plain) = (buffer.as_mut_ptr().cast(), ending("ll"), ending(""));
        let (long, plain) = (long.as_ptr().cast(), plain.as_ptr().cast());
        // SAFETY: each form ends in a NUL, and has one conversion, which takes the type that it is given.
        let len = unsafe {
            match conversion {
                b'd' | b'i' if bytes == 4 => snprintf(to, LONGEST, plain, values.next(4) as c_int),
                b'd' | b'i' | b'u' | b'x' | b'X' | b'o' => {
                    snprintf(to, LONGEST, long, values.next(bytes))
                }
                b'c' => snprintf(to, LONGEST, plain, values.next(4) as c_int),
                b'p' => snprintf(to, LONGEST, plain, values.next(8) as *const u8),
                b's' => snprintf(
                    to,
                    LONGEST,
                    plain,
                    [text_at(values.next(8)), vec![0]].concat().as_ptr(),
                ),
                b'f' | b'F' | b'e' | b'E' | b'g' | b'G' | b'a' | b'A' => {
                    snprintf(to, LONGEST, plain, f64::from_bits(values.next(8)))
                }
                _ => snprintf(to, LONGEST, c"%c".as_ptr(), c_int::from(conversion)),
            }
        };
        text.extend(&buffer[..(len.max(0) as usize).min(LONGEST - 1)]);
    }
    text
}
