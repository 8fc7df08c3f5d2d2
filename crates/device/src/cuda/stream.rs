//! What a CUDA stream can queue: copies, launches, events and graphs.

use super::driver::{During, failure, library};
use super::graph::Draft;
use super::{Context, Function, Graph};
use crate::layout::Shape;
use crate::{Error, Result, lock};
use cudarc::driver::CudaStream;
use cudarc::driver::sys::{self, CUresult};
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub(crate) struct Stream {
    pub(super) context: Context,
    pub(super) handle: sys::CUstream,
    pub(super) origin: Origin,
}

pub(super) enum Origin {
    Own,
    /// Our own, and held to these multiprocessors.
    Part(#[expect(dead_code, reason = "it is held for its destructor")] Green),
    Lent(Arc<CudaStream>),
    /// Another library's, known only by its handle.
    Foreign,
    /// It has no handle, and its work becomes the nodes of a graph.
    Draft(Mutex<Draft>),
}

/// Some of a GPU's multiprocessors. It shares the primary context's memory and kernels.
pub(super) struct Green(pub sys::CUgreenCtx);

impl Drop for Green {
    fn drop(&mut self) {
        // SAFETY: the handle is ours, and its one stream has been destroyed.
        unsafe { sys::cuGreenCtxDestroy(self.0) };
    }
}

// SAFETY: the driver's handles may be used from any thread that has bound their context.
unsafe impl Send for Stream {}
// SAFETY: as above.
unsafe impl Sync for Stream {}

pub(crate) struct Event {
    handle: sys::CUevent,
    /// Keeps the GPU open until the event is destroyed.
    _context: Context,
}

// SAFETY: as for a stream.
unsafe impl Send for Event {}

impl Context {
    pub fn stream(&self) -> Result<Stream> {
        self.bind()?;
        let (mut handle, flags) = (null_mut(), sys::CUstream_flags::CU_STREAM_NON_BLOCKING);
        // SAFETY: the driver writes one handle.
        unsafe { sys::cuStreamCreate(&mut handle, flags as u32) }.during("create a stream")?;
        Ok(Stream { context: self.clone(), handle, origin: Origin::Own })
    }

    /// `stream` is one of this context's.
    pub fn borrow_stream(&self, stream: Arc<CudaStream>) -> Stream {
        Stream { context: self.clone(), handle: stream.cu_stream(), origin: Origin::Lent(stream) }
    }

    pub fn foreign_stream(&self, handle: usize) -> Stream {
        Stream { context: self.clone(), handle: handle as sys::CUstream, origin: Origin::Foreign }
    }

    /// A stream for [`Stream::drafted`].
    pub fn drafting_stream(&self) -> Result<Stream> {
        let origin = Origin::Draft(Draft::new(self)?.into());
        Ok(Stream { context: self.clone(), handle: null_mut(), origin })
    }

    pub fn event(&self) -> Result<Event> {
        self.bind()?;
        let (mut handle, flags) = (null_mut(), sys::CUevent_flags::CU_EVENT_DEFAULT);
        // SAFETY: the driver writes one handle.
        unsafe { sys::cuEventCreate(&mut handle, flags as u32) }.during("create an event")?;
        Ok(Event { handle, _context: self.clone() })
    }
}

impl Stream {
    pub fn raw(&self) -> sys::CUstream {
        self.handle
    }

    pub fn lender(&self) -> Option<&Arc<CudaStream>> {
        if let Origin::Lent(stream) = &self.origin { Some(stream) } else { None }
    }

    /// cudarc keeps the errors of its waits, where it cannot return them.
    pub fn check_lender(&self) -> Result<()> {
        self.context.0.check_err().during("order the sort after earlier work")
    }

    /// The handle, with its context made current.
    fn bound(&self) -> Result<sys::CUstream> {
        if let Origin::Draft(_) = self.origin {
            return Err(Error::Invalid("this graph holds only copies, fills and launches".into()));
        }
        self.context.bind().map(|()| self.handle)
    }

    /// The work that a drafting stream has been given, as a graph.
    pub fn drafted(&self) -> Result<Graph> {
        let Origin::Draft(draft) = &self.origin else { unreachable!("it is a drafting stream") };
        lock(draft).finish()
    }

    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: the stream is live.
        unsafe { sys::cuStreamSynchronize(self.bound()?) }.during("finish the queued work")
    }

