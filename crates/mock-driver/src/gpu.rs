//! The mock GPU's memory, streams and events.

use crate::setting;
use gpusort_device::cudarc::driver::sys::CUresult::{self, *};
use gpusort_device::{Argument, Buffer, Device, Emulation, Kernel, Stream};
use std::collections::{BTreeMap, HashMap, VecDeque};

pub type Result<T = ()> = std::result::Result<T, CUresult>;
pub type Handle = usize;

/// What a stream, an event or a graph costs, so that a leak of them shows in the free memory.
const HANDLE_BYTES: usize = 1024;

#[derive(Clone)]
pub struct Bytes(pub Vec<u8>);

impl Argument for Bytes {
    fn bytes(&self) -> &[u8] {
        &self.0
    }
}

/// A stream, and a number of its steps.
type Point = (Handle, usize);

#[derive(Clone)]
pub enum Step {
    Copy {
        from: u64,
        to: u64,
        bytes: usize,
    },
    Fill {
        to: u64,
        byte: u8,
        bytes: usize,
    },
    Launch {
        kernel: &'static Kernel,
        blocks: usize,
        arguments: Vec<Bytes>,
    },
    Wait(Point),
    /// It does nothing, but every copy of a graph has it.
    Keep {
        _object: std::sync::Arc<UserObject>,
    },
}

/// A destructor, and the address to call it with.
pub struct UserObject(pub extern "C" fn(usize), pub usize);

impl Drop for UserObject {
    fn drop(&mut self) {
        self.0(self.1);
    }
}

#[derive(Default)]
struct Queue {
    done: usize,
    waiting: VecDeque<Step>,
}

pub enum Object {
    /// With its context.
    Stream(Handle),
    Event(Option<Point>),
    Graph(Vec<Step>),
}

pub struct Allocation {
    buffer: Buffer<u8>,
    /// Whether it is pinned host memory.
    pub is_pinned: bool,
    pub id: Handle,
}

pub struct Gpu {
    pub emulator: Stream,
    /// By address.
    memory: BTreeMap<u64, Allocation>,
    objects: HashMap<Handle, Object>,
    next_handle: Handle,
    queues: HashMap<Handle, Queue>,
    /// The stream that is being captured, and its steps so far.
    pub capture: Option<(Handle, Vec<Step>)>,
    pub fault: Option<CUresult>,
}

impl Gpu {
    pub fn new() -> Self {
        Self {
            emulator: Device::emulator(Emulation::T4).unwrap().stream().unwrap(),
            memory: BTreeMap::new(),
            objects: HashMap::new(),
            // Lower ones are the default streams.
            next_handle: 16,
            queues: HashMap::new(),
            capture: None,
            fault: None,
        }
    }

    /// The free and the total bytes of the GPU's memory, or of pinned memory.
    pub fn room(&self, pinned: bool) -> (usize, usize) {
        let total = setting(if pinned { "MOCK_PINNED_MIB" } else { "MOCK_MEMORY_MIB" }, 256) << 20;
        let own = self.memory.values().filter(|allocation| allocation.is_pinned == pinned);
        let used: usize = own.map(|allocation| allocation.buffer.slice().len()).sum();
        let handles = if pinned { 0 } else { self.objects.len() * HANDLE_BYTES };
        (total.saturating_sub(used + handles), total)
    }

    pub fn allocate(&mut self, bytes: usize, pinned: bool) -> Result<u64> {
        self.refuse_in_capture()?;
        match bytes {
            0 => return Err(CUDA_ERROR_INVALID_VALUE),
            _ if bytes > self.room(pinned).0 => return Err(CUDA_ERROR_OUT_OF_MEMORY),
            _ => {}
        }
        let buffer = self.emulator.device().alloc(bytes).unwrap();
        let address = buffer.slice().address();
        self.next_handle += 1;
        self.memory.insert(address, Allocation { buffer, is_pinned: pinned, id: self.next_handle });
        Ok(address)
    }

