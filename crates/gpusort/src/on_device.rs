//! The orders whose count or offsets lie in device memory.

use crate::order::sealed::Untype;
use crate::queue::Queue;
use crate::{Array, Error, Key, Options, Order, Result, Sorter, UntypedOrder};
use gpusort_core::on_device::{Numbers, OnDevice, check_faults};
use gpusort_core::request::Origin;
use gpusort_core::{Scratch, SortOrder};
use gpusort_device::{Slice, Stream};

/// Sorts only the first keys of an array, and reads their number on the device. The array's length is its bound.
/// Nothing past the count is written, in any array.
///
/// The sort does not wait for the count, so a graph can capture it, and each launch of the graph reads it anew.
/// A count that is negative or above the bound sorts all the keys, and [`Sorter::check_on_device`] then says so.
///
/// It works for keys, pairs and positions, but not for a top-k. The bytes that move follow the count, while the
/// launches and the scratch are those of the array's length. Keys or ranges of up to 16 bits lose their own fast paths.
///
/// ```
/// use gpusort::{Counted, Options};
///
/// # if cfg!(target_os = "linux") {
/// # let mut sorter = gpusort::Sorter::emulated()?;
/// let mut keys = [9u32, 7, 8, 2, 1];
/// let count = sorter.stream().upload_new(&[3u32])?;
/// sorter.sort(&mut keys, Counted::new(&count, Options::ASCENDING))?;
/// assert_eq!(keys, [7, 8, 9, 2, 1]);
/// # }
/// # Ok::<(), gpusort::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Counted<'a, N> {
    count: &'a dyn Lend<N>,
    options: Options,
}

impl<'a, N: Key> Counted<'a, N> {
    /// `count` has one integer of 4 or 8 bytes.
    pub fn new(count: &'a impl Array<N>, options: Options) -> Self {
        Self { count, options }
    }
}

/// Like [`PerSegment`](crate::PerSegment), with offsets that only the device reads.
///
/// The sort does not wait for them, so a graph can capture it, and each launch of the graph reads them anew. If they
/// are invalid, it sorts as many equal rows instead, and [`Sorter::check_on_device`] then says so.
///
/// A segment of more than about a million keys is sorted in pieces and merged, which moves its keys more often than
/// with `PerSegment`.
///
/// ```
/// use gpusort::{Options, PerDeviceSegment};
///
/// # if cfg!(target_os = "linux") {
/// # let mut sorter = gpusort::Sorter::emulated()?;
/// let mut keys = [9u32, 7, 8, 2, 1];
/// let offsets = sorter.stream().upload_new(&[0i32, 3, 3, 5])?;
/// sorter.sort(&mut keys, PerDeviceSegment::new(&offsets, Options::ASCENDING))?;
/// sorter.check_on_device()?;
/// assert_eq!(keys, [7, 8, 9, 1, 2]);
/// # }
/// # Ok::<(), gpusort::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct PerDeviceSegment<'a, N> {
    offsets: &'a dyn Lend<N>,
    options: Options,
    origin: Origin,
    longest: usize,
}

impl<'a, N: Key> PerDeviceSegment<'a, N> {
    /// The `offsets` are integers of 4 or 8 bytes. They start at 0, never fall, and end at the number of keys.
    pub fn new(offsets: &'a impl Array<N>, options: Options) -> Self {
        Self { offsets, options, origin: Origin::Array, longest: usize::MAX }
    }

    /// Promises that no segment has more keys than this, which saves the launches and the memory that longer ones
    /// would need. Offsets that break the promise are invalid.
    #[must_use]
    pub fn with_longest(self, longest: usize) -> Self {
        Self { longest, ..self }
    }

    /// As [for `PerSegment`](crate::PerSegment::with_local_positions).
    #[must_use]
    pub fn with_local_positions(self, are_local: bool) -> Self {
        Self { origin: if are_local { Origin::Segment } else { Origin::Array }, ..self }
    }
}

impl<K: Key, N: Key> Order<K> for Counted<'_, N> {}

impl<K: Key, N: Key> Untype<K> for Counted<'_, N> {
    fn untyped(&self) -> UntypedOrder<'_> {
        UntypedOrder {
            on_device: Some(OnDevice::Count { copies_rest: false }),
            numbers: Some(&self.count),
            ..UntypedOrder::new(SortOrder::BuiltIn(K::TYPE, self.options))
        }
    }
}

impl<K: Key, N: Key> Order<K> for PerDeviceSegment<'_, N> {}

impl<K: Key, N: Key> Untype<K> for PerDeviceSegment<'_, N> {
    fn untyped(&self) -> UntypedOrder<'_> {
        let segments = self.offsets.count().saturating_sub(1);
        UntypedOrder {
            on_device: Some(OnDevice::Offsets { segments, longest: self.longest }),
            numbers: Some(&self.offsets),
            origin: self.origin,
            ..UntypedOrder::new(SortOrder::BuiltIn(K::TYPE, self.options))
        }
    }
}

impl Sorter {
    /// Waits for the sorts so far, and gives an error if any since the last check found a [count](Counted) or
    /// [offsets](PerDeviceSegment) invalid. That covers the launches of graphs on the sorter's stream too.
    pub fn check_on_device(&mut self) -> Result<()> {
        let _callers_context = self.queue.enter()?;
        let Queue { stream, faults: Some(faults), .. } = &mut self.queue else { return Ok(()) };
        let word = stream.download_new(faults.slice())?[0];
        stream.fill(faults.slice_mut(), 0)?;
        check_faults(word)
    }
}

/// An [`Array`] as a trait object.
trait Lend<N> {
    fn count(&self) -> usize;
    fn lend(
        &self,
        queue: &mut Queue,
        work: &mut dyn FnMut(&mut Queue, Slice<u8>) -> Result<()>,
    ) -> Result<()>;
}

impl<N: Key, A: Array<N>> Lend<N> for A {
    fn count(&self) -> usize {
        A::count(self)
    }

    fn lend(
        &self,
        queue: &mut Queue,
        work: &mut dyn FnMut(&mut Queue, Slice<u8>) -> Result<()>,
    ) -> Result<()> {
        self.lend_to_read(queue, &mut Scratch::default(), |queue, array| {
            work(queue, array.source())
        })
    }
}

type Work<'a> = dyn FnMut(&Stream, Numbers) -> Result<()> + 'a;

/// The same without the type of its elements.
pub trait LendNumbers {
    /// Lends them to `work`, with the queue's word of faults.
    fn lend_as(&self, meaning: OnDevice, queue: &mut Queue, work: &mut Work) -> Result<()>;
}

impl<N: Key> LendNumbers for &dyn Lend<N> {
    fn lend_as(&self, meaning: OnDevice, queue: &mut Queue, work: &mut Work) -> Result<()> {
        if N::TYPE.is_float() {
            return Err(Error::Invalid(format!(
                "a count or an offset is an integer, not {}",
                N::TYPE
            )));
        }
        if queue.faults.is_none() {
            queue.faults = Some(queue.stream.upload_new(&[0])?);
        }
        (**self).lend(queue, &mut |Queue { stream, faults, .. }, array| {
            let faults = faults.as_mut().map(|word| word.slice_mut());
            work(stream, Numbers { meaning, array, number_bytes: size_of::<N>(), faults })
        })
    }
}
