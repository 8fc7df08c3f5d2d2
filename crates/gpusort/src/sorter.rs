//! A stream, and the memory that its sorts reuse.

use crate::array::sealed::Contents::Needed;
use crate::cudarc::driver::CudaStream;
use crate::queue::Queue;
use crate::{Array, ArrayMut, Bits, Error, Operation, Order, Pod, Result, UntypedOrder};
use gpusort_core::Scratch;
use gpusort_core::request::{Beside, Keys, Request, value_type};
use gpusort_device::{CallersContext, Device, Emulation, SliceMut, Stream, zeroed_vec};
use std::sync::Arc;

/// Sorts any [`Array`] into any [`Order`], on one stream.
///
/// Keep it for the next sort. Once it has sorted a device array of the same types and length into the
/// same order, it neither allocates device memory nor waits, so a CUDA graph can capture it; cudarc's
/// event tracking must be off for that. For two threads to sort at once, give each its own. It leaves the
/// thread's current CUDA context as it was, and waits for the GPU when it is dropped.
///
/// ```
/// use gpusort::{Options, Sorter};
///
/// # if cfg!(target_os = "linux") {
/// let mut sorter = Sorter::new().or_else(|_| Sorter::emulated())?;
/// let (mut prices, mut ids) = (vec![2.5f32, 9.0, 2.5], vec![10u32, 11, 12]);
/// sorter.sort_pairs(&mut prices, &mut ids, Options::DESCENDING)?;
/// assert_eq!(ids, [11, 10, 12]);
/// # }
/// # Ok::<(), gpusort::Error>(())
/// ```
pub struct Sorter {
    pub(crate) scratch: Scratch,
    /// For the device's copy of the keys, of the values, and of keys and values that are sorted elsewhere.
    pub(crate) rooms: [Scratch; 4],
    pub(crate) queue: Queue,
    /// Set as the sorter is dropped. It is the last field, so that it outlasts the others' destructors.
    callers_context: CallersContext,
}

impl Sorter {
    /// On a new stream of the first GPU.
    pub fn new() -> Result<Self> {
        Self::on_gpu(0)
    }

    /// On a new stream of the GPU with this number, counting from 0 among those that
    /// `CUDA_VISIBLE_DEVICES` leaves. That GPU and its kernels then stay loaded until the process ends.
    pub fn on_gpu(ordinal: usize) -> Result<Self> {
        let _callers_context = CallersContext::keep();
        Ok(Self::from(Device::shared_gpu(ordinal)?.stream()?))
    }