    /// It does not wait, so work that still uses the memory faults.
    pub fn free(&mut self, address: u64) -> Result {
        self.refuse_in_capture()?;
        self.memory.remove(&address).map(drop).ok_or(CUDA_ERROR_INVALID_VALUE)
    }

    /// None for ordinary host memory.
    pub fn allocation(&self, address: u64) -> Option<&Allocation> {
        let (start, allocation) = self.memory.range(..=address).next_back()?;
        (address < start + allocation.buffer.slice().len() as u64).then_some(allocation)
    }

    pub fn create(&mut self, object: Object) -> Result<Handle> {
        if self.room(false).0 < HANDLE_BYTES {
            return Err(CUDA_ERROR_OUT_OF_MEMORY);
        }
        self.next_handle += 1;
        self.objects.insert(self.next_handle, object);
        Ok(self.next_handle)
    }

    pub fn object(&mut self, handle: Handle) -> Result<&mut Object> {
        self.objects.get_mut(&handle).ok_or(CUDA_ERROR_INVALID_HANDLE)
    }

    pub fn destroy(&mut self, handle: Handle) -> Result {
        self.objects.remove(&handle).map(drop).ok_or(CUDA_ERROR_INVALID_HANDLE)
    }

    /// The point after all that is queued on `stream`.
    pub fn end_of(&mut self, stream: Handle) -> Result<Point> {
        if stream > 2 {
            self.object(stream)?;
        }
        let queue = self.queues.entry(stream).or_default();
        Ok((stream, queue.done + queue.waiting.len()))
    }

    pub fn steps_done(&self, stream: Handle) -> usize {
        self.queues.get(&stream).map_or(0, |queue| queue.done)
    }

    pub fn queue(&mut self, stream: Handle, step: Step) -> Result {
        self.end_of(stream)?;
        match &mut self.capture {
            Some((captured, steps)) if *captured == stream => steps.push(step),
            _ => self.queues.entry(stream).or_default().waiting.push_back(step),
        }
        Ok(())
    }

    /// A copy to or from ordinary memory is done when this returns.
    pub fn copy(&mut self, stream: Handle, from: u64, to: u64, bytes: usize) -> Result {
        self.queue(stream, Step::Copy { from, to, bytes })?;
        if self.allocation(from).and(self.allocation(to)).is_some() {
            Ok(())
        } else {
            self.finish(stream)
        }
    }

    pub fn finish(&mut self, stream: Handle) -> Result {
        let end = self.end_of(stream)?;
        self.reach(end)
    }

    pub fn finish_all(&mut self) -> Result {
        let streams: Vec<Handle> = self.queues.keys().copied().collect();
        streams.into_iter().try_for_each(|stream| self.reach((stream, usize::MAX)))
    }

    /// Runs what comes before `point`, and nothing else.
    pub fn reach(&mut self, (stream, steps): Point) -> Result {
        self.refuse_in_capture()?;
        loop {
            let queue = self.queues.entry(stream).or_default();
            let Some(step) = queue.waiting.pop_front_if(|_| queue.done < steps) else {
                return Ok(());
            };
            queue.done += 1;
            self.run(step).inspect_err(|&fault| self.fault = Some(fault))?;
        }
    }

    fn run(&mut self, step: Step) -> Result {
        // SAFETY: whoever queued the step vouched for its addresses.
        unsafe {
            match step {
                Step::Copy { from, to, bytes } => {
                    (to as *mut u8).copy_from(from as *const u8, bytes)
                }
                Step::Fill { to, byte, bytes } => (to as *mut u8).write_bytes(byte, bytes),
                Step::Keep { .. } => {}
                Step::Wait(point) => self.reach(point)?,
                Step::Launch { kernel, blocks, arguments } => {
                    let arguments: Vec<_> = arguments.iter().map(|bytes| bytes as _).collect();
                    kernel
                        .launch(&self.emulator, blocks, &arguments)
                        .or(Err(CUDA_ERROR_LAUNCH_FAILED))?;
                }
            }
        }
        Ok(())
    }

    fn refuse_in_capture(&self) -> Result {
        self.capture.as_ref().map_or(Ok(()), |_| Err(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED))
    }
}