    /// # Safety
    /// Both addresses, in host or GPU memory, have `bytes` bytes until the copy is done.
    pub unsafe fn copy(&self, from: u64, to: u64, bytes: usize) -> Result<()> {
        if let Origin::Draft(draft) = &self.origin {
            // SAFETY: passed on to the caller.
            return unsafe { lock(draft).copy(from, to, bytes) };
        }
        // SAFETY: passed on to the caller.
        unsafe { sys::cuMemcpyAsync(to, from, bytes, self.bound()?) }.during("copy memory")
    }

    /// # Safety
    /// `to` has `bytes` bytes until they are set.
    pub unsafe fn fill(&self, to: u64, bytes: usize, byte: u8) -> Result<()> {
        if bytes == 0 {
            return Ok(());
        }
        if let Origin::Draft(draft) = &self.origin {
            // SAFETY: passed on to the caller.
            return unsafe { lock(draft).fill(to, bytes, byte) };
        }
        // SAFETY: passed on to the caller.
        unsafe { sys::cuMemsetD8Async(to, byte, bytes, self.bound()?) }.during("fill memory")
    }

    /// # Safety
    /// As for [`Kernel::launch_chained`](crate::Kernel::launch_chained), or for `launch` without `overlap`.
    pub unsafe fn launch(
        &self,
        function: &Function,
        blocks: u32,
        shape: Shape,
        arguments: &mut [*mut c_void],
        overlap: bool,
    ) -> Result<()> {
        if let Origin::Draft(draft) = &self.origin {
            // SAFETY: passed on to the caller.
            return unsafe { lock(draft).launch(function, blocks, shape, arguments, overlap) };
        }
        let mut attribute = sys::CUlaunchAttribute {
            id: sys::CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
            pad: [0; 4],
            value: sys::CUlaunchAttributeValue { programmaticStreamSerializationAllowed: 1 },
        };
        let config = sys::CUlaunchConfig {
            gridDimX: blocks,
            gridDimY: 1,
            gridDimZ: 1,
            blockDimX: shape.threads,
            blockDimY: 1,
            blockDimZ: 1,
            sharedMemBytes: shape.shared_bytes,
            hStream: self.bound()?,
            attrs: &mut attribute,
            numAttrs: overlap.into(),
        };
        // SAFETY: passed on to the caller.
        let status = unsafe {
            sys::cuLaunchKernelEx(&config, function.handle, arguments.as_mut_ptr(), null_mut())
        };
        // Even a lack of memory is a failure here, since earlier kernels may have moved keys.
        status.result().map_err(|error| failure("launch a kernel", error))
    }

    pub fn wait_for(&self, event: &Event) -> Result<()> {
        // SAFETY: the event and the stream are live.
        unsafe { sys::cuStreamWaitEvent(self.bound()?, event.handle, 0) }
            .during("wait for an event")
    }

    pub fn is_capturing(&self) -> Result<bool> {
        if let Origin::Draft(_) = self.origin {
            return Ok(true);
        }
        let mut status = sys::CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_NONE;
        // SAFETY: the stream is live, and the driver writes one status.
        unsafe { sys::cuStreamIsCapturing(self.bound()?, &mut status) }.during("query a stream")?;
        Ok(status != sys::CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_NONE)
    }

