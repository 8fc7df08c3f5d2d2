//! The bytes of a file, as a stream whose start can be looked at first.

use crate::{Parsed, cause};
use std::io::{self, Cursor, Read};

pub struct Source<'a> {
    reader: Box<dyn Read + 'a>,
    /// Its length, where the file system or memory vouches for it. A header's word does not count.
    pub size: Option<u64>,
}

impl<'a> Source<'a> {
    pub fn new(reader: impl Read + 'a, size: Option<u64>) -> Self {
        Self { reader: Box::new(reader), size }
    }

    /// Takes its next `count` bytes, or as many as are left.
    pub fn next_bytes(&mut self, count: u64) -> Parsed<Vec<u8>> {
        let mut bytes = Vec::with_capacity(self.size.unwrap_or(0).min(count) as usize);
        self.by_ref().take(count).read_to_end(&mut bytes).map_err(cause)?;
        Ok(bytes)
    }

    /// The same bytes, which stay to be read.
    pub fn peek(&mut self, count: u64) -> Parsed<Vec<u8>> {
        let start = self.next_bytes(count)?;
        let rest = std::mem::replace(&mut self.reader, Box::new(io::empty()));
        self.reader = Box::new(Cursor::new(start.clone()).chain(rest));
        Ok(start)
    }

    /// Its length, for which a pipe must be read to its end.
    pub fn measure(&mut self) -> Parsed<u64> {
        if self.size.is_none() {
            let all = self.next_bytes(u64::MAX)?;
            (self.size, self.reader) = (Some(all.len() as u64), Box::new(Cursor::new(all)));
        }
        Ok(self.size.unwrap_or_default())
    }
}

impl Read for Source<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.reader.read(buffer)
    }
}
