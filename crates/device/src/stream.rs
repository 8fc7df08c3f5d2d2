//! Queues of work. On a GPU they run behind the caller; on the others, at once.

use crate::backend::Backend;
use crate::recorder::Record;
use crate::{
    Buffer, Clock, Device, DeviceKind, Error, Graph, Properties, Result, Slice, SliceMut, cuda,
};
use bytemuck::Pod;
use cudarc::driver::CudaStream;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// An ordered queue of work on one device.
pub struct Stream {
    pub(crate) device: Device,
    pub(crate) cuda: Option<cuda::Stream>,
}

impl Device {
    /// A new queue of work.
    pub fn stream(&self) -> Result<Stream> {
        let cuda = self.cuda().map(cuda::Context::stream).transpose()?;
        Ok(Stream { device: self.clone(), cuda })
    }

    /// The copies, fills and launches that `queue` puts on the stream that it is given, as a CUDA graph. Unlike
    /// [`Stream::capture`], it leaves other threads free to wait for the GPU meanwhile.
    #[doc(hidden)]
    pub fn graph_of<E: From<Error>>(
        &self,
        queue: impl FnOnce(&Stream) -> std::result::Result<(), E>,
    ) -> std::result::Result<Graph, E> {
        let cuda = self.cuda().map(cuda::Context::drafting_stream).transpose()?;
        let stream = Stream { device: self.clone(), cuda };
        let draft = stream.require_cuda("build a graph")?;
        queue(&stream)?;
        Ok(draft.drafted()?)
    }

    /// Streams for `count` places that work side by side. Each is held to an equal share of a GPU's
    /// multiprocessors, which its device's properties then give, if the driver and the GPU can do that.
    /// That takes green contexts, from CUDA 12.5. Otherwise they are plain streams.
    pub fn places(&self, count: usize) -> Result<Vec<Stream>> {
        let divisible = self.cuda().zip(u32::try_from(count).ok().filter(|&count| count > 1));
        let Some(parts) = divisible.and_then(|(gpu, count)| gpu.parts(count, self.properties()))
        else {
            return (0..count).map(|_| self.stream()).collect();
        };
        let place = |(stream, multiprocessors)| {
            let properties = Properties { multiprocessors, ..self.properties().clone() };
            Stream { device: self.with_properties(properties), cuda: Some(stream) }
        };
        Ok(parts.into_iter().map(place).collect())
    }
}

impl Stream {
    /// A caller's own stream, on a new [`Device`] for that stream's context.
    pub fn from_cudarc(stream: &Arc<CudaStream>) -> Result<Self> {
        let (context, properties) = cuda::Context::adopt(stream.context().clone())?;
        let cuda = Some(context.borrow_stream(stream.clone()));
        Ok(Self { device: Device::new(Backend::Cuda(context), properties), cuda })
    }

    /// Another library's stream on the GPU `device`.
    ///
    /// # Safety
    /// `handle` is a `CUstream` of that device's context, and outlasts this.
    #[doc(hidden)]
    pub unsafe fn from_raw(device: &Device, handle: usize) -> Self {
        Self { device: device.clone(), cuda: device.cuda().map(|gpu| gpu.foreign_stream(handle)) }
    }

    /// The cudarc stream that this was made from, if any.
    #[doc(hidden)]
    pub fn lender(&self) -> Option<&Arc<CudaStream>> {
        self.cuda.as_ref()?.lender()
    }

    /// Fails if cudarc has met an error on this context that it could not return.
    #[doc(hidden)]
    pub fn check_lender(&self) -> Result<()> {
        self.cuda.as_ref().map_or(Ok(()), cuda::Stream::check_lender)
    }

    /// The device that it runs on.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The driver's `CUstream`, for other CUDA libraries; none unless this is a GPU's stream.
    pub fn raw(&self) -> Option<*mut std::ffi::c_void> {
        self.cuda.as_ref().map(|stream| stream.raw().cast())
    }

    /// Waits for everything queued so far.
    pub fn synchronize(&self) -> Result<()> {
        let Some(stream) = &self.cuda else { return Ok(()) };
        self.device.recorder().timed(Clock::Host, "waiting", || stream.synchronize())
    }

    /// Queues a copy within the device.
    pub fn copy<T: Pod>(&self, from: Slice<T>, to: SliceMut<T>) -> Result<()> {
        from.check_on(&self.device)?;
        to.slice().check_on(&self.device)?;
        // SAFETY: both are live borrows, and the target's is exclusive.
        unsafe {
            self.transfer(
                "[copy within the device]",
                (from.address(), from.len()),
                (to.slice().address(), to.slice().len()),
                size_of::<T>(),
            )
        }
    }

    /// Queues a copy between addresses, which on a GPU may be the host's or another GPU's.
    ///
    /// # Safety
    /// Both have `bytes` bytes until the copy is done, and do not overlap.
    #[doc(hidden)]
    pub unsafe fn copy_bytes(&self, from: u64, to: u64, bytes: usize) -> Result<()> {
        // SAFETY: passed on to the caller.
        unsafe { self.transfer("[copy between places]", (from, bytes), (to, bytes), 1) }
    }

    /// Copies from the host, and waits until that is done.
    pub fn upload<T: Pod>(&self, from: &[T], to: SliceMut<T>) -> Result<()> {
        let to = to.slice();
        to.check_on(&self.device)?;
        // SAFETY: both borrows last until the wait below is over.
        unsafe {
            self.transfer(
                "[copy to the device]",
                (from.as_ptr() as u64, from.len()),
                (to.address(), to.len()),
                size_of::<T>(),
            )
        }?;
        self.synchronize()
    }

