//! One run: what a submission is given, and the verdict on what comes back.

mod arrays;
mod program;
mod verdict;

pub use arrays::GUARD_BYTES;
pub use verdict::first_difference;

use crate::assignment::{Assignment, Part};
use crate::child::Invocation;
use crate::fault::Fault;
use crate::input::{Columns, Input};
use gpusort_keys::KeyType;

/// Its answer is worked out before the submission sees the input.
pub struct Trial<'a> {
    pub part: &'a Part,
    pub input: &'a Input,
    pub expected: Columns,
    /// A function's arrays, with their guards. For a program, the contents of its input.
    pub given: Vec<Vec<u8>>,
    pub invocation: Option<Invocation>,
}

fn packed(of: KeyType, words: impl IntoIterator<Item = u64>) -> Vec<u8> {
    words.into_iter().flat_map(|word| word.to_le_bytes().into_iter().take(of.bytes())).collect()
}

fn unpacked(of: KeyType, bytes: &[u8]) -> Vec<u64> {
    let word = |bytes: &[u8]| bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
    bytes.chunks_exact(of.bytes()).map(word).collect()
}

impl Columns {
    /// As they lie in memory.
    pub fn packed(&self, part: &Part) -> [Vec<u8>; 2] {
        [
            packed(part.key, self.keys.iter().copied()),
            packed(part.value().unwrap_or(part.key), self.values.iter().copied()),
        ]
    }
}

impl<'a> Trial<'a> {
    pub fn new(assignment: &'a Assignment, input: &'a Input) -> Self {
        let (part, expected) = (&assignment.parts[input.callee.part], input.answer(assignment));
        let (given, invocation) = match part.as_program() {
            Some(own) => (
                vec![program::input(own, part.key, &input.columns.keys)],
                Some(program::invocation(own, part, input)),
            ),
            None => (arrays::lay_out(assignment, input, expected.keys.len()), None),
        };
        Self { part, input, expected, given, invocation }
    }

    /// `returned` are the arrays as the submission left them, or a program's output. With a fault comes the result,
    /// if there is one to show.
    pub fn judge(&self, returned: &[Vec<u8>]) -> Result<(), (Fault, Option<Columns>)> {
        let (got, unwritten) = match self.part.as_program() {
            Some(own) => {
                let keys = program::output(own, self.part.key, &returned[0], &self.expected.keys);
                (Columns { keys: keys.map_err(|fault| (fault, None))?, values: Vec::new() }, 0)
            }
            None => {
                let got = arrays::result(self.part, returned);
                if let Err(fault) = arrays::check_untouched(self.part, &self.given, returned) {
                    return Err((fault, Some(got)));
                }
                let unwritten = arrays::unwritten(self.part, &self.given, &got);
                (got, unwritten)
            }
        };
        verdict::compare(self.part, &self.expected, got.clone(), unwritten)
            .map_err(|fault| (fault, Some(got)))
    }
}

#[cfg(test)]
mod tests;
