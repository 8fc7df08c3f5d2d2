//! The emulator's better form, for a machine that has NVRTC: the PTX that a GPU would get, interpreted.

use crate::backend::Backend;
use crate::layout::Shape;
use crate::toolchain::Nvrtc;
use crate::{Device, Emulation, Error, Program, Properties, Result, lock};
use gpusort_ptx::runtime::Host;
use gpusort_ptx::{Flaw, Launch, Machine, Module, Settings, Stop, Visibility};
use std::sync::{Arc, Mutex};

/// What fresh memory holds, so that relying on zeros gives a wrong result.
const POISON: u8 = 0xCD;
/// Our own sorts touch all of their memory, which is really the host's.
const MOST_BYTES: u64 = 2 << 30;

/// A PTX machine that serves as a device.
pub struct Interpreter {
    host: Arc<Host>,
    /// Why the first call of the stand-in runtime that failed did so.
    stop: Arc<Mutex<Option<Stop>>>,
    nvrtc: &'static Nvrtc,
}

/// Memory of the machine's that the host can use too.
pub(crate) struct Allocation {
    host: Arc<Host>,
    pub address: u64,
}

impl Drop for Allocation {
    fn drop(&mut self) {
        self.host.machine().free(self.address);
    }
}

/// A kernel, and the size of each parameter.
pub(crate) struct Function {
    kernel: gpusort_ptx::Kernel,
    host: Arc<Host>,
    pub parameter_sizes: Vec<usize>,
}

impl Device {
    /// An emulated GPU that interprets its kernels' PTX. It needs NVRTC.
    #[doc(hidden)]
    pub fn interpreted(emulation: Emulation) -> Result<Self> {
        let properties = emulation.properties_as("PTX");
        let interpreter = Interpreter::new(&properties, emulation.seed)?;
        Ok(Self::new(Backend::Interpreter(interpreter), properties))
    }

    /// What `--device emulator` means: the interpreter, or the C++ emulator if NVRTC is not installed. The device's
    /// name says which.
    #[doc(hidden)]
    pub fn best_emulator(emulation: Emulation) -> Result<Self> {
        match Emulation::prefers_ptx().then(|| Self::interpreted(emulation)) {
            None | Some(Err(Error::MissingTool { .. })) => {
                Ok(Self::emulator(emulation)?.with_properties(emulation.properties_as("C++")))
            }
            Some(interpreted) => interpreted,
        }
    }

    /// The interpreter, if this is one.
    #[doc(hidden)]
    pub fn interpreter(&self) -> Option<&Interpreter> {
        if let Backend::Interpreter(interpreter) = self.backend() {
            Some(interpreter)
        } else {
            None
        }
    }
}

impl Emulation {
    /// The properties, with the language that the emulator runs in the name.
    fn properties_as(self, language: &str) -> Properties {
        Properties { name: format!("{} ({language})", self.properties().name), ..self.properties() }
    }

    /// True unless `GPUSORT_EMULATOR` is `c++`.
    #[doc(hidden)]
    pub fn prefers_ptx() -> bool {
        std::env::var_os("GPUSORT_EMULATOR")
            .is_none_or(|choice| !choice.eq_ignore_ascii_case("c++"))
    }
}

impl Interpreter {
    fn new(properties: &Properties, seed: u64) -> Result<Self> {
        let (multiprocessors, shared_bytes) = (properties.multiprocessors, properties.shared_bytes);
        let stop = Arc::<Mutex<Option<Stop>>>::default();
        let first = stop.clone();
        let machine = Machine::new(Settings { multiprocessors, shared_bytes, seed });
        let host = Host::eager(machine, move |stop| _ = lock(&first).get_or_insert(stop));
        Ok(Self { host, stop, nvrtc: Nvrtc::find(None)? })
    }

    /// The machine, for its limits and counts, and for code that nvcc built.
    pub fn host(&self) -> &Arc<Host> {
        &self.host
    }

    /// Fails if a kernel has faulted, raced, gone out of bounds or missed a barrier since the last call. Tuned
    /// kernels read unwritten memory and discard it, so that is left to show in their results.
    pub fn check(&self) -> std::result::Result<(), String> {
        let findings = self.host.machine().take_findings();
        let flaw = findings.iter().find(|finding| finding.flaw != Flaw::Uninitialised);
        let stop = lock(&self.stop).take().map(|stop| stop.to_string());
        stop.or(flaw.map(ToString::to_string)).map_or(Ok(()), Err)
    }

    pub(crate) fn allocate(&self, bytes: usize) -> Result<Allocation> {
        let mut machine = self.host.machine();
        let fits = machine.used_bytes().saturating_add(bytes as u64) <= MOST_BYTES;
        let address = fits.then(|| machine.allocate(bytes as u64, Visibility::Both).ok()).flatten();
        let address = address.ok_or_else(|| Error::out_of_memory("host", bytes))?;
        machine.write(address, bytes).unwrap_or_default().fill(POISON);
        Ok(Allocation { host: self.host.clone(), address })
    }

    pub(crate) fn load(&self, program: &Program, architecture: u32) -> Result<Arc<Module>> {
        let text = self.nvrtc.compile_to_ptx(program, architecture)?;
        let mut module = Module::parse([&*text]).map_err(unsupported)?;
        if self.host.machine().is_tracing() {
            module.add_machine_code(&self.nvrtc.compile(program, architecture)?);
        }
        Ok(Arc::new(module))
    }

    /// The kernel `name`, unless the preprocessor left it out.
    pub(crate) fn function(
        &self,
        module: &Arc<Module>,
        name: &str,
    ) -> Result<Option<(Shape, Function)>> {
        let mut machine = self.host.machine();
        let kernel = machine.kernel(module, name).map_err(unsupported)?;
        let shape = machine.variable(module, &format!("{name}_shape")).map_err(unsupported)?;
        let shape = shape.and_then(|(address, bytes)| machine.read(address, bytes));
        let shape = shape.and_then(|bytes| bytemuck::try_pod_read_unaligned(bytes).ok());
        Ok(shape.zip(kernel).map(|(shape, kernel)| {
            let parameter_sizes =
                machine.parameters(kernel).iter().map(|slot| slot.len()).collect();
            (shape, Function { kernel, host: self.host.clone(), parameter_sizes })
        }))
    }

    /// Whether `function` was loaded here.
    pub(crate) fn has(&self, function: &Function) -> bool {
        Arc::ptr_eq(&self.host, &function.host)
    }

    /// Runs a whole grid. An error says what the kernel did wrong.
    pub(crate) fn launch<'a>(
        &self,
        function: &Function,
        blocks: u32,
        shape: Shape,
        values: impl Iterator<Item = &'a [u8]>,
    ) -> std::result::Result<(), String> {
        let (mut machine, mut arguments) = (self.host.machine(), Vec::new());
        for (slot, value) in machine.parameters(function.kernel).iter().zip(values) {
            arguments.resize(slot.start, 0);
            arguments.extend(value);
        }
        let (grid, block, shared_bytes) =
            ([blocks, 1, 1], [shape.threads, 1, 1], shape.shared_bytes as usize);
        let launch = Launch {
            grid,
            block,
            shared_bytes,
            arguments,
            shuffles_blocks: true,
            ..Launch::default()
        };
        let outcome = machine.launch(function.kernel, launch);
        drop(machine);
        let flaws = self.check();
        outcome.map_err(|stop| stop.to_string()).and(flaws)
    }
}

fn unsupported(stop: Stop) -> Error {
    Error::Invalid(stop.to_string())
}