    /// Copies to the host, and waits until that is done.
    pub fn download<T: Pod>(&self, from: Slice<T>, to: &mut [T]) -> Result<()> {
        from.check_on(&self.device)?;
        // SAFETY: both borrows last until the wait below is over.
        unsafe {
            self.transfer(
                "[copy to the host]",
                (from.address(), from.len()),
                (to.as_mut_ptr() as u64, to.len()),
                size_of::<T>(),
            )
        }?;
        self.synchronize()
    }

    /// A new buffer that holds a copy of `from`.
    pub fn upload_new<T: Pod>(&self, from: &[T]) -> Result<Buffer<T>> {
        let mut buffer = self.device.alloc(from.len())?;
        self.upload(from, buffer.slice_mut())?;
        Ok(buffer)
    }

    /// A new vector that holds a copy of `from`.
    pub fn download_new<T: Pod>(&self, from: Slice<T>) -> Result<Vec<T>> {
        let mut host = crate::zeroed_vec(from.len())?;
        self.download(from, &mut host)?;
        Ok(host)
    }

    /// Queues setting every byte of `to`.
    pub fn fill<T: Pod>(&self, to: SliceMut<T>, byte: u8) -> Result<()> {
        let to = to.bytes();
        to.slice().check_on(&self.device)?;
        self.named("[fill]", || match &self.cuda {
            // SAFETY: the slice is borrowed exclusively.
            Some(stream) => unsafe { stream.fill(to.slice().address(), to.slice().len(), byte) },
            None => to.into_host().map(|host| host.fill(byte)),
        })
    }

    /// The time that the device takes over the work that `queue` puts on this stream: between two
    /// CUDA events on a GPU, by the clock on the host. The emulator refuses, since its times say
    /// nothing about a GPU's.
    #[doc(hidden)]
    pub fn time<E: From<Error>>(
        &self,
        queue: impl FnOnce() -> std::result::Result<(), E>,
    ) -> std::result::Result<Duration, E> {
        if self.device.kind() == DeviceKind::Emulator {
            return Err(Error::untimed_emulator().into());
        }
        if let Some(stream) = &self.cuda {
            return stream.time(queue);
        }
        let start = Instant::now();
        queue()?;
        Ok(start.elapsed())
    }

    /// Records the work that `queue` puts on this GPU stream as a CUDA graph, without running it.
    /// This fails if `queue` allocates or waits for the device.
    pub fn capture<E: From<Error>>(
        &self,
        queue: impl FnOnce() -> std::result::Result<(), E>,
    ) -> std::result::Result<Graph, E> {
        self.require_cuda("capture a graph")?.capture(queue)
    }

    /// Keeps `thing` for as long as the graph that this stream is capturing, or any copy or launch of it, exists. It is
    /// then dropped on a thread of the driver's, where it must not call CUDA.
    #[doc(hidden)]
    pub fn keep_for_graph<T: Send + 'static>(&self, thing: T) -> Result<()> {
        self.require_cuda("tie memory to a graph")?.keep_for_graph(thing)
    }

    /// Queues a captured graph.
    ///
    /// # Safety
    /// Every buffer that the captured work uses must still exist, and not be in use elsewhere.
    pub unsafe fn replay(&self, graph: &Graph) -> Result<()> {
        // SAFETY: passed on to the caller.
        unsafe { self.require_cuda("replay a graph")?.replay(graph) }
    }

    /// Has a [profile](Device::profile) list what `queue` puts on this stream under `name`. This
    /// crate's own kernels and copies need no such help.
    #[doc(hidden)]
    pub fn named<T, E: From<Error>>(
        &self,
        name: &str,
        queue: impl FnOnce() -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        self.recorded(name, "launching", queue)
    }

    /// `on_host` names the time that it takes to queue the work.
    fn recorded<T, E: From<Error>>(
        &self,
        name: &str,
        on_host: &str,
        queue: impl FnOnce() -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        let recorder = self.device().recorder();
        let Some(stream) = self.cuda.as_ref().filter(|_| recorder.is_on()) else {
            return recorder.timed(Clock::Device, name, queue);
        };
        let start = stream.mark()?;
        let queued = recorder.timed(Clock::Host, on_host, queue)?;
        recorder.push(Record::Queued(name.into(), [start, stream.mark()?]));
        Ok(queued)
    }

    fn require_cuda(&self, action: &str) -> Result<&cuda::Stream> {
        self.cuda.as_ref().ok_or_else(|| Error::needs_gpu(action))
    }

    /// # Safety
    /// `from` and `to` are the address and length of arrays of `size`-byte elements that this
    /// device can reach, that do not overlap, and that stay valid until the copy is done.
    unsafe fn transfer(
        &self,
        name: &str,
        from: (u64, usize),
        to: (u64, usize),
        size: usize,
    ) -> Result<()> {
        if from.1 != to.1 {
            return Err(Error::Invalid(format!(
                "cannot copy {} elements into a place for {}",
                from.1, to.1
            )));
        }
        let bytes = from.1 * size;
        if bytes == 0 {
            return Ok(());
        }
        self.recorded(name, "copying", || match &self.cuda {
            // SAFETY: passed on to the caller.
            Some(stream) => unsafe { stream.copy(from.0, to.0, bytes) },
            // SAFETY: passed on to the caller.
            None => unsafe {
                std::ptr::copy_nonoverlapping(from.0 as *const u8, to.0 as *mut u8, bytes);
                Ok(())
            },
        })
    }
}
