//! The sample sort's rows, by length.
//!
//! Up to about two million keys there is one level, and the GPU is never full. The time is then that
//! of one block after another, so most of these rows take few samples, and make up for the uneven buckets
//! with a finishing block of four times their mean size.
//!
//! With two levels, the mean bucket fills up to 60% of its block, where 32 samples a bucket leave one in
//! a thousand over capacity. A shorter sort would be over before such a bucket, so its buckets are
//! emptier. Small blocks overlap their phases best. A row ends where the mean group needs most of the
//! second level's ways.

use super::{Block, Bucket, Level, SampleSort, block};

pub const fn bucket(threads: u32, items: u32, bins_per_thread: u32) -> Bucket {
    Bucket { block: block(threads, items), bins_per_thread }
}

/// A level with 32 samples to a way.
pub const fn level(most_ways: usize, split: Bucket, partition: Block) -> Level {
    Level { most_ways, samples_per_way: 32, split, partition }
}

impl Level {
    pub const fn with_samples(self, samples_per_way: usize) -> Self {
        Self { samples_per_way, ..self }
    }
}

/// The blocks that sort up to so many samples. Few items to a thread make them quick, and more make
/// them small.
pub const SPLIT_1K: Bucket = bucket(128, 8, 13);
pub const SPLIT_2K: Bucket = bucket(256, 8, 13);
pub const SPLIT_4K: Bucket = bucket(512, 8, 13);
pub const SPLIT_4K_SMALL: Bucket = bucket(256, 16, 11);
pub const SPLIT_8K: Bucket = bucket(1024, 8, 9);
pub const SPLIT_8K_SMALL: Bucket = bucket(512, 16, 7);
pub const SPLIT_16K: Bucket = bucket(1024, 16, 11);

/// The rows that both sizes of key start with.
pub const SHORT: [SampleSort; 3] = [
    SampleSort {
        longest: 1 << 18,
        mean_bucket: 1024,
        mean_even_bucket: 1024,
        first: level(256, SPLIT_2K, block(256, 8)).with_samples(8),
        second: None,
        finish: bucket(512, 8, 9),
    },
    SampleSort {
        longest: 1 << 19,
        mean_bucket: 4096,
        mean_even_bucket: 4096,
        first: level(128, SPLIT_1K, block(512, 8)).with_samples(8),
        second: None,
        finish: bucket(1024, 16, 11),
    },
    SampleSort {
        longest: 1 << 20,
        mean_bucket: 8192,
        mean_even_bucket: 8192,
        first: level(128, SPLIT_4K, block(1024, 8)),
        second: None,
        finish: bucket(1024, 16, 11),
    },
];

pub const FOUR_BYTES: [SampleSort; 11] = [
    SampleSort {
        longest: 1 << 21,
        mean_bucket: 8192,
        mean_even_bucket: 8192,
        first: level(256, SPLIT_2K, block(512, 16)).with_samples(8),
        second: None,
        finish: bucket(1024, 32, 9),
    },
    // For less shared memory than the longer single-level rows need.
    SampleSort {
        longest: 1 << 19,
        mean_bucket: 2048,
        mean_even_bucket: 2048,
        first: level(256, SPLIT_2K, block(512, 8)).with_samples(8),
        second: None,
        finish: bucket(512, 16, 9),
    },
    SampleSort {
        longest: 1 << 23,
        mean_bucket: 2150,
        mean_even_bucket: 2450,
        first: level(64, SPLIT_1K, block(256, 16)).with_samples(16),
        second: Some(level(128, SPLIT_4K, block(256, 16)).with_samples(28)),
        finish: bucket(256, 16, 9),
    },
    SampleSort {
        longest: 1 << 24,
        mean_bucket: 4300,
        mean_even_bucket: 4900,
        first: level(64, SPLIT_2K, block(256, 24)),
        second: Some(level(128, SPLIT_4K, block(256, 24)).with_samples(28)),
        finish: bucket(256, 32, 9),
    },
    SampleSort {
        longest: 3 << 24,
        mean_bucket: 4500,
        mean_even_bucket: 5450,
        first: level(64, SPLIT_2K, block(256, 24)),
        second: Some(level(256, SPLIT_8K_SMALL, block(512, 24))),
        finish: bucket(256, 32, 9),
    },
    SampleSort {
        longest: 1 << 27,
        mean_bucket: 4900,
        mean_even_bucket: 6100,
        first: level(128, SPLIT_4K, block(512, 24)),
        second: Some(level(256, SPLIT_8K_SMALL, block(512, 24))),
        finish: bucket(256, 32, 7),
    },
    SampleSort {
        longest: 1 << 28,
        mean_bucket: 4900,
        mean_even_bucket: 6100,
        first: level(256, SPLIT_8K, block(512, 24)),
        second: Some(level(256, SPLIT_8K_SMALL, block(512, 24))),
        finish: bucket(256, 32, 7),
    },
    SampleSort {
        longest: 1 << 29,
        mean_bucket: 9800,
        mean_even_bucket: 12_250,
        first: level(256, SPLIT_8K, block(512, 24)),
        second: Some(level(256, SPLIT_8K_SMALL, block(512, 24))),
        finish: bucket(512, 32, 7),
    },
    SampleSort {
        longest: 1 << 30,
        mean_bucket: 19_600,
        mean_even_bucket: 24_550,
        first: level(256, SPLIT_8K, block(512, 24)),
        second: Some(level(256, SPLIT_8K_SMALL, block(512, 24))),
        finish: bucket(1024, 32, 7),
    },
    // For 64 KiB of shared memory.
    SampleSort {
        longest: 3 << 24,
        mean_bucket: 4500,
        mean_even_bucket: 5450,
        first: level(64, SPLIT_2K, block(512, 16)),
        second: Some(level(256, SPLIT_8K_SMALL, block(512, 16))),
        finish: bucket(512, 16, 9),
    },
    SampleSort {
        longest: 1 << 28,
        mean_bucket: 4900,
        mean_even_bucket: 6100,
        first: level(256, SPLIT_8K_SMALL, block(512, 16)),
        second: Some(level(256, SPLIT_8K_SMALL, block(512, 16))),
        finish: bucket(512, 16, 9),
    },
];

