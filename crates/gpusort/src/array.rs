//! The arrays that a sorter takes, and how each gets to the device.

use crate::cudarc::driver::{
    CudaSlice, CudaView, CudaViewMut, DevicePtr, DevicePtrMut, DeviceSlice,
};
use crate::queue::Queue;
use crate::{Pod, Result};
use bytemuck::{cast_slice, cast_slice_mut};
use gpusort_core::Scratch;
use gpusort_device::{Buffer, SliceMut};
use sealed::{Contents, Read, Write};

/// An array of `T` that a [`Sorter`](crate::Sorter) can read.
///
/// | array | what a sort does |
/// |---|---|
/// | a slice, an array or a `Vec` | copies it to the GPU and back, and returns when it is sorted |
/// | cudarc's `CudaSlice` and its views | queues the work, in place, after whatever last used the array |
/// | this crate's [`Buffer`] and [`SliceMut`] | queues the work, in place. Use them on the sorter's [stream](crate::Sorter::stream) too, or wait between the two streams. |
pub trait Array<T: Pod>: Read<T> {}

/// An [`Array`] that a [`Sorter`](crate::Sorter) can write.
pub trait ArrayMut<T: Pod>: Array<T> + Write<T> {}

pub(crate) mod sealed {
    use super::*;

    pub trait Read<T> {
        #[doc(hidden)]
        fn count(&self) -> usize;

        /// Queues a copy into device memory of the same length.
        fn copy_to(&self, queue: &mut Queue, to: SliceMut<T>) -> Result<()>;
    }

    /// Whether the work reads what an array holds.
    #[derive(PartialEq)]
    pub enum Contents {
        Needed,
        Overwritten,
    }

    pub trait Write<T> {
        /// Lends the array to `work` as device memory. A host array is copied into `room`, and back
        /// only if the work succeeds.
        fn lend(
            &mut self,
            queue: &mut Queue,
            room: &mut Scratch,
            contents: Contents,
            work: impl FnOnce(&mut Queue, SliceMut<T>) -> Result<()>,
        ) -> Result<()>;
    }
}

/// Device memory for `len` elements.
pub(crate) fn room_for<'a, T: Pod>(
    queue: &Queue,
    room: &'a mut Scratch,
    len: usize,
) -> Result<SliceMut<'a, T>> {
    Ok(room.workspace(queue.stream.device(), len.saturating_mul(size_of::<T>()))?.cast()?)
}

macro_rules! on_host {
    ($([$($generics:tt)*] $array:ty),*) => {$(
        impl<T: Pod, $($generics)*> Array<T> for $array {}
        impl<T: Pod, $($generics)*> ArrayMut<T> for $array {}

        impl<T: Pod, $($generics)*> Read<T> for $array {
            fn count(&self) -> usize {
                self.len()
            }

            fn copy_to(&self, queue: &mut Queue, to: SliceMut<T>) -> Result<()> {
                Ok(queue.staging.upload(&queue.stream, cast_slice(&self[..]), to.bytes())?)
            }
        }

        impl<T: Pod, $($generics)*> Write<T> for $array {
            fn lend(
                &mut self,
                queue: &mut Queue,
                room: &mut Scratch,
                contents: Contents,
                work: impl FnOnce(&mut Queue, SliceMut<T>) -> Result<()>,
            ) -> Result<()> {
                let mut copy = room_for(queue, room, self.len())?;
                if contents == Contents::Needed {
                    self.copy_to(queue, copy.reborrow())?;
                }
                work(queue, copy.reborrow())?;
                let (from, to) = (copy.slice().bytes(), cast_slice_mut(&mut self[..]));
                Ok(queue.staging.download(&queue.stream, from, to)?)
            }
        }
    )*};
}
on_host!([] [T], [] Vec<T>, [] Box<[T]>, [const N: usize] [T; N]);

macro_rules! read_through_cudarc {
    ($($array:ty),*) => {$(
        impl<T: Pod> Array<T> for $array {}

        impl<T: Pod> Read<T> for $array {
            fn count(&self) -> usize {
                self.len()
            }

            fn copy_to(&self, queue: &mut Queue, to: SliceMut<T>) -> Result<()> {
                let stream = queue.reaching(self.stream())?;
                let (address, _marks_the_read) = self.device_ptr(&stream);
                queue.stream.check_lender()?;
                // SAFETY: it is only read, and cudarc orders that with every write and with the freeing.
                let from = unsafe { SliceMut::from_raw(queue.stream.device(), address, self.len()) };
                Ok(queue.stream.copy(from.slice(), to)?)
            }
        }
    )*};
}
read_through_cudarc!(CudaSlice<T>, CudaView<'_, T>, CudaViewMut<'_, T>);

macro_rules! write_through_cudarc {
    ($($array:ty),*) => {$(
        impl<T: Pod> ArrayMut<T> for $array {}

        impl<T: Pod> Write<T> for $array {
            fn lend(
                &mut self,
                queue: &mut Queue,
                _: &mut Scratch,
                _: Contents,
                work: impl FnOnce(&mut Queue, SliceMut<T>) -> Result<()>,
            ) -> Result<()> {
                let (stream, len) = (queue.reaching(self.stream())?, self.len());
                let (address, _marks_the_write) = self.device_ptr_mut(&stream);
                queue.stream.check_lender()?;
                // SAFETY: it is borrowed exclusively, and cudarc orders the work with every other use.
                let array = unsafe { SliceMut::from_raw(queue.stream.device(), address, len) };
                work(queue, array)
            }
        }
    )*};
}
write_through_cudarc!(CudaSlice<T>, CudaViewMut<'_, T>);

macro_rules! on_device {
    ($($array:ty: $borrow:ident),*) => {$(
        impl<T: Pod> Array<T> for $array {}
        impl<T: Pod> ArrayMut<T> for $array {}

        impl<T: Pod> Read<T> for $array {
            fn count(&self) -> usize {
                self.slice().len()
            }

            fn copy_to(&self, queue: &mut Queue, to: SliceMut<T>) -> Result<()> {
                Ok(queue.stream.copy(self.slice(), to)?)
            }
        }

        impl<T: Pod> Write<T> for $array {
            fn lend(
                &mut self,
                queue: &mut Queue,
                _: &mut Scratch,
                _: Contents,
                work: impl FnOnce(&mut Queue, SliceMut<T>) -> Result<()>,
            ) -> Result<()> {
                self.slice().check_on(queue.stream.device())?;
                work(queue, self.$borrow())
            }
        }
    )*};
}
on_device!(Buffer<T>: slice_mut, SliceMut<'_, T>: reborrow);