    /// On your own cudarc stream, in its context. It can then sort that context's slices where they
    /// lie. cudarc orders the sort with their use on other streams, just as it does a kernel of yours.
    /// That order is up to you if you turn cudarc's event tracking off, or use no stream from `new_stream`.
    ///
    /// ```no_run
    /// use gpusort::cudarc::driver::CudaContext;
    /// use gpusort::{Options, Sorter};
    ///
    /// let stream = CudaContext::new(0)?.new_stream()?;
    /// let mut keys = stream.clone_htod(&[3u64, 1, 2])?;
    /// Sorter::on_stream(&stream)?.sort(&mut keys, Options::ASCENDING)?;
    /// assert_eq!(stream.clone_dtoh(&keys)?, [1, 2, 3]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn on_stream(stream: &Arc<CudaStream>) -> Result<Self> {
        let _callers_context = CallersContext::keep();
        Ok(Self::from(Stream::from_cudarc(stream)?))
    }

    /// Runs the same kernels on the CPU, slowly, for tests where there is no GPU. It needs Linux and a
    /// C++17 compiler. It loads comparators and kernels into your process as C++, beyond Rust's checks, so give it
    /// only source that you trust.
    pub fn emulated() -> Result<Self> {
        Ok(Self::from(Device::emulator(Emulation::T4)?.stream()?))
    }

    /// The stream that it works on.
    pub fn stream(&self) -> &Stream {
        &self.queue.stream
    }

    /// Sorts `keys`.
    pub fn sort<K: Pod>(
        &mut self,
        keys: &mut (impl ArrayMut<K> + ?Sized),
        order: impl Order<K>,
    ) -> Result<()> {
        let Self { scratch, rooms: [key_room, ..], queue, .. } = self;
        let _callers_context = queue.enter()?;
        // `lend`, in array.rs, takes a host array to the device and back.
        keys.lend(queue, key_room, Needed, |queue, keys| {
            run(queue, Keys::Writable(keys), Beside::Nothing, order.untyped(), scratch)
        })
    }

    /// Sorts `keys`, and moves each of `values`, which have 4 or 8 bytes, with its key.
    pub fn sort_pairs<K: Pod, V: Pod>(
        &mut self,
        keys: &mut (impl ArrayMut<K> + ?Sized),
        values: &mut (impl ArrayMut<V> + ?Sized),
        order: impl Order<K>,
    ) -> Result<()> {
        let Self { scratch, rooms: [key_room, value_room, ..], queue, .. } = self;
        let _callers_context = queue.enter()?;
        // The request would find these too, but only after both arrays had gone to the device.
        let value = value_type(size_of::<V>())?;
        if keys.count() != values.count() {
            return Err(Error::UnequalLengths { keys: keys.count(), values: values.count() });
        }
        keys.lend(queue, key_room, Needed, |queue, keys| {
            values.lend(queue, value_room, Needed, |queue, values| {
                let values = Beside::Values(value, values);
                run(queue, Keys::Writable(keys), values, order.untyped(), scratch)
            })
        })
    }

    /// Fills `positions` so that `keys[positions[0]]`, `keys[positions[1]]` and so on are in order. `P`
    /// is `u32` or `u64`. Positions count from the start of the whole array, unless
    /// [each segment's are local](crate::PerSegment::with_local_positions). After an error they are unspecified.
    ///
    /// ```
    /// # if cfg!(target_os = "linux") {
    /// # let mut sorter = gpusort::Sorter::emulated()?;
    /// let mut positions = [0u32; 3];
    /// sorter.argsort(&[2.5f32, -1.0, 0.5], &mut positions, gpusort::Options::ASCENDING)?;
    /// assert_eq!(positions, [1, 2, 0]);
    /// # }
    /// # Ok::<(), gpusort::Error>(())
    /// ```
    pub fn argsort<K: Pod, P: Bits>(
        &mut self,
        keys: &(impl Array<K> + ?Sized),
        positions: &mut (impl ArrayMut<P> + ?Sized),
        order: impl Order<K>,
    ) -> Result<()> {
        let Self { scratch, rooms: [key_room, value_room, ..], queue, .. } = self;
        let _callers_context = queue.enter()?;
        keys.lend_to_read(queue, key_room, |queue, keys| {
            positions.lend(
                queue,
                value_room,
                order.untyped().result_contents(),
                |queue, positions| argsort::<P>(queue, keys, positions, order.untyped(), scratch),
            )
        })
    }

    /// Sorts `keys`, and fills `positions` with where each was, as [`argsort`](Self::argsort) does.
    pub fn sort_with_positions<K: Pod, P: Bits>(
        &mut self,
        keys: &mut (impl ArrayMut<K> + ?Sized),
        positions: &mut (impl ArrayMut<P> + ?Sized),
        order: impl Order<K>,
    ) -> Result<()> {
        let Self { scratch, rooms: [key_room, value_room, ..], queue, .. } = self;
        let _callers_context = queue.enter()?;
        keys.lend(queue, key_room, Needed, |queue, keys| {
            positions.lend(
                queue,
                value_room,
                order.untyped().result_contents(),
                |queue, positions| {
                    argsort::<P>(queue, Keys::Writable(keys), positions, order.untyped(), scratch)
                },
            )
        })
    }

    /// Like [`argsort`](Self::argsort), and also fills `sorted` with the keys in order.
    ///
    /// ```
    /// # if cfg!(target_os = "linux") {
    /// # let mut sorter = gpusort::Sorter::emulated()?;
    /// let (mut sorted, mut positions) = ([0i8; 3], [0u64; 3]);
    /// sorter.argsort_with_keys(&[5, -1, 3], &mut sorted, &mut positions, gpusort::Options::DESCENDING)?;
    /// assert_eq!((sorted, positions), ([5, 3, -1], [0, 2, 1]));
    /// # }
    /// # Ok::<(), gpusort::Error>(())
    /// ```
    pub fn argsort_with_keys<K: Pod, P: Bits>(
        &mut self,
        keys: &(impl Array<K> + ?Sized),
        sorted: &mut (impl ArrayMut<K> + ?Sized),
        positions: &mut (impl ArrayMut<P> + ?Sized),
        order: impl Order<K>,
    ) -> Result<()> {
        self.copy_with_positions(keys, sorted, positions, order.untyped())
    }

    pub(crate) fn copy_with_positions<K: Pod, P: Bits>(
        &mut self,
        keys: &(impl Array<K> + ?Sized),
        sorted: &mut (impl ArrayMut<K> + ?Sized),
        positions: &mut (impl ArrayMut<P> + ?Sized),
        order: UntypedOrder,
    ) -> Result<()> {
        let Self { scratch, rooms: [key_room, value_room, sorted_room, _], queue, .. } = self;
        let _callers_context = queue.enter()?;
        keys.lend_to_read(queue, key_room, |queue, keys| {
            sorted.lend(queue, sorted_room, order.result_contents(), |queue, sorted| {
                positions.lend(queue, value_room, order.result_contents(), |queue, positions| {
                    let keys = Keys::Copied(keys.source(), sorted);
                    argsort::<P>(queue, keys, positions, order, scratch)
                })
            })
        })
    }

    /// [`argsort`](Self::argsort) from host memory into a new vector. Positions cross the link in 4 bytes
    /// where those suffice.
    #[doc(hidden)]
    pub fn argsort_bytes(&mut self, keys: &[u8], order: UntypedOrder) -> Result<Vec<usize>> {
        let len = keys.len() / order.order.key_bytes().max(1);
        let mut positions = zeroed_vec::<usize>(len)?;
        if u32::try_from(len).is_ok() {
            let mut narrow = zeroed_vec::<u32>(len)?;
            self.argsort(keys, &mut narrow, order)?;
            positions.iter_mut().zip(narrow).for_each(|(wide, narrow)| *wide = narrow as usize);
        } else {
            self.argsort(keys, bytemuck::cast_slice_mut::<_, u64>(&mut positions), order)?;
        }
        Ok(positions)
    }

    /// The bytes of device memory that `operation` takes for `len` keys of type `K` in this order, beside the
    /// arrays themselves. It compiles, allocates and runs nothing.
    ///
    /// That is exactly what a new sorter [holds](Self::held_bytes) after the sort, if the arrays are in the device's
    /// memory. A host array takes at most its own size in addition, for its copy on the device.
    ///
    /// ```
    /// use gpusort::{Operation, Options};
    ///
    /// # if cfg!(target_os = "linux") {
    /// # let mut sorter = gpusort::Sorter::emulated()?;
    /// let bytes = sorter.scratch_bytes::<u32>(Operation::sort(), 50_000, Options::ASCENDING)?;
    /// let mut keys = sorter.stream().upload_new(&vec![7u32; 50_000])?;
    /// sorter.sort(&mut keys, Options::ASCENDING)?;
    /// assert_eq!(sorter.held_bytes(), bytes);
    /// # }
    /// # Ok::<(), gpusort::Error>(())
    /// ```
    pub fn scratch_bytes<K: Pod>(
        &self,
        operation: Operation,
        len: usize,
        order: impl Order<K>,
    ) -> Result<usize> {
        operation.scratch_bytes(self.stream().device().properties(), len, order.untyped())
    }

    /// The device memory that it holds for later sorts, in bytes: the largest
    /// [`scratch_bytes`](Self::scratch_bytes) so far, and room for copies of host arrays.
    pub fn held_bytes(&self) -> usize {
        self.rooms.iter().chain([&self.scratch]).map(Scratch::bytes).sum()
    }

    /// Frees that memory, once the GPU has finished with it. A graph that captured a sort uses it too,
    /// so must not run after this. Up to 32 MiB of pinned host memory stay until the sorter is dropped.
    pub fn release(&mut self) {
        let _callers_context = CallersContext::keep_beside(self.stream().device());
        // If the wait fails, so has the work that used the memory.
        let _ = self.stream().synchronize();
        (self.scratch, self.rooms) = Default::default();
    }
}

