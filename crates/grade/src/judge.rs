//! Laying out a run's arrays, and judging what comes back in them.

use crate::fault::{Fault, Kind};
use crate::input::{Input, code};
use gpusort_foreign::Entry;
use gpusort_keys::{KeyType, Random};

/// On each side of an array. It takes in the overrun of a whole block of the widest keys.
pub const GUARD_BYTES: usize = 16 << 10;

/// The arrays that `entry` takes, as its signature names them: those that hold the input come first.
pub fn array_names(entry: Entry) -> &'static [&'static str] {
    match entry {
        Entry::U32 => &["in", "out"],
        Entry::Pairs => &["inKeys", "inVals", "outKeys", "outVals"],
        _ => &["data"],
    }
}

/// The size of each array with its guards.
pub fn array_bytes(entry: Entry, len: usize) -> usize {
    len * entry.key().bytes() + 2 * GUARD_BYTES
}

/// One run, with its answer worked out before the submission sees the input.
pub struct Trial {
    entry: Entry,
    pub expected: Input,
    /// Guards and outputs hold noise.
    pub arrays: Vec<Vec<u8>>,
}

impl Trial {
    pub fn new(entry: Entry, input: &Input) -> Self {
        let (width, len) = (entry.key().bytes(), input.keys.len());
        let array = |index: usize| {
            let (noise, mut bytes) = (Random::new(index as u64), vec![0; array_bytes(entry, len)]);
            let column = [&input.keys, &input.values].get(index).map_or(&[][..], |column| column);
            for (place, element) in bytes.chunks_exact_mut(width).enumerate() {
                let given = column.get(place.wrapping_sub(GUARD_BYTES / width));
                element.copy_from_slice(
                    &given.map_or(noise.word(place as u64), |&bits| bits).to_le_bytes()[..width],
                );
            }
            bytes
        };
        Self {
            entry,
            expected: input.sorted(entry.key()),
            arrays: (0..array_names(entry).len()).map(array).collect(),
        }
    }

    fn elements(&self, array: &[u8]) -> Vec<u64> {
        let inside =
            array[GUARD_BYTES..array.len() - GUARD_BYTES].chunks_exact(self.entry.key().bytes());
        inside
            .map(|bytes| bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)))
            .collect()
    }

    /// What the output arrays hold.
    pub fn output(&self, arrays: &[Vec<u8>]) -> Input {
        let mut columns = arrays[arrays.len() / 2..].iter().map(|array| self.elements(array));
        Input {
            keys: columns.next().unwrap_or_default(),
            values: columns.next().unwrap_or_default(),
        }
    }

    pub fn judge(&self, arrays: &[Vec<u8>]) -> Result<(), Fault> {
        let (key, width) = (self.entry.key(), self.entry.key().bytes());
        for ((before, after), name) in self.arrays.iter().zip(arrays).zip(array_names(self.entry)) {
            let end = before.len() - GUARD_BYTES;
            if let Some(at) = (end..before.len())
                .chain((0..GUARD_BYTES).rev())
                .find(|&at| before[at] != after[at])
            {
                let index = (at / width) as isize - (GUARD_BYTES / width) as isize;
                return Err(Kind::OutOfBounds.because(format!("it wrote {name}[{index}]")));
            }
        }
        if self.entry == Entry::U32 && arrays[0] != self.arrays[0] {
            let index =
                first_difference(&self.elements(&arrays[0]), &self.elements(&self.arrays[0]));
            return Err(Kind::ChangedInput.because(format!("it wrote in[{}]", index.unwrap_or(0))));
        }
        let mut got = self.output(arrays);
        if key.is_float() {
            // -0.0 and +0.0 compare equal, so either order is right.
            let both_zero = |a: &u64, b: &u64| (a | b) & !key.top_bit() == 0;
            got.keys
                .chunk_by_mut(both_zero)
                .for_each(|zeros| zeros.sort_by_key(|&bits| code(key, bits)));
        }
        if got == self.expected {
            return Ok(());
        }
        let unwritten = self
            .output(&self.arrays)
            .keys
            .iter()
            .zip(&got.keys)
            .filter(|(noise, got)| noise == got)
            .count();
        Err(name_fault(
            key,
            &self.expected,
            &got,
            if self.entry.is_in_place() { 0 } else { unwritten },
        ))
    }
}

