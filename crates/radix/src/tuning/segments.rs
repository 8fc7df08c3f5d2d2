//! Which segments the stable sample sort takes, and with which blocks.

use super::sample_sort_rows::{SPLIT_1K, SPLIT_2K, SPLIT_8K_SMALL, bucket, level};
use super::stable_rows::{FINISH, long_finish, partition};
use super::{Bucket, Items, Level, SampleSort, block};
use gpusort_device::Properties;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Segments {
    /// Segments of up to this many keys are left to the caller.
    pub above: usize,
    /// The block that sorts a segment by itself.
    pub bucket: Bucket,
    /// For longer segments, if there are any. Only its second level is used, and its `longest` is that of
    /// a segment.
    pub groups: Option<SampleSort>,
}

/// The blocks for a segment of their own, smallest first.
const BUCKETS: [Bucket; 3] = [bucket(64, 8, 9), bucket(128, 16, 9), FINISH];

/// A block has fixed costs, so it gets no segment that fills less than one part in this many.
const EMPTIEST: usize = 4;

/// For segments of up to `longest` keys, of which the caller keeps those of up to `above`. None if that is
/// all of them, or if the GPU has too little shared memory.
pub fn segments(
    device: &Properties,
    items: Items,
    above: usize,
    longest: usize,
) -> Option<Segments> {
    let fitted = |mut bucket: Bucket| {
        bucket.block = bucket.block.fitted(device, items.bucket_bytes(&bucket))?;
        Some(bucket)
    };
    let mut fitting = BUCKETS.into_iter().filter_map(fitted);
    let largest = fitting.clone().next_back().filter(|_| longest > above)?;
    let bucket = fitting.find(|bucket| longest <= bucket.capacity()).unwrap_or(largest);
    let groups =
        if longest > bucket.capacity() { Some(groups(device, items, longest)?) } else { None };
    Some(Segments { above: above.max(bucket.capacity() / EMPTIEST), bucket, groups })
}

/// The first row that takes the longest segment, or else the last that fits the GPU.
fn groups(device: &Properties, items: Items, longest: usize) -> Option<SampleSort> {
    let row = |level: Level, mean_bucket, finish| SampleSort {
        longest: level.most_ways * mean_bucket,
        mean_bucket,
        mean_even_bucket: mean_bucket * 9 / 8,
        first: level,
        second: Some(level),
        finish,
    };
    // Each doubling of the ways costs every key a ballot.
    let few = level(32, SPLIT_1K, partition(256, items));
    let many = level(256, SPLIT_8K_SMALL, partition(512, items));
    let rows =
        [row(few, 2300, FINISH), row(many, 2300, FINISH), row(many, 4600, long_finish(items))];
    let fitting: Vec<_> = rows.into_iter().filter_map(|row| row.fitted(device, items)).collect();
    // For 64 KiB of shared memory.
    let small =
        || row(level(64, SPLIT_2K, block(512, 4)), 2300, bucket(512, 8, 9)).fitted(device, items);
    fitting.iter().find(|row| longest <= row.longest).or(fitting.last()).copied().or_else(small)
}
