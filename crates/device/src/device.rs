//! The three kinds of device behind one handle.

use crate::profile::Recorder;
use crate::{
    Buffer, Clock, Emulation, Error, Module, Program, Result, Stream, cuda, emulator, lock,
};
use bytemuck::Pod;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

/// Where work runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DeviceKind {
    /// A CUDA GPU.
    Gpu,
    /// Kernels on the CPU, for their logic only.
    Emulator,
    /// The CPU, for sorts written in Rust.
    Host,
}

/// What a device offers. The host has a name, and zeros otherwise.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Properties {
    /// The model.
    pub name: String,
    /// Compute capability times ten: 75 for 7.5.
    pub architecture: u32,
    /// The number of multiprocessors.
    pub multiprocessors: u32,
    /// The most shared memory that one block can have, in bytes.
    pub shared_bytes: usize,
    /// The size of the L2 cache in bytes.
    pub l2_bytes: usize,
    /// The size of the GPU's memory in bytes.
    pub memory_bytes: usize,
    /// The newest CUDA version that the driver supports, as (major, minor).
    pub driver_version: (u32, u32),
}

pub(crate) enum Backend {
    Cuda(cuda::Context),
    Emulator(emulator::Emulator),
    Host,
}

/// Filled by the first thread to ask, while others that want the same program wait.
type ModuleSlot = Arc<OnceLock<Result<Arc<Module>>>>;

struct Shared {
    backend: Backend,
    properties: Properties,
    modules: Mutex<HashMap<Program, ModuleSlot>>,
    recorder: Recorder,
}

/// A handle to a device. Clones share its compiled kernels.
#[derive(Clone)]
pub struct Device(Arc<Shared>);

impl Device {
    /// The GPU with this number, counting from 0 among those that `CUDA_VISIBLE_DEVICES` leaves.
    pub fn gpu(ordinal: usize) -> Result<Self> {
        let (context, properties) = cuda::Context::open(ordinal)?;
        Ok(Self::new(Backend::Cuda(context), properties))
    }

    /// An emulated GPU. It needs Linux and a C++17 compiler.
    pub fn emulator(emulation: Emulation) -> Result<Self> {
        let emulator = emulator::Emulator::new(emulation)?;
        Ok(Self::new(Backend::Emulator(emulator), emulation.properties()))
    }

    /// The CPU and its memory.
    pub fn host() -> Self {
        Self::new(Backend::Host, Properties { name: "CPU".into(), ..Properties::default() })
    }

    fn new(backend: Backend, properties: Properties) -> Self {
        let (modules, recorder) = Default::default();
        Self(Arc::new(Shared { backend, properties, modules, recorder }))
    }

    /// Which kind of device this is.
    pub fn kind(&self) -> DeviceKind {
        match self.backend() {
            Backend::Cuda(_) => DeviceKind::Gpu,
            Backend::Emulator(_) => DeviceKind::Emulator,
            Backend::Host => DeviceKind::Host,
        }
    }

    /// The GPU's number, if this is one.
    pub fn ordinal(&self) -> Option<usize> {
        self.cuda().map(cuda::Context::ordinal)
    }

    /// What the device offers.
    pub fn properties(&self) -> &Properties {
        &self.0.properties
    }

    /// The bytes of a GPU's memory that are free now.
    pub fn free_bytes(&self) -> Result<usize> {
        self.cuda().ok_or_else(|| Error::needs_gpu("report free memory"))?.free_bytes()
    }

    /// A new queue of work.
    pub fn stream(&self) -> Result<Stream> {
        Stream::new(self.clone())
    }

    /// A buffer of `len` elements whose contents are unspecified.
    pub fn alloc<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        self.recorder().timed(Clock::Host, "allocating", || Buffer::new(self, len))
    }

    /// The kernels of `program`, compiled on first use and then remembered here and on disk.
    pub fn module(&self, program: &Program) -> Result<Arc<Module>> {
        let slot = {
            let mut modules = lock(&self.0.modules);
            match modules.get(program) {
                Some(slot) => slot.clone(),
                None => modules.entry(program.clone()).or_default().clone(),
            }
        };
        let module = slot.get_or_init(|| Module::build(self, program).map(Arc::new)).clone();
        if module.is_err() {
            // The cause may pass: memory gets freed, a full disk emptied.
            lock(&self.0.modules).remove(program);
        }
        module
    }

    pub(crate) fn recorder(&self) -> &Recorder {
        &self.0.recorder
    }

    pub(crate) fn backend(&self) -> &Backend {
        &self.0.backend
    }

    pub(crate) fn cuda(&self) -> Option<&cuda::Context> {
        match self.backend() {
            Backend::Cuda(context) => Some(context),
            _ => None,
        }
    }
}

impl std::fmt::Debug for Device {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Device").field(&self.properties().name).finish()
    }
}
