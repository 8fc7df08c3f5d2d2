//! `cpu-radix`: split by the top byte on every core until a bucket fits in cache, then sort that
//! bucket from its lowest byte up.

use crate::item::{self, Algorithm, Item, PARALLEL_GRAIN};
use crate::textbook::insertion_sort;
use gpusort_core::{Family, GpuSort, Growth, Info, Job, Result, Side, Task};
use gpusort_device::Properties;
use gpusort_keys::Bits;
use rayon::prelude::*;

const DIGITS: usize = 256;

/// A bucket and its spare then fit a core's L2 cache.
const CACHED_BYTES: usize = 384 << 10;

/// Up to here, clearing and summing counters costs more than comparing.
const INSERTION_LEN: usize = 48;

type Counts = [usize; DIGITS];

/// `cpu-radix`: a radix sort with 8-bit digits, on every core. Stable.
#[derive(Debug, Clone, Copy, Default)]
pub struct CpuRadix;

impl GpuSort for CpuRadix {
    fn info(&self) -> Info {
        Info::new(
            "cpu-radix",
            Family::Cpu,
            Growth::Linear,
            "radix sort with 8-bit digits, on every core",
        )
        .with_stable(true)
    }

    fn run(&self, job: &mut Job) -> Result<Side> {
        item::run::<Self>(job)
    }

    fn boundaries(&self, _: &Properties, task: &Task) -> Vec<usize> {
        vec![INSERTION_LEN, CACHED_BYTES / task.item_bytes()]
    }
}

impl Algorithm for CpuRadix {
    const PARALLEL: bool = true;
    const NEEDS_SPARE: bool = true;

    fn sort<T: Item>(items: &mut [T], spare: &mut [T]) {
        sort(items, spare, size_of::<T::Code>(), false);
    }
}

/// Sorts `items` by their lowest `bytes` bytes, leaving them in `other` if `end_in_other`.
fn sort<T: Item>(items: &mut [T], other: &mut [T], bytes: usize, end_in_other: bool) {
    if bytes == 0 || size_of_val(items) <= CACHED_BYTES {
        return sort_in_cache(items, other, bytes, end_in_other);
    }
    let (byte, chunk) =
        (bytes - 1, items.len().div_ceil(4 * rayon::current_num_threads()).max(PARALLEL_GRAIN));
    let counts: Vec<Counts> = items.par_chunks(chunk).map(|chunk| count(chunk, byte)).collect();
    let totals: Counts =
        std::array::from_fn(|digit| counts.iter().map(|of_chunk| of_chunk[digit]).sum());
    if totals.contains(&items.len()) {
        return sort(items, other, byte, end_in_other);
    }

    // Each chunk gets a stretch of its own in each bucket, earlier chunks first.
    let mut stretches: Vec<[&mut [T]; DIGITS]> =
        counts.iter().map(|_| std::array::from_fn(|_| Default::default())).collect();
    for (digit, bucket) in split(other, totals).enumerate() {
        for (own, stretch) in
            stretches.iter_mut().zip(split(bucket, counts.iter().map(|of_chunk| of_chunk[digit])))
        {
            own[digit] = stretch;
        }
    }
    items
        .par_chunks(chunk)
        .zip(stretches)
        .for_each(|(chunk, stretches)| scatter(chunk, byte, stretches));

    let buckets: Vec<_> = split(other, totals).zip(split(items, totals)).collect();
    buckets.into_par_iter().for_each(|(bucket, spare)| sort(bucket, spare, byte, !end_in_other));
}

fn sort_in_cache<'a, T: Item>(
    mut items: &'a mut [T],
    mut other: &'a mut [T],
    bytes: usize,
    mut end_in_other: bool,
) {
    if items.len() <= INSERTION_LEN {
        insertion_sort(items);
    } else {
        for byte in 0..bytes {
            let counts = count(items, byte);
            if !counts.contains(&items.len()) {
                let mut buckets = split(other, counts);
                scatter(items, byte, std::array::from_fn(|_| buckets.next().unwrap_or_default()));
                drop(buckets);
                (items, other, end_in_other) = (other, items, !end_in_other);
            }
        }
    }
    if end_in_other {
        other.copy_from_slice(items);
    }
}

#[inline]
fn digit<T: Item>(item: &T, byte: usize) -> usize {
    (item.code().widen() >> (8 * byte)) as usize % DIGITS
}

fn count<T: Item>(items: &[T], byte: usize) -> Counts {
    let mut counts = [0; DIGITS];
    items.iter().for_each(|item| counts[digit(item, byte)] += 1);
    counts
}

fn scatter<T: Item>(items: &[T], byte: usize, buckets: [&mut [T]; DIGITS]) {
    let mut places = buckets.map(|bucket| bucket.iter_mut());
    for item in items {
        if let Some(place) = places[digit(item, byte)].next() {
            *place = *item;
        }
    }
}

/// Consecutive parts of `slice` with these lengths.
fn split<T>(
    mut slice: &mut [T],
    lens: impl IntoIterator<Item = usize>,
) -> impl Iterator<Item = &mut [T]> {
    lens.into_iter().map_while(move |len| slice.split_off_mut(..len))
}
