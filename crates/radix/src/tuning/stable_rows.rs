//! The stable sample sort's rows, by length. They follow the reasoning of `sample_sort_rows`. A finishing
//! thread holds 16 keys wherever the ways allow, since more are slow on keys that bunch.

use super::sample_sort_rows::{SPLIT_1K, SPLIT_2K, SPLIT_4K, SPLIT_8K_SMALL, bucket, level};
use super::{Block, Bucket, Items, SampleSort, block};

/// A partition's block of so many threads. Each holds as many items, and a rank for each, as its 64
/// registers allow. One register spilt to memory slows it by a quarter.
pub fn partition(threads: u32, items: Items) -> Block {
    block(threads, if is_narrow(items) { 12 } else { 8 })
}

fn is_narrow(items: Items) -> bool {
    items.word_bytes() + items.value_bytes <= 8
}

/// The block that finishes up to 4,096 keys.
pub const FINISH: Bucket = bucket(256, 16, 9);

/// The same for 8,192. Wide items come from shorter tiles, and the block needs a thread for each of those.
pub fn long_finish(items: Items) -> Bucket {
    if is_narrow(items) { bucket(256, 32, 7) } else { bucket(512, 16, 7) }
}

pub fn rows(items: Items) -> Vec<SampleSort> {
    let one_level = |longest, mean_bucket, first, finish| SampleSort {
        longest,
        mean_bucket,
        mean_even_bucket: mean_bucket,
        first,
        second: None,
        finish,
    };
    let short = SampleSort {
        longest: 1 << 21,
        mean_bucket: 1500,
        mean_even_bucket: 2000,
        first: level(64, SPLIT_2K, block(256, 8)),
        second: Some(level(64, SPLIT_2K, block(256, 8))),
        finish: FINISH,
    };
    let long = SampleSort {
        longest: 1 << 26,
        mean_bucket: 2400,
        mean_even_bucket: 2900,
        first: level(128, SPLIT_4K, partition(512, items)),
        second: Some(level(256, SPLIT_8K_SMALL, partition(512, items))),
        finish: FINISH,
    };
    // With so many ways, only long tiles have runs that the second level can read efficiently.
    let widest = level(256, SPLIT_8K_SMALL, partition(1024, items));
    vec![
        one_level(
            1 << 18,
            1024,
            level(256, SPLIT_2K, block(512, 4)).with_samples(8),
            bucket(512, 8, 9),
        ),
        one_level(
            1 << 19,
            4096,
            level(128, SPLIT_1K, block(512, 8)).with_samples(8),
            bucket(1024, 16, 11),
        ),
        one_level(1 << 20, 8192, level(128, SPLIT_4K, block(1024, 8)), bucket(1024, 16, 11)),
        short,
        SampleSort { longest: 1 << 22, mean_bucket: 2000, mean_even_bucket: 2450, ..short },
        SampleSort {
            longest: 1 << 24,
            first: level(64, SPLIT_4K, partition(512, items)).with_samples(48),
            second: Some(level(128, SPLIT_4K, partition(256, items))),
            ..long
        },
        long,
        SampleSort { longest: 1 << 27, first: widest, ..long },
        SampleSort {
            longest: 1 << 28,
            mean_bucket: 5200,
            mean_even_bucket: 6300,
            first: widest,
            finish: long_finish(items),
            ..long
        },
    ]
}