fn argsort<'a, P>(
    queue: &mut Queue,
    keys: Keys<'a>,
    positions: SliceMut<'a, u8>,
    order: UntypedOrder<'a>,
    scratch: &mut Scratch,
) -> Result<()> {
    run(queue, keys, Beside::positions(size_of::<P>(), order.origin, positions)?, order, scratch)
}

/// Where every method of a sorter ends, once its arrays are in device memory.
pub(crate) fn run<'a>(
    queue: &mut Queue,
    keys: Keys<'a>,
    beside: Beside<'a>,
    order: UntypedOrder<'a>,
    scratch: &mut Scratch,
) -> Result<()> {
    let (segments, top) = (order.segments, order.top);
    let request =
        Request { keys, order: order.order, beside, segments, on_device: None, top, spare: None };
    let Some((meaning, numbers)) = order.on_device.zip(order.numbers) else {
        return request.run(order.algorithm(), &queue.stream, scratch).map(drop);
    };
    let mut request = Some(request);
    numbers.lend_as(meaning, queue, &mut |stream, numbers| {
        let request = request.take().expect("an array is lent once");
        Request { on_device: Some(numbers), ..request }
            .run(order.algorithm(), stream, scratch)
            .map(drop)
    })
}

impl From<Stream> for Sorter {
    fn from(stream: Stream) -> Self {
        let (scratch, rooms, callers_context) = Default::default();
        Self { scratch, rooms, queue: Queue::new(stream), callers_context }
    }
}

impl Drop for Sorter {
    fn drop(&mut self) {
        self.release();
        self.callers_context = CallersContext::keep_beside(self.stream().device());
    }
}

impl std::fmt::Debug for Sorter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Sorter").field(self.stream().device()).finish()
    }
}
