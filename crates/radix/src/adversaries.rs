//! Inputs built to defeat each of the hybrid sort's choices, for its tests and its stress bench.

use crate::paths::hybrid::Hybrid;
use gpusort_core::{Options, Task};
use gpusort_device::Properties;
use gpusort_keys::{Bits, Random, ValueType};

/// One such input.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Adversary {
    /// All keys in a narrow range, but for the smallest and the largest possible.
    TwoOutliers,
    /// Two narrow ranges, far apart.
    TwoClusters,
    /// Uniform keys just where the sample looks, and a narrow range everywhere else.
    SamplerStride,
    /// Uniform, but every key has one value with a chance of a half.
    HalfOneValue,
    /// Uniform, but one bucket has one key more than a block can sort.
    OneOverCapacity,
    /// Even buckets, whose keys lie in a few tight clumps that crowd the finishing sort's bins.
    Clumps,
    /// Twenty values, and one other that the sample does not see.
    HiddenValue,
}

impl Adversary {
    /// Every one.
    pub const ALL: &[Self] = &[
        Self::TwoOutliers,
        Self::TwoClusters,
        Self::SamplerStride,
        Self::HalfOneValue,
        Self::OneOverCapacity,
        Self::Clumps,
        Self::HiddenValue,
    ];

    /// `len` keys, aimed at the tuning for such a device. None if the hybrid sort would not run.
    pub fn keys<B: Bits>(self, device: &Properties, len: usize) -> Option<Vec<B>> {
        let task = Task::new(len, B::TYPE, ValueType::None, Options::default());
        let hybrid = Hybrid::new(device, task)?;
        let capacity = hybrid.tuning.finish.block.tile.len();
        if len <= 2 * capacity.max(sample_len(&hybrid)) {
            return None;
        }
        let (random, largest) = (Random::new(1), B::TYPE.mask());
        let (middle, width) = (largest / 3, largest / hybrid.buckets() as u64);
        let uniform = |index| random.below(index, largest);
        let narrow = |index| random.fork(0).below(index, 1 << 20);
        let spacing = len / (capacity + 1);
        let sampled = sampled_positions(&hybrid);
        let unseen = sampled.iter().position(|&seen| !seen)?;

        let key = |index: usize| {
            let draw = index as u64;
            match self {
                Self::TwoOutliers if index == len / 3 => largest,
                Self::TwoOutliers if index == len / 2 => 0,
                Self::TwoClusters => middle * (1 + uniform(draw) % 2) + narrow(draw),
                Self::SamplerStride if sampled[index] => uniform(draw),
                Self::TwoOutliers | Self::SamplerStride => middle + narrow(draw),
                Self::HalfOneValue if narrow(draw) % 2 == 0 => middle,
                Self::HalfOneValue => uniform(draw),
                Self::OneOverCapacity
                    if index.is_multiple_of(spacing) && index / spacing <= capacity =>
                {
                    middle + narrow(draw) % 64
                }
                Self::OneOverCapacity => {
                    // No other key comes near enough to share that bucket.
                    let gap = width + width / 4;
                    let key = random.below(draw, largest - 2 * gap);
                    if key < middle - gap { key } else { key + 2 * gap }
                }
                Self::Clumps => {
                    let step = width / 8;
                    (uniform(draw) / step * step).saturating_sub(narrow(draw) % (step >> 8).max(2))
                }
                Self::HiddenValue if index == unseen => middle + 1,
                Self::HiddenValue => random.fork(1).below(narrow(draw) % 20, largest),
            }
        };
        Some((0..len).map(|index| B::from_low_bits(key(index))).collect())
    }
}

fn sample_len(hybrid: &Hybrid) -> usize {
    1024 * hybrid.tuning.sample_items as usize
}

/// The twin of `draw_sample` in `kernels/radix/hybrid/sample.cu`.
fn sampled_positions(hybrid: &Hybrid) -> Vec<bool> {
    const RUN: usize = 8;
    let (len, strata) = (hybrid.task.len, sample_len(hybrid) / RUN);
    let mut sampled = vec![false; len];
    for draw in 0..hybrid.tuning.rounds as usize * strata {
        let noise = (draw as u32 + 1).wrapping_mul(0x9E37_79B1);
        let noise = (noise ^ noise >> 15).wrapping_mul(0x85EB_CA6B) as usize;
        let start = draw % strata * len / strata + ((noise * (len / strata / RUN)) >> 32) * RUN;
        let start = match draw {
            0 => 0,
            _ if draw == strata - 1 => len - RUN,
            _ => start,
        };
        sampled[start..start + RUN].fill(true);
    }
    sampled
}
