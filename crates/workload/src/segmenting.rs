//! The ways in which a sweep and the conformance suite cut an input into segments.

use gpusort_core::Segments;
use gpusort_device::Stream;
use gpusort_keys::Random;
use serde::{Deserialize, Serialize};

const LONGEST_ZIPF: usize = 1 << 16;

/// How long the segments are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Segmenting {
    Rows(usize),
    Zipf,
    /// Lengths of every magnitude, with empty segments at both ends and between.
    Wild,
}

impl Segmenting {
    /// The last segment is cut short where the keys end.
    pub fn offsets(self, len: usize, seed: u64) -> Vec<usize> {
        let random = Random::new(seed).fork(11);
        let harmonic =
            (1..=if self == Self::Zipf { LONGEST_ZIPF } else { 1 }).scan(0, |sum, len| {
                *sum += (1 << 48) / len as u64;
                Some(*sum)
            });
        let harmonic: Vec<u64> = harmonic.collect();
        let length = |index: u64| match self {
            Self::Rows(row_len) => row_len,
            Self::Zipf => {
                let drawn = random.below(index, harmonic[harmonic.len() - 1]);
                1 + harmonic.partition_point(|&sum| sum <= drawn)
            }
            Self::Wild if index == 1 => 0,
            Self::Wild => {
                let bits = random.below(index, u64::from(len.ilog2()) + 1);
                random.fork(index).below(0, 1 << bits) as usize + usize::from(len == 1)
            }
        };
        let (mut offsets, mut end) = (vec![0], 0);
        while end < len {
            end = len.min(end + length(offsets.len() as u64));
            offsets.push(end);
        }
        offsets.extend((self == Self::Wild).then_some(len));
        offsets
    }

    pub fn segments(
        self,
        stream: &Stream,
        len: usize,
        seed: u64,
    ) -> gpusort_core::Result<Segments> {
        match self {
            Self::Rows(row_len) => Segments::rows(len, row_len),
            _ => Segments::from_offsets(stream, &self.offsets(len, seed)),
        }
    }
}

impl std::fmt::Display for Segmenting {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match *self {
            Self::Rows(len) => write!(f, "{len}"),
            Self::Zipf => f.write_str("zipf"),
            Self::Wild => f.write_str("wild"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lengths(segmenting: Segmenting, len: usize) -> Vec<usize> {
        segmenting.offsets(len, 1).array_windows().map(|[start, end]| end - start).collect()
    }

    #[test]
    fn each_cut_covers_the_keys_with_its_own_lengths() {
        assert_eq!(lengths(Segmenting::Rows(4), 10), [4, 4, 2]);
        for len in [0, 1, 2, 3, 5000] {
            let wild = lengths(Segmenting::Wild, len);
            assert_eq!((wild.iter().sum::<usize>(), wild[0], wild[wild.len() - 1]), (len, 0, 0));
        }
        // One over the 65,536th harmonic number is 0.0857.
        let zipf = lengths(Segmenting::Zipf, 1 << 28);
        for (len, expected) in [(1, 0.0857), (2, 0.0429), (4, 0.0214)] {
            let share = zipf.iter().filter(|&&own| own == len).count() as f64 / zipf.len() as f64;
            assert!((share / expected - 1.0).abs() < 0.1, "{len}: {share}");
        }
    }
}