pub fn first_difference(a: &[u64], b: &[u64]) -> Option<usize> {
    a.iter().zip(b).position(|(a, b)| a != b)
}

fn name_fault(key: KeyType, expected: &Input, got: &Input, unwritten: usize) -> Fault {
    if let Some(index) = first_difference(&got.keys, &expected.keys) {
        let [found, right] = [got, expected].map(|side| key.display(side.keys[index]));
        let mut detail = format!("key {index} is {found}, and should be {right}");
        if got.sorted(key).keys == expected.keys {
            return Kind::OutOfOrder.because(detail);
        }
        if unwritten > 0 {
            detail +=
                &format!("; {unwritten} of the {} outputs were never written", got.keys.len());
        }
        return Kind::KeysLost.because(detail);
    }
    let pairs = |side: &Input| {
        let mut pairs: Vec<(u64, u64)> =
            side.keys.iter().copied().zip(side.values.iter().copied()).collect();
        pairs.sort_unstable();
        pairs
    };
    let index = first_difference(&got.values, &expected.values).unwrap_or(0);
    let kind = if pairs(got) == pairs(expected) { Kind::Unstable } else { Kind::ValuesLost };
    let (found, right, own_key) = (got.values[index], expected.values[index], got.keys[index]);
    kind.because(format!("value {index} (key {own_key}) is {found}, and should be {right}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::bits_of;

    /// The verdict on a run that makes these writes: an array, an index, and the words from there on.
    fn verdict(entry: Entry, keys: &[u64], writes: &[(usize, isize, &[u64])]) -> String {
        let trial = Trial::new(entry, &Input::new(entry, keys.into()));
        let mut arrays = trial.arrays.clone();
        for &(array, index, words) in writes {
            let bytes: Vec<u8> =
                words.iter().flat_map(|&word| (word as u32).to_le_bytes()).collect();
            arrays[array][GUARD_BYTES.wrapping_add_signed(4 * index)..][..bytes.len()]
                .copy_from_slice(&bytes);
        }
        trial.judge(&arrays).map_or_else(|fault| fault.to_string(), |()| "right".into())
    }

    #[test]
    fn each_fault_is_named() {
        let plain = |writes| verdict(Entry::U32, &[3, 1, 2], writes);
        assert_eq!(plain(&[(1, 0, &[1, 2, 3])]), "right");
        assert_eq!(plain(&[(1, 0, &[1, 3, 2])]), "out of order: key 1 is 3, and should be 2");
        assert_eq!(
            plain(&[(1, 0, &[1, 2, 2])]),
            "keys lost or duplicated: key 2 is 2, and should be 3"
        );
        assert!(plain(&[(1, 0, &[1, 2])]).ends_with("1 of the 3 outputs were never written"));
        assert_eq!(plain(&[(1, 0, &[1, 2, 3, 4])]), "wrote out of bounds: it wrote out[3]");
        assert_eq!(plain(&[(0, -1, &[0])]), "wrote out of bounds: it wrote in[-1]");
        assert_eq!(
            plain(&[(0, 0, &[0, 0, 0]), (1, 0, &[0, 0, 0])]),
            "changed a const input: it wrote in[0]"
        );
    }

    #[test]
    fn pairs_must_be_stable_and_may_overwrite_their_input() {
        let pairs = |values| {
            verdict(Entry::Pairs, &[5, 5, 1], &[(0, 0, &[0]), (2, 0, &[1, 5, 5]), (3, 0, values)])
        };
        assert_eq!(pairs(&[48, 75, 11]), "right");
        assert!(pairs(&[48, 11, 75]).starts_with("unstable"));
        assert!(pairs(&[75, 11, 48]).starts_with("values parted"));
    }

    #[test]
    fn zeros_may_come_in_either_order_but_keep_their_signs() {
        let zeros = |got: [f32; 3]| {
            verdict(Entry::F32, &[1.0, -0.0, 0.0].map(bits_of), &[(0, 0, &got.map(bits_of))])
        };
        assert_eq!([zeros([0.0, -0.0, 1.0]), zeros([-0.0, 0.0, 1.0])], ["right"; 2]);
        assert!(zeros([0.0, 0.0, 1.0]).starts_with("keys lost"));
    }
}
