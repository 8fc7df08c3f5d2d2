//! What `kernels/emulator/runtime.h` calls to run a whole CUDA program, host code included.
//!
//! Device memory is closed except while a kernel or a copy runs, so host code that reads it crashes,
//! as it would with a real GPU.

use super::GuardedMemory;
use super::abi::Enter;
use super::dice::Dice;
use super::launch::Launch;
use super::rules::Rules;
use crate::layout::Shape;
use std::ffi::c_void;
use std::io::Write;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};

/// The exit status of a process whose kernel the emulator could not run to its end.
pub const GAVE_UP: i32 = 86;

/// A real allocation is rounded up to this, so a read just past its end does no harm.
const GRANULE: usize = 512;

/// Emulated device memory is the host's, and is all written at once.
const MOST_BYTES: usize = 1 << 30;

struct Allocation {
    memory: GuardedMemory,
    bytes: usize,
    /// Managed and pinned memory, which the host may use too.
    is_shared: bool,
}

struct State {
    allocations: Vec<Allocation>,
}

static STATE: Mutex<State> = Mutex::new(State { allocations: Vec::new() });
static LAUNCHES: AtomicU64 = AtomicU64::new(0);
static BLOCKS: AtomicU64 = AtomicU64::new(0);
static THREADS: AtomicU64 = AtomicU64::new(0);

/// The numbers of kernels launched and of blocks ended so far, which tell a slow program from a hung one.
pub fn progress() -> (u64, u64) {
    (LAUNCHES.load(Relaxed), BLOCKS.load(Relaxed))
}

/// The numbers of kernels and of threads launched so far.
pub fn launched() -> [u64; 2] {
    [LAUNCHES.load(Relaxed), THREADS.load(Relaxed)]
}

fn give_up(reason: &str) -> ! {
    let _ = writeln!(std::io::stderr(), "{reason}");
    std::process::exit(GAVE_UP)
}

fn state() -> MutexGuard<'static, State> {
    STATE.try_lock().unwrap_or_else(|_| {
        give_up("it calls the runtime from a kernel, or from two threads at once")
    })
}

impl State {
    fn with_memory_open<T>(&self, work: impl FnOnce() -> T) -> T {
        let closed = || self.allocations.iter().filter(|allocation| !allocation.is_shared);
        closed().for_each(|allocation| allocation.memory.set_open(true));
        let result = work();
        closed().for_each(|allocation| allocation.memory.set_open(false));
        result
    }

    /// Whether these bytes start in an allocation and run past its end.
    fn overruns(&self, start: *const u8, bytes: usize) -> bool {
        self.allocations.iter().any(|allocation| {
            let offset = (start as usize).wrapping_sub(allocation.memory.start() as usize);
            offset < allocation.bytes && bytes > allocation.bytes - offset
        })
    }
}

/// The twin of `emulator::Services`.
#[repr(C)]
pub struct Services {
    allocate: extern "C" fn(usize, bool) -> *mut u8,
    free: extern "C" fn(*mut u8) -> bool,
    write: unsafe extern "C" fn(*mut u8, *const u8, u8, usize) -> bool,
    launch: unsafe extern "C" fn(Enter, *mut c_void, u32, u32),
    is_device: extern "C" fn(usize) -> bool,
}

/// For a library's `emulator_attach`.
pub static SERVICES: Services = Services { allocate, free, write, launch, is_device };

extern "C" fn allocate(bytes: usize, is_shared: bool) -> *mut u8 {
    let in_use: usize = state().allocations.iter().map(|allocation| allocation.bytes).sum();
    if bytes > MOST_BYTES - in_use {
        give_up("it allocates more than 1 GiB of device memory");
    }
    let rounded = bytes.next_multiple_of(GRANULE);
    let Ok(memory) = GuardedMemory::new(rounded) else { return std::ptr::null_mut() };
    memory.set_open(is_shared);
    let start = memory.start();
    state().allocations.push(Allocation { memory, bytes, is_shared });
    start
}

extern "C" fn free(start: *mut u8) -> bool {
    state().allocations.extract_if(.., |allocation| allocation.memory.start() == start).count() > 0
}

extern "C" fn is_device(address: usize) -> bool {
    state().allocations.iter().any(|allocation| allocation.memory.is_near(address))
}

/// Copies `bytes` from `from`, or without that sets them to `fill`.
unsafe extern "C" fn write(to: *mut u8, from: *const u8, fill: u8, bytes: usize) -> bool {
    let state = state();
    if to.is_null() || state.overruns(to, bytes) || state.overruns(from, bytes) {
        return false;
    }
    // SAFETY: it is the program's own request, and a wrong one crashes only its own process.
    state.with_memory_open(|| unsafe {
        if from.is_null() { to.write_bytes(fill, bytes) } else { to.copy_from(from, bytes) }
    });
    true
}

unsafe extern "C" fn launch(enter: Enter, call: *mut c_void, blocks: u32, threads: u32) {
    let dice = Dice::new(LAUNCHES.fetch_add(1, Relaxed));
    THREADS.fetch_add(u64::from(blocks) * u64::from(threads), Relaxed);
    let launch = Launch {
        enter,
        static_shared: &mut [],
        rules: Rules::Lenient,
        blocks,
        shape: Shape { threads, shared_bytes: 0 },
        arguments: &[call],
    };
    let count_block = || _ = BLOCKS.fetch_add(1, Relaxed);
    // SAFETY: as for `write`.
    let outcome = state().with_memory_open(|| unsafe { launch.run(dice, count_block) });
    outcome.unwrap_or_else(|reason| give_up(&reason));
}
