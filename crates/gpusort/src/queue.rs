//! The stream that a sorter works on.

use crate::cudarc::driver::{CudaStream, sys};
use crate::staging::Staging;
use crate::{Error, Result};
use gpusort_device::Stream;
use std::sync::Arc;
use std::thread::{ThreadId, current};

/// `CU_STREAM_PER_THREAD`, a handle that means another stream in each thread.
const PER_THREAD: sys::CUstream = std::ptr::without_provenance_mut(2);

pub struct Queue {
    pub(crate) staging: Staging,
    pub(crate) stream: Stream,
    /// The same stream as its owner knows it, if it is a caller's.
    lent: Option<Arc<CudaStream>>,
    only_thread: Option<ThreadId>,
}

impl Queue {
    pub(crate) fn own(stream: Stream) -> Self {
        Self { staging: Staging::default(), stream, lent: None, only_thread: None }
    }

    pub(crate) fn lent(stream: &Arc<CudaStream>) -> Result<Self> {
        let only_thread = (stream.cu_stream() == PER_THREAD).then(|| current().id());
        Ok(Self {
            lent: Some(stream.clone()),
            only_thread,
            ..Self::own(Stream::from_cudarc(stream)?)
        })
    }

    /// Sorts on two streams would race for the scratch.
    pub(crate) fn check_thread(&self) -> Result<()> {
        if self.only_thread.is_none_or(|thread| thread == current().id()) {
            return Ok(());
        }
        Err(Error::Invalid(
            "this Sorter is on another thread's default stream; make one in each thread".into(),
        ))
    }

    /// The stream through which to reach a slice that was allocated on `owner`. cudarc orders work
    /// between streams only if they come from the very same `CudaContext`.
    pub(crate) fn reaching(&self, owner: &CudaStream) -> Result<Arc<CudaStream>> {
        let same = self.lent.clone().filter(|own| Arc::ptr_eq(own.context(), owner.context()));
        same.ok_or_else(|| {
            Error::Invalid(
                "the CudaSlice belongs to another CudaContext than this Sorter; use Sorter::on_stream with one of its streams".into(),
            )
        })
    }
}
