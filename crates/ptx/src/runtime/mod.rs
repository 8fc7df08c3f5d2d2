//! What the stand-in for CUDA's runtime, `kernels/interpreter/runtime.cu`, calls to run a program's kernels.
//!
//! Its calls go to the machine that is current on the calling thread, or else to the process's.

mod fatbin;

use crate::{Flaw, Kernel, Launch, Machine, Module, Result, Stop, Visibility};
use fatbin::Wrapper;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::{CStr, c_char};
use std::io::Write;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

/// A machine that host code can use from any thread.
pub struct Host {
    machine: Mutex<Machine>,
    /// Told why a call of the runtime failed, since the program gets only an error code.
    on_stop: Box<dyn Fn(Stop) + Send + Sync>,
}

thread_local!(static CURRENT: RefCell<Option<Arc<Host>>> = const { RefCell::new(None) });
static OF_PROCESS: OnceLock<Arc<Host>> = OnceLock::new();

impl Host {
    /// `on_stop` is told why a call failed, and may end the process.
    pub fn new(machine: Machine, on_stop: impl Fn(Stop) + Send + Sync + 'static) -> Arc<Self> {
        Arc::new(Self { machine: Mutex::new(machine), on_stop: Box::new(on_stop) })
    }

    /// Waits until no kernel runs.
    pub fn machine(&self) -> MutexGuard<'_, Machine> {
        self.machine.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Sends this thread's calls here, and those of threads that have no machine, if this is the first.
    pub fn make_current(self: &Arc<Self>, for_process: bool) {
        CURRENT.set(Some(self.clone()));
        if for_process {
            OF_PROCESS.get_or_init(|| self.clone());
        }
    }
}

/// A `cudaError_t`.
type Status = i32;

const INVALID_VALUE: Status = 1;
const INVALID_CONFIGURATION: Status = 9;
const INVALID_SYMBOL: Status = 13;
const NO_DEVICE: Status = 100;
const ILLEGAL_ADDRESS: Status = 700;
const LAUNCH_TIMEOUT: Status = 702;
const ASSERT: Status = 710;
const MISALIGNED_ADDRESS: Status = 716;
const NOT_SUPPORTED: Status = 801;

/// Does `work` on the current machine. It gives none to fail with the status `failure`.
fn serve(failure: Status, work: impl FnOnce(&mut Machine) -> Result<Option<()>>) -> Status {
    // A destructor may call the runtime after its thread's variables are gone.
    let current = CURRENT.try_with(|current| current.borrow().clone()).ok().flatten();
    let Some(host) = current.or_else(|| OF_PROCESS.get().cloned()) else { return NO_DEVICE };
    let outcome = work(&mut host.machine());
    let stop = match outcome {
        Ok(done) => return done.map_or(failure, |()| 0),
        Err(stop) => stop,
    };
    let status = match &stop {
        Stop::Unsupported(_) => NOT_SUPPORTED,
        Stop::Refused(_) => INVALID_CONFIGURATION,
        Stop::Fault(finding) if finding.flaw == Flaw::Misaligned => MISALIGNED_ADDRESS,
        Stop::Fault(finding) if finding.flaw == Flaw::Trap => ASSERT,
        Stop::Fault(_) => ILLEGAL_ADDRESS,
        Stop::Endless(_) | Stop::OverBudget(_) => LAUNCH_TIMEOUT,
    };
    (host.on_stop)(stop);
    status
}

/// A kernel or a variable of a loaded program. Its twin in C++ has the same name, as have those below.
#[repr(C)]
#[derive(Clone, Copy)]
struct Symbol {
    image: &'static Wrapper,
    name: *const c_char,
}

impl Symbol {
    /// Its module, which is parsed on first use, and its name.
    fn open(&self) -> Result<(Arc<Module>, &str)> {
        static MODULES: Mutex<BTreeMap<usize, Result<Arc<Module>>>> = Mutex::new(BTreeMap::new());
        // SAFETY: nvcc's code registered both, and no such library is ever unloaded.
        let (parse, name) = unsafe {
            (|| Module::parse(self.image.texts()).map(Arc::new), CStr::from_ptr(self.name))
        };
        let mut modules = MODULES.lock().unwrap_or_else(PoisonError::into_inner);
        let module = modules.entry(std::ptr::from_ref(self.image).addr()).or_insert_with(parse);
        Ok((module.clone()?, name.to_str().unwrap_or_default()))
    }

    fn kernel(&self, machine: &mut Machine) -> Result<Kernel> {
        let (module, name) = self.open()?;
        machine
            .kernel(&module, name)?
            .ok_or_else(|| Stop::Unsupported(format!("there is no PTX for the kernel {name}")))
    }
}

#[repr(C)]
struct Gpu {
    multiprocessors: u32,
    shared_bytes: usize,
    free_bytes: u64,
}

#[repr(C)]
struct Needs {
    static_shared_bytes: usize,
    most_threads: u32,
    /// For the block that was asked about.
    occupancy: u32,
    argument_bytes: usize,
}

#[repr(C)]
struct Shape {
    grid: [u32; 3],
    block: [u32; 3],
    shared_bytes: usize,
    most_shared_bytes: usize,
    stack_bytes: usize,
    is_cooperative: bool,
}

