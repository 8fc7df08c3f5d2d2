//! The sizes of `guess.cu`'s sample and of `sift.cu`'s lists. None of this changes a result.

use crate::tuning::piece;
use gpusort_core::Task;

/// The threads of a block, in both kernels.
const THREADS: usize = 256;
/// A guess leaves too few keys about once in ten thousand segments, which is this many standard deviations.
const CAUTION: f64 = 3.7;
/// All lists together may have this many places, even if they should need far fewer. When segments are few, each
/// then has room for winners that all lie side by side.
const SPARE_PLACES: usize = 1 << 20;

/// How the keys within a guess are listed during the read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Sieve {
    /// The keys that a thread samples of the longest segment.
    pub each: usize,
    /// The tiles in a share.
    pub tiles: usize,
    /// The blocks that sort a segment's listed keys: a power of two up to [`Self::LIMITS`].
    pub parts: usize,
}

impl Sieve {
    pub const LIMITS: usize = 8;

    /// The number of keys that a block reads at once. A segment needs as many to be sampled at all.
    pub fn tile(task: &Task) -> usize {
        THREADS * piece(task)
    }

    /// How many tiles cover a segment, with a node of up to 32 pieces and an unaligned piece at each end.
    pub fn all_tiles(task: &Task, longest: usize) -> usize {
        (longest + 66 * piece(task)).div_ceil(Self::tile(task))
    }

    /// The shares of a segment. They must be no more than the threads of `descend.cu`'s block.
    pub fn shares(&self, task: &Task, longest: usize) -> usize {
        Self::all_tiles(task, longest).div_ceil(self.tiles)
    }

    /// Which of the threads' minima is the guess. Fewer than this many are nearly always among the first `k` keys.
    pub fn rank(&self, longest: usize, k: usize) -> usize {
        let chance = 1.0 - (1.0 - k as f64 / longest as f64).max(0.0).powi(self.each as i32);
        let mean = THREADS as f64 * chance;
        // This corrects the normal approximation for the binomial's long upper tail.
        let skew = (CAUTION * CAUTION - 1.0) / 6.0 * (1.0 - 2.0 * chance);
        ((mean + CAUTION * (mean * (1.0 - chance)).sqrt() + skew) as usize + 1).clamp(1, THREADS)
    }

    /// The number of a segment's keys that usually lie within its guess.
    pub fn listed(&self, longest: usize, k: usize) -> usize {
        let beyond = 1.0 - self.rank(longest, k) as f64 / (THREADS + 1) as f64;
        (longest as f64 * (1.0 - beyond.powf(1.0 / self.each as f64))) as usize
    }

    /// The places of a share's list: several times its due, in whole pieces.
    pub fn room(&self, task: &Task, count: usize, longest: usize) -> usize {
        let shares = self.shares(task, longest);
        let due = self.listed(longest, task.top.unwrap_or(0)) / shares;
        let room = (3 * due + 64).max(SPARE_PLACES / (count * shares));
        room.min(self.tiles * Self::tile(task)).next_multiple_of(piece(task))
    }
}
