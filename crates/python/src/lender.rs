//! A sort's scratch memory, from the caller's framework.

use crate::call::Call;
use crate::dlpack::Tensor;
use gpusort_core::{Error, Layout, Options, Result, Scratch};
use gpusort_device::{Buffer, Device, lock};
use gpusort_keys::KeyType;
use pyo3::prelude::*;
use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex};

/// What decides how much a call needs: the GPU, the type, the order, the two lengths, and the sizes of the other
/// arrays' elements.
type Kind = (Option<usize>, KeyType, Options, [usize; 2], [Option<usize>; 3]);

/// What earlier calls needed. A call like one of them takes all its memory at once, while it still has the GIL.
static NEEDED: LazyLock<Mutex<HashMap<Kind, usize>>> = LazyLock::new(Mutex::default);
const MOST_KINDS: usize = 4096;

#[derive(Default)]
struct State {
    asked: Layout,
    /// What the framework raised.
    error: Option<PyErr>,
}

pub struct Lender {
    kind: Kind,
    /// The address and the size of what was taken beforehand. None for the first call of its kind.
    block: Option<(u64, usize)>,
    /// Takes a number of bytes, and gives a capsule that it keeps alive.
    allocate: Py<PyAny>,
    state: Mutex<State>,
}

fn take(allocate: &Bound<PyAny>, bytes: usize) -> PyResult<u64> {
    Ok(Tensor::dense(allocate.call1((bytes.max(1),))?.cast()?)?.address)
}

impl Lender {
    pub fn new(call: &Call, allocate: Bound<PyAny>) -> PyResult<Arc<Self>> {
        let sizes =
            [call.values, call.sorted, call.beside].map(|array| array.map(|it| it.element_bytes));
        let kind = (call.keys.gpu, call.key, call.options, [call.keys.len, call.row_len], sizes);
        let needed = lock(&NEEDED).get(&kind).copied();
        let block = match needed {
            Some(bytes @ 1..) => Some((take(&allocate, bytes)?, bytes)),
            nothing => nothing.map(|_| (0, 0)),
        };
        Ok(Arc::new(Self { kind, block, allocate: allocate.unbind(), state: Mutex::default() }))
    }

    /// Where all the call's memory lies, if it was taken beforehand.
    pub fn block(&self) -> Option<u64> {
        self.block.map(|(address, _)| address)
    }

    /// For one sort. It starts again at the beginning of the block.
    pub fn scratch(self: &Arc<Self>) -> Scratch {
        lock(&self.state).asked = Layout::default();
        let lender = self.clone();
        Scratch::from_source(move |device, bytes| lender.lend(device, bytes))
    }

    fn lend(&self, device: &Device, bytes: usize) -> Result<Buffer<u8>> {
        let mut state = lock(&self.state);
        let part = state.asked.add(bytes);
        let address = match self.block {
            Some((start, size)) if part.end <= size => start + part.start as u64,
            _ => Python::attach(|py| take(self.allocate.bind(py), bytes)).map_err(|error| {
                state.error = Some(error);
                Error::Invalid("the framework gave no memory".into())
            })?,
        };
        // SAFETY: the framework keeps those bytes for us until the stream has passed this call's work.
        Ok(unsafe { Buffer::from_raw(device, address, bytes) })
    }

    /// The call's outcome, with the framework's own exception if it raised one.
    pub fn settle(&self, outcome: Result<()>) -> PyResult<()> {
        let mut state = lock(&self.state);
        outcome.map_err(|error| state.error.take().unwrap_or_else(|| crate::raised(error)))?;
        if self.block.is_none() {
            let mut needed = lock(&NEEDED);
            if needed.len() == MOST_KINDS {
                needed.clear();
            }
            needed.insert(self.kind, state.asked.bytes());
        }
        Ok(())
    }
}
