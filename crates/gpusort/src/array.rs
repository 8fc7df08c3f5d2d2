//! The arrays that a sorter takes, and how each gets to the device.

use crate::cudarc::driver::{
    CudaSlice, CudaView, CudaViewMut, DevicePtr, DevicePtrMut, DeviceSlice,
};
use crate::queue::Queue;
use crate::{Pod, Result};
use bytemuck::{cast_slice, cast_slice_mut};
use gpusort_core::Scratch;
use gpusort_core::request::Keys;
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

        /// Lends the array to `work` as keys in device memory. A host array is copied into `room`, and
        /// the work may then move the copy.
        fn lend_to_read(
            &self,
            queue: &mut Queue,
            room: &mut Scratch,
            work: impl FnOnce(&mut Queue, Keys) -> Result<()>,
        ) -> Result<()>;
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
            work: impl FnOnce(&mut Queue, SliceMut<u8>) -> Result<()>,
        ) -> Result<()>;
    }
}

/// Room on the device for a `host` array, with a copy of it if its contents are needed.
fn stage<'a>(
    queue: &mut Queue,
    room: &'a mut Scratch,
    host: &[u8],
    contents: Contents,
) -> Result<SliceMut<'a, u8>> {
    let mut copy = room.workspace(queue.stream.device(), host.len())?;
    if contents == Contents::Needed {
        queue.staging.upload(&queue.stream, host, copy.reborrow())?;
    }
    Ok(copy)
}

macro_rules! on_host {
    ($([$($generics:tt)*] $array:ty),*) => {$(
        impl<T: Pod, $($generics)*> Array<T> for $array {}
        impl<T: Pod, $($generics)*> ArrayMut<T> for $array {}

        impl<T: Pod, $($generics)*> Read<T> for $array {
            fn count(&self) -> usize {
                self.len()
            }

            fn lend_to_read(
                &self,
                queue: &mut Queue,
                room: &mut Scratch,
                work: impl FnOnce(&mut Queue, Keys) -> Result<()>,
            ) -> Result<()> {
                let copy = stage(queue, room, cast_slice(&self[..]), Contents::Needed)?;
                work(queue, Keys::Writable(copy))
            }
        }

        impl<T: Pod, $($generics)*> Write<T> for $array {
            fn lend(
                &mut self,
                queue: &mut Queue,
                room: &mut Scratch,
                contents: Contents,
                work: impl FnOnce(&mut Queue, SliceMut<u8>) -> Result<()>,
            ) -> Result<()> {
                let host = cast_slice_mut(&mut self[..]);
                let mut copy = stage(queue, room, host, contents)?;
                work(queue, copy.reborrow())?;
                Ok(queue.staging.download(&queue.stream, copy.slice(), host)?)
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

            fn lend_to_read(
                &self,
                queue: &mut Queue,
                _: &mut Scratch,
                work: impl FnOnce(&mut Queue, Keys) -> Result<()>,
            ) -> Result<()> {
                let stream = queue.reaching(self.stream())?;
                let (address, _marks_the_read) = self.device_ptr(&stream);
                queue.stream.check_lender()?;
                // SAFETY: it is only read, and cudarc orders that with every write and with the freeing.
                let array = unsafe { SliceMut::from_raw(queue.stream.device(), address, self.num_bytes()) };
                work(queue, Keys::ReadOnly(array.slice()))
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
                work: impl FnOnce(&mut Queue, SliceMut<u8>) -> Result<()>,
            ) -> Result<()> {
                let (stream, bytes) = (queue.reaching(self.stream())?, self.num_bytes());
                let (address, _marks_the_write) = self.device_ptr_mut(&stream);
                queue.stream.check_lender()?;
                // SAFETY: it is borrowed exclusively, and cudarc orders the work with every other use.
                let array = unsafe { SliceMut::from_raw(queue.stream.device(), address, bytes) };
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

            fn lend_to_read(
                &self,
                queue: &mut Queue,
                _: &mut Scratch,
                work: impl FnOnce(&mut Queue, Keys) -> Result<()>,
            ) -> Result<()> {
                work(queue, Keys::ReadOnly(self.slice().bytes()))
            }
        }

        impl<T: Pod> Write<T> for $array {
            fn lend(
                &mut self,
                queue: &mut Queue,
                _: &mut Scratch,
                _: Contents,
                work: impl FnOnce(&mut Queue, SliceMut<u8>) -> Result<()>,
            ) -> Result<()> {
                work(queue, self.$borrow().bytes())
            }
        }
    )*};
}
on_device!(Buffer<T>: slice_mut, SliceMut<'_, T>: reborrow);
