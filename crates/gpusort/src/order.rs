//! The orders that a sorter takes, and the algorithm for each.

use crate::queue::Queue;
use crate::{Comparator, Key, Options, Pod, Result, Segments};
use gpusort_core::{Data, Scratch, Sort};
use gpusort_device::SliceMut;
use gpusort_merge::Segmented;
use gpusort_radix::Radix;

/// An order of keys of type `K`.
///
/// | order | algorithm |
/// |---|---|
/// | [`Options`]: ascending or descending, by whole keys or some of their bits | radix sort |
/// | [`PerSegment`]: each segment on its own | bitonic networks and merges |
/// | a reference to a [`Comparator`] | merge sort |
///
/// ```
/// # if cfg!(target_os = "linux") {
/// # let mut sorter = gpusort::Sorter::emulated()?;
/// let mut keys = [3i32, -2, 1, 2];
/// sorter.sort(&mut keys, &gpusort::Comparator::expression("abs(a) < abs(b)"))?;
/// assert_eq!(keys, [1, -2, 2, 3]);
/// # }
/// # Ok::<(), gpusort::Error>(())
/// ```
pub trait Order<K: Pod>: sealed::Sorts<K> {}

/// Sorts each segment of an array on its own, by whole keys.
///
/// ```
/// use gpusort::{Options, PerSegment, Segments};
///
/// # if cfg!(target_os = "linux") {
/// # let mut sorter = gpusort::Sorter::emulated()?;
/// let mut keys = [9u32, 7, 8, 2, 1];
/// let segments = Segments::from_offsets(sorter.stream(), &[0, 3, 3, 5])?;
/// sorter.sort(&mut keys, PerSegment::new(&segments, Options::ASCENDING))?;
/// assert_eq!(keys, [7, 8, 9, 1, 2]);
/// # }
/// # Ok::<(), gpusort::Error>(())
/// ```
#[derive(Debug, Clone, Copy)]
pub struct PerSegment<'a> {
    segments: &'a Segments,
    options: Options,
}

impl<'a> PerSegment<'a> {
    /// Each of `segments` in the order `options`.
    pub fn new(segments: &'a Segments, options: Options) -> Self {
        Self { segments, options }
    }
}

pub(crate) mod sealed {
    use super::*;

    pub trait Sorts<K> {
        fn queue<V: Pod>(
            &self,
            on: &Queue,
            keys: SliceMut<K>,
            values: Option<SliceMut<V>>,
            scratch: &mut Scratch,
        ) -> Result<()>;
    }
}

fn data<'a, K: Key, V: Pod>(
    keys: SliceMut<'a, K>,
    values: Option<SliceMut<'a, V>>,
) -> Result<Data<'a>> {
    match values {
        Some(values) => Data::pairs(keys, values),
        None => Ok(Data::keys(keys)),
    }
}

impl<K: Key> Order<K> for Options {}

impl<K: Key> sealed::Sorts<K> for Options {
    fn queue<V: Pod>(
        &self,
        on: &Queue,
        keys: SliceMut<K>,
        values: Option<SliceMut<V>>,
        scratch: &mut Scratch,
    ) -> Result<()> {
        Radix.sort(&on.stream, data(keys, values)?, *self, scratch).map(drop)
    }
}

impl<K: Key> Order<K> for PerSegment<'_> {}

impl<K: Key> sealed::Sorts<K> for PerSegment<'_> {
    fn queue<V: Pod>(
        &self,
        on: &Queue,
        keys: SliceMut<K>,
        values: Option<SliceMut<V>>,
        scratch: &mut Scratch,
    ) -> Result<()> {
        Segmented
            .sort(
                &on.stream,
                data(keys, values)?.with_segments(self.segments)?,
                self.options,
                scratch,
            )
            .map(drop)
    }
}

impl<K: Pod> Order<K> for &Comparator<K> {}

impl<K: Pod> sealed::Sorts<K> for &Comparator<K> {
    fn queue<V: Pod>(
        &self,
        on: &Queue,
        keys: SliceMut<K>,
        values: Option<SliceMut<V>>,
        scratch: &mut Scratch,
    ) -> Result<()> {
        match values {
            Some(values) => self.sort_pairs(&on.stream, keys, values, scratch),
            None => self.sort(&on.stream, keys, scratch),
        }
    }
}