pub const EIGHT_BYTES: [SampleSort; 10] = [
    SampleSort {
        longest: 1 << 21,
        mean_bucket: 8192,
        mean_even_bucket: 8192,
        first: level(256, SPLIT_8K, block(512, 16)),
        second: None,
        finish: bucket(1024, 16, 11),
    },
    SampleSort {
        longest: 1 << 23,
        mean_bucket: 2150,
        mean_even_bucket: 2450,
        first: level(64, SPLIT_1K, block(256, 12)).with_samples(16),
        second: Some(level(128, SPLIT_4K, block(256, 12)).with_samples(28)),
        finish: bucket(256, 16, 9),
    },
    SampleSort {
        longest: 1 << 24,
        mean_bucket: 2150,
        mean_even_bucket: 2450,
        first: level(64, SPLIT_2K, block(256, 12)),
        second: Some(level(256, SPLIT_8K_SMALL, block(512, 12)).with_samples(28)),
        finish: bucket(256, 16, 9),
    },
    SampleSort {
        longest: 1 << 26,
        mean_bucket: 2450,
        mean_even_bucket: 3050,
        first: level(128, SPLIT_4K, block(512, 12)),
        second: Some(level(256, SPLIT_8K_SMALL, block(512, 12))),
        finish: bucket(256, 16, 9),
    },
    SampleSort {
        longest: 1 << 27,
        mean_bucket: 2450,
        mean_even_bucket: 3050,
        first: level(256, SPLIT_8K_SMALL, block(512, 12)),
        second: Some(level(256, SPLIT_8K_SMALL, block(512, 12))),
        finish: bucket(256, 16, 9),
    },
    SampleSort {
        longest: 1 << 28,
        mean_bucket: 4900,
        mean_even_bucket: 6100,
        first: level(256, SPLIT_8K_SMALL, block(512, 12)),
        second: Some(level(256, SPLIT_8K_SMALL, block(512, 12))),
        finish: bucket(512, 16, 9),
    },
    SampleSort {
        longest: 1 << 29,
        mean_bucket: 4900,
        mean_even_bucket: 6100,
        first: level(256, SPLIT_8K_SMALL, block(512, 12)),
        second: Some(level(512, SPLIT_16K, block(512, 16))),
        finish: bucket(512, 16, 9),
    },
    SampleSort {
        longest: 1 << 30,
        mean_bucket: 9800,
        mean_even_bucket: 12_250,
        first: level(256, SPLIT_8K_SMALL, block(512, 12)),
        second: Some(level(512, SPLIT_16K, block(512, 16))),
        finish: bucket(1024, 16, 9),
    },
    // For 64 KiB of shared memory.
    SampleSort {
        longest: 1 << 23,
        mean_bucket: 2150,
        mean_even_bucket: 2450,
        first: level(64, SPLIT_1K, block(512, 8)).with_samples(16),
        second: Some(level(128, SPLIT_4K_SMALL, block(512, 8)).with_samples(28)),
        finish: bucket(512, 8, 9),
    },
    SampleSort {
        longest: 1 << 26,
        mean_bucket: 2100,
        mean_even_bucket: 2450,
        first: level(128, SPLIT_4K_SMALL, block(512, 8)),
        second: Some(level(256, SPLIT_4K_SMALL, block(512, 8)).with_samples(16)),
        finish: bucket(512, 8, 9),
    },
];
