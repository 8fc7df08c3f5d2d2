//! A sort's scratch memory, from the caller's framework.

use crate::call::Call;
use crate::dlpack::Tensor;
use gpusort_core::{Error, Layout, Result, Scratch};
use gpusort_device::{Buffer, Device, lock};
use gpusort_keys::KeyType;
use pyo3::prelude::*;
use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex};

/// What decides how much a call needs: the GPU, the type, the two lengths, and the sizes of the other arrays' elements.
type Kind = (Option<usize>, KeyType, [usize; 2], [Option<usize>; 3]);

/// What earlier calls needed. A call like one of them takes all its memory at once, while it still has the GIL.
static NEEDED: LazyLock<Mutex<HashMap<Kind, usize>>> = LazyLock::new(Mutex::default);
const MOST_KINDS: usize = 4096;

#[derive(Default)]
struct State {
    /// The address and the size of what was taken beforehand.
    block: (u64, usize),
    asked: Layout,
    /// What the framework raised.
    error: Option<PyErr>,
}

pub struct Lender {
    kind: Kind,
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
        let kind = (call.keys.gpu, call.key, [call.keys.len, call.row_len], sizes);
        let needed = lock(&NEEDED).get(&kind).copied().filter(|&bytes| bytes > 0);
        let block = needed
            .map(|bytes| take(&allocate, bytes).map(|address| (address, bytes)))
            .transpose()?;
        let state = State { block: block.unwrap_or_default(), ..State::default() };
        Ok(Arc::new(Self { kind, allocate: allocate.unbind(), state: state.into() }))
    }

    pub fn scratch(self: &Arc<Self>) -> Scratch {
        let lender = self.clone();
        Scratch::from_source(move |device, bytes| lender.lend(device, bytes))
    }

    fn lend(&self, device: &Device, bytes: usize) -> Result<Buffer<u8>> {
        let mut state = lock(&self.state);
        let (part, (start, size)) = (state.asked.add(bytes), state.block);
        let address = match size > 0 && part.end <= size {
            true => start + part.start as u64,
            false => Python::attach(|py| take(self.allocate.bind(py), bytes)).map_err(|error| {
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
        if state.asked.bytes() > state.block.1 {
            let mut needed = lock(&NEEDED);
            if needed.len() == MOST_KINDS {
                needed.clear();
            }
            needed.insert(self.kind, state.asked.bytes());
        }
        Ok(())
    }
}
