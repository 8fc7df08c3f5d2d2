//! `gpusort._native`: DLPack capsules, or a call from XLA, to a request. The Python beside it knows the frameworks.
#![cfg(feature = "module")]

mod call;
mod dlpack;
mod faults;
mod gpu;
mod host;
mod host_numbers;
mod lender;
mod replay;
mod warm;
mod xla;

use gpusort_core::Error;
use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

fn raised(error: impl Into<Error>) -> PyErr {
    match error.into() {
        error @ Error::Device(gpusort_device::Error::OutOfMemory { .. }) => {
            PyMemoryError::new_err(error.to_string())
        }
        error @ (Error::Invalid(_) | Error::Unsupported(_) | Error::UnequalLengths { .. }) => {
            PyValueError::new_err(error.to_string())
        }
        error => PyRuntimeError::new_err(error.to_string()),
    }
}

fn key_type(name: &str) -> PyResult<gpusort_keys::KeyType> {
    name.parse().map_err(|_| PyValueError::new_err("no such type of key"))
}

#[pymodule]
mod _native {
    use super::*;
    use crate::call::Call;
    use crate::dlpack::Tensor;
    use pyo3::types::PyCapsule;

    type Optional<'py> = Option<Bound<'py, PyCapsule>>;

    #[pymodule_export]
    use crate::gpu::{Fence, keep_for_graph, own_stream};
    #[pymodule_export]
    use crate::{faults::check_on_device, warm::warm, xla::xla_handlers};

    #[pymodule_init]
    fn init(module: &Bound<PyModule>) -> PyResult<()> {
        let prefix = module.py().import("sys")?.getattr("prefix")?.extract()?;
        let _ = gpusort_device::toolchain::PYTHON_PREFIX.set(prefix);
        module.add("__version__", env!("CARGO_PKG_VERSION"))
    }

    /// Sorts each row. `rows` is their length, and how many keys of each are wanted unless all are. `arrays` are the keys, their values, and room for the sorted keys and for
    /// the sorted values; without values, that last is room for positions. `order` is whether it is descending and
    /// whether NaNs then still go last. `queue` is the GPU of any managed memory, and the stream for work on a GPU,
    /// which runs in memory that `allocate` gives. Only the range of `bits` decides the order, if there is one, and
    /// `offsets` cut the one row into segments. With a `count`, only so many of its keys are sorted.
    #[pyfunction]
    #[pyo3(signature = (key, rows, order, arrays, queue, allocate, may_upload, bits=None, offsets=None, count=None))]
    #[expect(clippy::too_many_arguments)]
    fn sort(
        key: &str,
        rows: (usize, Option<usize>),
        order: (bool, bool),
        arrays: (Bound<PyCapsule>, Optional, Optional, Optional),
        queue: (usize, usize),
        allocate: Bound<PyAny>,
        may_upload: bool,
        bits: Option<(u32, u32)>,
        offsets: Optional,
        count: Optional,
    ) -> PyResult<()> {
        let (managing_gpu, stream) = queue;
        let dense = |capsule: &Bound<PyCapsule>| Tensor::dense(capsule, managing_gpu);
        let optional = |capsule: &Option<_>| capsule.as_ref().map(dense).transpose();
        let call = Call {
            key: key_type(key)?,
            row_len: rows.0,
            top: rows.1,
            options: call::options(order.0, order.1, bits),
            keys: dense(&arrays.0)?,
            values: optional(&arrays.1)?,
            sorted: optional(&arrays.2)?,
            beside: optional(&arrays.3)?,
            offsets: optional(&offsets)?,
            count: optional(&count)?,
        };
        call.check().map_err(raised)?;
        match call.keys.gpu {
            Some(ordinal) => gpu::sort(&call, ordinal, stream, allocate),
            None => allocate.py().detach(|| host::sort(&call, may_upload)).map_err(raised),
        }
    }

    /// Whether `sort` takes a host array of `len` keys to a GPU, if it may.
    #[pyfunction]
    fn would_upload(py: Python, len: usize) -> PyResult<bool> {
        py.detach(|| host::would_upload(len)).map_err(raised)
    }

    /// Whether an array's elements lie side by side, in row-major order.
    #[pyfunction]
    fn is_dense(capsule: Bound<PyCapsule>) -> PyResult<bool> {
        Ok(Tensor::read(&capsule, 0)?.is_dense)
    }

    /// Frees the GPU's memory that sorts of host arrays keep, and the graphs of repeated calls.
    #[pyfunction]
    fn release(py: Python) {
        py.detach(|| {
            host::release();
            replay::forget_all();
        });
    }
}
