//! Arrays in a GPU's memory.

use crate::call::Call;
use crate::lender::Loan;
use crate::{raised, replay};
use gpusort_core::Result;
use gpusort_device::{CallersContext, Device, Event, Stream, lock};
use pyo3::prelude::*;
use std::sync::Mutex;

/// A stream of our own on each GPU that has been used. They last until the process ends.
static OPEN: Mutex<Vec<&Stream>> = Mutex::new(Vec::new());

fn find(open: &[&'static Stream], ordinal: usize) -> Option<&'static Stream> {
    open.iter().copied().find(|stream| stream.device().ordinal() == Some(ordinal))
}

/// Our stream on the GPU with this number.
fn open(ordinal: usize) -> Result<&'static Stream> {
    let mut open = lock(&OPEN);
    if let Some(stream) = find(&open, ordinal) {
        return Ok(stream);
    }
    let _callers_context = CallersContext::keep();
    Ok(open.push_mut(Box::leak(Box::new(Device::shared_gpu(ordinal)?.stream()?))))
}

/// Does `work` without the GIL, and leaves the thread's CUDA context as it was.
pub fn on_gpu<T: Send>(
    py: Python,
    ordinal: usize,
    work: impl FnOnce(&Stream) -> Result<T> + Send,
) -> Result<T> {
    py.detach(|| {
        let own = open(ordinal)?;
        let _callers_context = CallersContext::keep_beside(own.device());
        work(own)
    })
}

/// Calls share no memory, so any number of threads may make them.
pub fn sort(call: &Call, ordinal: usize, stream: usize, allocate: Bound<PyAny>) -> PyResult<()> {
    let py = allocate.py();
    // Opening a GPU takes long, so that is done without the GIL.
    let opened = OPEN.try_lock().ok().and_then(|open| find(&open, ordinal));
    let own = opened.map_or_else(|| py.detach(|| open(ordinal)), Ok).map_err(raised)?;
    // SAFETY: it is the framework's current stream on that GPU, or our own.
    let callers = |own: &Stream| unsafe { Stream::from_raw(own.device(), stream) };
    let segments = call.rows().map_err(raised)?;
    let size = call.scratch_size(segments.as_ref(), own.device().properties());
    let loan = Loan::new(size.map_err(raised)?, ordinal, &allocate)?;
    let sort = |own: &Stream| {
        let queue = |stream: &Stream| {
            call.run(None, segments.as_ref(), stream, &mut loan.scratch(own.device()))
        };
        replay::run(call, loan.address, &callers(own), queue)
    };
    on_gpu(py, ordinal, sort).map_err(raised)
}

/// The handle of a stream for frameworks that show none of theirs.
#[pyfunction]
pub fn own_stream(py: Python, gpu: usize) -> PyResult<usize> {
    on_gpu(py, gpu, |own| Ok(own.raw().unwrap_or_default() as usize)).map_err(raised)
}

/// Keeps `object` alive until the graph that `stream` is capturing is gone. PyO3 lets go of it in the next call here.
#[pyfunction]
pub fn keep_for_graph(py: Python, gpu: usize, stream: usize, object: Py<PyAny>) -> PyResult<()> {
    let keep = |own: &Stream| {
        // SAFETY: it is the framework's current stream on that GPU.
        Ok(unsafe { Stream::from_raw(own.device(), stream) }.keep_for_graph(object)?)
    };
    on_gpu(py, gpu, keep).map_err(raised)
}

/// The point after all the work that has been queued on that stream.
#[pyclass(frozen, module = "gpusort._native")]
pub struct Fence {
    gpu: usize,
    event: Mutex<Event>,
}

#[pymethods]
impl Fence {
    #[new]
    fn new(py: Python, gpu: usize) -> PyResult<Self> {
        let record = |own: &Stream| {
            let event = own.device().event()?;
            own.record(&event)?;
            Ok(Self { gpu, event: event.into() })
        };
        on_gpu(py, gpu, record).map_err(raised)
    }

    fn is_passed(&self, py: Python) -> PyResult<bool> {
        on_gpu(py, self.gpu, |_| Ok(lock(&self.event).is_done()?)).map_err(raised)
    }

    fn wait(&self, py: Python) -> PyResult<()> {
        on_gpu(py, self.gpu, |_| Ok(lock(&self.event).wait()?)).map_err(raised)
    }

    /// Has later work on `stream` wait for it.
    fn precede(&self, py: Python, stream: usize) -> PyResult<()> {
        let wait = |own: &Stream| {
            // SAFETY: a consumer has just given it as its stream on that GPU.
            let stream = unsafe { Stream::from_raw(own.device(), stream) };
            Ok(stream.wait_for(&lock(&self.event))?)
        };
        on_gpu(py, self.gpu, wait).map_err(raised)
    }
}