/// The functions that the stand-in is given.
#[repr(C)]
pub struct Services {
    describe_gpu: extern "C" fn(&mut Gpu) -> Status,
    allocate: extern "C" fn(&mut u64, u64, bool) -> Status,
    free: extern "C" fn(u64) -> Status,
    locate: extern "C" fn(u64, &mut bool) -> Status,
    copy: unsafe extern "C" fn(u64, u64, usize) -> Status,
    fill: extern "C" fn(u64, u8, usize) -> Status,
    find_variable: extern "C" fn(Symbol, &mut u64, &mut usize) -> Status,
    describe_kernel: extern "C" fn(Symbol, u32, usize, &mut Needs) -> Status,
    pack: unsafe extern "C" fn(Symbol, *const *const u8, *mut u8) -> Status,
    launch: unsafe extern "C" fn(Symbol, &Shape, *const u8, usize) -> Status,
    give_up: unsafe extern "C" fn(*const c_char) -> Status,
}

/// For the stand-in's `gpusort_attach`.
pub static SERVICES: Services = Services {
    describe_gpu,
    allocate,
    free,
    locate,
    copy,
    fill,
    find_variable,
    describe_kernel,
    pack,
    launch,
    give_up,
};

extern "C" fn describe_gpu(gpu: &mut Gpu) -> Status {
    serve(INVALID_VALUE, |machine| {
        let crate::Settings { multiprocessors, shared_bytes, .. } = machine.settings();
        *gpu = Gpu { multiprocessors, shared_bytes, free_bytes: machine.free_bytes() };
        Ok(Some(()))
    })
}

extern "C" fn allocate(address: &mut u64, bytes: u64, host_can_use: bool) -> Status {
    let visibility = if host_can_use { Visibility::Both } else { Visibility::Device };
    serve(INVALID_VALUE, |machine| {
        machine.allocate(bytes, visibility).map(|fresh| *address = fresh).map(Some)
    })
}

extern "C" fn free(address: u64) -> Status {
    serve(INVALID_VALUE, |machine| Ok(machine.free(address).then_some(())))
}

/// Fails if the address is in no allocation.
extern "C" fn locate(address: u64, host_can_use: &mut bool) -> Status {
    serve(INVALID_VALUE, |machine| {
        Ok(machine.visibility(address).map(|found| *host_can_use = found == Visibility::Both))
    })
}

unsafe extern "C" fn copy(to: u64, from: u64, bytes: usize) -> Status {
    // SAFETY: it is the program's own request, and a wrong one would crash it with a GPU too.
    serve(INVALID_VALUE, |machine| Ok(unsafe { machine.copy(to, from, bytes) }))
}

extern "C" fn fill(to: u64, byte: u8, bytes: usize) -> Status {
    serve(INVALID_VALUE, |machine| Ok(machine.write(to, bytes).map(|memory| memory.fill(byte))))
}

extern "C" fn find_variable(symbol: Symbol, address: &mut u64, bytes: &mut usize) -> Status {
    serve(INVALID_SYMBOL, |machine| {
        let (module, name) = symbol.open()?;
        Ok(machine.variable(&module, name)?.map(|found| (*address, *bytes) = found))
    })
}

extern "C" fn describe_kernel(
    symbol: Symbol,
    threads: u32,
    shared_bytes: usize,
    needs: &mut Needs,
) -> Status {
    serve(INVALID_VALUE, |machine| {
        let kernel = symbol.kernel(machine)?;
        let ((static_shared_bytes, most_threads), occupancy) =
            (machine.needs(kernel), machine.occupancy(kernel, threads, shared_bytes));
        let argument_bytes = machine.parameters(kernel).last().map_or(0, |last| last.end);
        *needs = Needs { static_shared_bytes, most_threads, occupancy, argument_bytes };
        Ok(Some(()))
    })
}

/// Copies the arguments, to which `arguments` has a pointer each, into their places in `packed`.
unsafe extern "C" fn pack(symbol: Symbol, arguments: *const *const u8, packed: *mut u8) -> Status {
    serve(INVALID_VALUE, |machine| {
        let kernel = symbol.kernel(machine)?;
        for (index, slot) in machine.parameters(kernel).iter().enumerate() {
            // SAFETY: the launch has the kernel's arguments, and `packed` its `argument_bytes`.
            unsafe { packed.add(slot.start).copy_from(*arguments.add(index), slot.len()) };
        }
        Ok(Some(()))
    })
}

unsafe extern "C" fn launch(
    symbol: Symbol,
    shape: &Shape,
    arguments: *const u8,
    bytes: usize,
) -> Status {
    let Shape { grid, block, shared_bytes, most_shared_bytes, stack_bytes, is_cooperative } =
        *shape;
    // SAFETY: the stand-in passes a string's bytes.
    let arguments = unsafe { std::slice::from_raw_parts(arguments, bytes) }.to_vec();
    let launch = Launch {
        grid,
        block,
        shared_bytes,
        most_shared_bytes: Some(most_shared_bytes),
        arguments,
        stack_bytes,
        is_cooperative,
        shuffles_blocks: false,
    };
    serve(INVALID_VALUE, |machine| {
        let outcome = symbol.kernel(machine).and_then(|kernel| machine.launch(kernel, launch));
        print(machine);
        outcome.map(Some)
    })
}

unsafe extern "C" fn give_up(reason: *const c_char) -> Status {
    // SAFETY: the stand-in passes a literal.
    let reason = unsafe { CStr::from_ptr(reason) }.to_string_lossy();
    serve(NOT_SUPPORTED, |_| Err(Stop::Unsupported(reason.into())))
}

/// Passes on what kernels have printed, to standard output.
pub fn print(machine: &mut Machine) {
    let (printed, mut out) = (machine.take_printed(), std::io::stdout());
    if !printed.is_empty() {
        let _ = out.write_all(&printed).and_then(|()| out.flush());
    }
}
