//! Compiled kernels and their launch.

use crate::device::Backend;
use crate::{Device, Error, Program, Result, Stream, cuda, emulator};
use std::ffi::c_void;

/// CUDA's limits on every supported GPU.
const MAX_THREADS: u32 = 1024;
const MAX_BLOCKS: usize = i32::MAX as usize;

/// Plain data that a kernel takes by value. A pointer is its address, as a `u64`.
pub trait Argument {
    /// The parameter's bytes.
    fn bytes(&self) -> &[u8];
}

impl<T: bytemuck::NoUninit> Argument for T {
    fn bytes(&self) -> &[u8] {
        bytemuck::bytes_of(self)
    }
}

/// What a kernel's `EXPORT_KERNEL` line says.
#[derive(Debug, Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Shape {
    pub threads: u32,
    pub shared_bytes: u32,
}

enum Entry {
    Cuda(cuda::Function),
    Emulator(emulator::Function),
}

/// One kernel of a [`Module`].
pub struct Kernel {
    name: String,
    shape: Shape,
    entry: Entry,
}

/// The kernels of one [`Program`], ready to launch.
pub struct Module {
    kernels: Vec<Kernel>,
}

impl Module {
    pub(crate) fn build(device: &Device, program: &Program) -> Result<Self> {
        type Lookup<'a> = Box<dyn Fn(&str) -> Result<Option<(Shape, Entry)>> + 'a>;
        let lookup: Lookup = match device.backend() {
            Backend::Cuda(context) => {
                let module = context.load(program, device.properties())?;
                Box::new(move |name| {
                    Ok(module.function(name)?.map(|(shape, f)| (shape, Entry::Cuda(f))))
                })
            }
            Backend::Emulator(emulator) => {
                let library = emulator.load(program)?;
                Box::new(move |name| {
                    Ok(library.function(name).map(|(shape, f)| (shape, Entry::Emulator(f))))
                })
            }
            Backend::Host => {
                return Err(Error::Invalid(
                    "the host runs no kernels; use a GPU or the emulator".into(),
                ));
            }
        };
        let mut kernels = Vec::new();
        for name in program.kernel_names()? {
            if let Some((shape, entry)) = lookup(name)? {
                kernels.push(Kernel::new(name, shape, entry, device.properties().shared_bytes)?);
            }
        }
        Ok(Self { kernels })
    }

    /// The kernel exported under `name`.
    pub fn kernel(&self, name: &str) -> Result<&Kernel> {
        let kernel = self.kernels.iter().find(|kernel| kernel.name == name);
        kernel.ok_or_else(|| {
            Error::Invalid(format!("the program has no kernel {name:?} that is extern \"C\" and has an EXPORT_KERNEL line"))
        })
    }
}

impl Kernel {
    fn new(name: &str, shape: Shape, entry: Entry, shared_limit: usize) -> Result<Self> {
        let Shape { threads, shared_bytes } = shape;
        if !(1..=MAX_THREADS).contains(&threads) {
            return Err(Error::Invalid(format!(
                "kernel {name} has blocks of {threads} threads; the limit is {MAX_THREADS}"
            )));
        }
        if shared_bytes as usize > shared_limit {
            return Err(Error::Invalid(format!(
                "kernel {name} needs {shared_bytes} bytes of shared memory; this device has {shared_limit}"
            )));
        }
        if let Entry::Cuda(function) = &entry {
            function.allow_shared(shared_bytes)?;
        }
        Ok(Self { name: name.into(), shape, entry })
    }

    /// The number of threads in a block.
    pub fn threads(&self) -> usize {
        self.shape.threads as usize
    }

    /// The dynamic shared memory of a block, and the size of each parameter if the emulator compiled it.
    #[doc(hidden)]
    pub fn sizes(&self) -> (u32, &[usize]) {
        let parameters = match &self.entry {
            Entry::Emulator(function) => &function.parameter_sizes[..],
            Entry::Cuda(_) => &[],
        };
        (self.shape.shared_bytes, parameters)
    }

    /// Queues `blocks` blocks; none is fine.
    ///
    /// # Safety
    /// `arguments` must match the kernel's parameters, and the kernel must stay within memory that
    /// the caller may use until it has run.
    pub unsafe fn launch(
        &self,
        stream: &Stream,
        blocks: usize,
        arguments: &[&dyn Argument],
    ) -> Result<()> {
        // SAFETY: passed on to the caller.
        unsafe { self.queue(stream, blocks, arguments, false) }
    }

    /// Like [`launch`](Self::launch), but the kernel may start while the one before it still runs,
    /// on GPUs that can.
    ///
    /// # Safety
    /// As for `launch`. Each block must also call `await_previous_kernel()`, and do so before it
    /// touches global memory.
    pub unsafe fn launch_chained(
        &self,
        stream: &Stream,
        blocks: usize,
        arguments: &[&dyn Argument],
    ) -> Result<()> {
        // SAFETY: passed on to the caller.
        unsafe { self.queue(stream, blocks, arguments, true) }
    }

    unsafe fn queue(
        &self,
        stream: &Stream,
        blocks: usize,
        arguments: &[&dyn Argument],
        chained: bool,
    ) -> Result<()> {
        if blocks == 0 {
            return Ok(());
        }
        if blocks > MAX_BLOCKS {
            return Err(Error::Invalid(format!(
                "{blocks} blocks of {} are more than a grid holds",
                self.name
            )));
        }
        let mut pointers: Vec<*mut c_void> =
            arguments.iter().map(|a| a.bytes().as_ptr().cast_mut().cast()).collect();
        match (&self.entry, &stream.cuda, stream.device().backend()) {
            (Entry::Cuda(function), Some(queue), _) => {
                let overlap = chained && stream.device().properties().architecture >= 90;
                // SAFETY: passed on to the caller.
                stream.named(&self.name, || unsafe {
                    queue.launch(function, blocks as u32, self.shape, &mut pointers, overlap)
                })
            }
            (Entry::Emulator(function), _, Backend::Emulator(emulator)) => {
                let fault = |message| Error::Fault { kernel: self.name.clone(), message };
                function.check_sizes(arguments.iter().map(|a| a.bytes().len())).map_err(fault)?;
                // SAFETY: passed on to the caller.
                unsafe { emulator.launch(function, blocks as u32, self.shape, &pointers) }
                    .map_err(fault)
            }
            _ => {
                Err(Error::Invalid(format!("kernel {} was compiled for another device", self.name)))
            }
        }
    }
}