    pub fn keep_for_graph<T: Send + 'static>(&self, thing: T) -> Result<()> {
        unsafe extern "C" fn destroy<T>(thing: *mut c_void) {
            // SAFETY: the driver calls this once, with the box that it was given.
            drop(unsafe { Box::from_raw(thing.cast::<T>()) });
        }
        type Out<T> = *mut T;
        type Query = unsafe extern "C" fn(
            sys::CUstream,
            Out<u32>,
            Out<u64>,
            Out<sys::CUgraph>,
            Out<()>,
            Out<()>,
        ) -> CUresult;
        const ACTION: &str = "tie memory to a graph";
        let (stream, mut status, mut graph, mut object) =
            (self.bound()?, 0, null_mut(), null_mut());
        // SAFETY: the stream is live, and that is the function's type in every supported driver. cudarc has only a
        // later form, which CUDA 12.0 lacks.
        unsafe {
            let query = sys::culib().get::<Query>(b"cuStreamGetCaptureInfo_v2");
            let query =
                query.map_err(|error| Error::Invalid(format!("cannot {ACTION}: {error}")))?;
            query(stream, &mut status, null_mut(), &mut graph, null_mut(), null_mut())
                .during(ACTION)?;
            // Each 1 is the only value of its flags: the destructor is not awaited, and the graph takes our reference.
            let thing = Box::into_raw(Box::new(thing)).cast();
            sys::cuUserObjectCreate(&mut object, thing, Some(destroy::<T>), 1, 1).during(ACTION)?;
            sys::cuGraphRetainUserObject(graph, object, 1, 1).during(ACTION)
        }
    }

    pub fn is_idle(&self) -> Result<bool> {
        // SAFETY: the stream is live.
        match unsafe { sys::cuStreamQuery(self.bound()?) } {
            CUresult::CUDA_ERROR_NOT_READY => Ok(false),
            status => status.during("finish the queued work").map(|()| true),
        }
    }

    /// An event that the GPU reaches after everything queued so far.
    pub fn mark(&self) -> Result<Event> {
        let event = self.context.event()?;
        event.record(self).map(|()| event)
    }

    pub fn time<E: From<Error>>(
        &self,
        queue: impl FnOnce() -> std::result::Result<(), E>,
    ) -> std::result::Result<Duration, E> {
        let (start, end) = (self.context.event()?, self.context.event()?);
        start.record(self)?;
        queue()?;
        end.record(self)?;
        Ok(end.since(&start)?)
    }

    pub fn capture<E: From<Error>>(
        &self,
        queue: impl FnOnce() -> std::result::Result<(), E>,
    ) -> std::result::Result<Graph, E> {
        let mode = sys::CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_THREAD_LOCAL;
        // SAFETY: the stream is live.
        unsafe { sys::cuStreamBeginCapture_v2(self.bound()?, mode) }.during("begin a capture")?;
        let queued = queue();
        let mut recording = null_mut();
        // SAFETY: the capture is ended whatever `queue` did, and the recording is used only if
        // there is one.
        let graph = unsafe {
            sys::cuStreamEndCapture(self.handle, &mut recording).during("capture a graph").and_then(
                |()| {
                    let graph = Graph::instantiate(&self.context, recording);
                    sys::cuGraphDestroy(recording);
                    graph
                },
            )
        };
        queued?;
        Ok(graph?)
    }

    /// # Safety
    /// As for [`Stream::replay`](crate::Stream::replay).
    pub unsafe fn replay(&self, graph: &Graph) -> Result<()> {
        // SAFETY: passed on to the caller.
        unsafe { sys::cuGraphLaunch(graph.1, self.bound()?) }.during("launch a graph")
    }
}

impl Event {
    pub fn record(&self, stream: &Stream) -> Result<()> {
        // SAFETY: the event and the stream are live.
        unsafe { sys::cuEventRecord(self.handle, stream.bound()?) }.during("record an event")
    }

    pub fn wait(&self) -> Result<()> {
        // SAFETY: the event is live.
        unsafe { sys::cuEventSynchronize(self.handle) }.during("finish the queued work")
    }

    pub fn is_done(&self) -> Result<bool> {
        // SAFETY: the event is live.
        match unsafe { sys::cuEventQuery(self.handle) } {
            CUresult::CUDA_ERROR_NOT_READY => Ok(false),
            status => status.during("finish the queued work").map(|()| true),
        }
    }

    /// Waits for this event, and gives the time between the two.
    pub fn since(&self, start: &Self) -> Result<Duration> {
        type Elapsed = unsafe extern "C" fn(*mut f32, sys::CUevent, sys::CUevent) -> CUresult;
        self.wait()?;
        let mut milliseconds = 0.0;
        // SAFETY: this is the function's signature in every driver. cudarc binds only its second
        // version, which drivers before CUDA 12.8 lack.
        unsafe {
            let elapsed = library()?
                .get::<Elapsed>(b"cuEventElapsedTime\0")
                .map_err(|e| Error::io("find CUDA's timer", e))?;
            elapsed(&mut milliseconds, start.handle, self.handle).during("read a time")?;
        }
        Ok(Duration::from_secs_f64(f64::from(milliseconds.max(0.0)) / 1e3))
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: the handle is ours.
        unsafe { sys::cuEventDestroy_v2(self.handle) };
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if matches!(self.origin, Origin::Own | Origin::Part(_))
            && let Ok(handle) = self.bound()
        {
            // SAFETY: the handle is ours; the driver lets queued work finish.
            unsafe { sys::cuStreamDestroy_v2(handle) };
        }
    }
}
