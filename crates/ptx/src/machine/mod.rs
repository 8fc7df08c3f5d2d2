//! The machine: memory, loaded modules, and launching their kernels.

mod access;
mod barrier;
mod block;
mod calls;
mod collective;
mod conduct;
mod grid;
mod loaded;
mod memory;
mod printf;
mod races;
mod schedule;
mod turn;
mod warp;

pub use conduct::Conduct;
pub use memory::Visibility;
pub use schedule::progress;

use crate::code::Slot;
use crate::{Finding, Result, Stop};
use grid::Grid;
use loaded::{LoadedKernel, LoadedModule};
use memory::Memory;
use schedule::{Dice, Spares};

/// The memory is the host's, with a record of what was written, so there is less than a GPU has.
const MOST_BYTES: u64 = 2 << 30;

/// The GPU that a machine stands for.
#[derive(Debug, Clone, Copy)]
pub struct Settings {
    /// With the size of a block, this sets how many blocks can wait for each other.
    pub multiprocessors: u32,
    /// The most that one block can have.
    pub shared_bytes: usize,
    /// The same seed gives the same schedules.
    pub seed: u64,
}

/// How much the kernels may do, counted so that it does not depend on the host's speed or load.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// Instructions of a warp, in all launches.
    pub instructions: u64,
    /// Instructions in a row during which no block ends.
    pub without_progress: u64,
    /// Kernels launched.
    pub launches: u64,
}

impl Limits {
    /// No limit.
    pub const NONE: Self =
        Self { instructions: u64::MAX, without_progress: u64::MAX, launches: u64::MAX };
}

/// A kernel that a machine has decoded.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Kernel(usize);

/// The shape and the arguments of a launch.
#[derive(Debug, Clone, Default)]
pub struct Launch {
    /// Blocks along x, y and z.
    pub grid: [u32; 3],
    /// A block's threads, likewise.
    pub block: [u32; 3],
    /// Dynamic shared memory.
    pub shared_bytes: usize,
    /// What the kernel is allowed in all, if that is less than the machine has.
    pub most_shared_bytes: Option<usize>,
    /// The arguments, each at its place among the kernel's [parameters](Machine::parameters).
    pub arguments: Vec<u8>,
    /// A thread's stack, if more than the default was asked for.
    pub stack_bytes: usize,
    /// Whether the whole grid can meet at a barrier.
    pub is_cooperative: bool,
    /// Starts the blocks in any order. CUDA allows that, but GPUs start them in order and CUB relies on it.
    pub shuffles_blocks: bool,
}

/// One GPU. Launches and copies run at once and one at a time.
pub struct Machine {
    settings: Settings,
    memory: Memory,
    modules: Vec<LoadedModule>,
    kernels: Vec<LoadedKernel>,
    dice: Dice,
    clock: races::Time,
    spares: Spares,
    limits: Limits,
    /// What has been used of the limits.
    instructions: u64,
    launches: u64,
    is_counting: bool,
    watch: Option<conduct::Watch>,
    skips_kernels: bool,
    findings: Vec<Finding>,
    printed: Vec<u8>,
}

impl Machine {
    /// A machine with nothing in its memory, and no limits.
    pub fn new(settings: Settings) -> Self {
        Self {
            settings,
            memory: Memory::default(),
            modules: Vec::new(),
            kernels: Vec::new(),
            dice: Dice::new(settings.seed),
            clock: 0,
            spares: Spares::default(),
            limits: Limits::NONE,
            instructions: 0,
            launches: 0,
            is_counting: false,
            watch: None,
            skips_kernels: false,
            findings: Vec::new(),
            printed: Vec::new(),
        }
    }

    /// The GPU that it stands for.
    pub fn settings(&self) -> Settings {
        self.settings
    }

    /// Sets limits that count from now.
    pub fn allow(&mut self, limits: Limits) {
        (self.limits, self.instructions, self.launches) = (limits, 0, 0);
    }

    /// What has been used of [`Limits::instructions`].
    pub fn instructions(&self) -> u64 {
        self.instructions
    }

    /// The address of fresh memory.
    pub fn allocate(&mut self, bytes: u64, visibility: Visibility) -> Result<u64> {
        if bytes > self.free_bytes() {
            return Err(Stop::Unsupported(format!(
                "it needs more than {} GiB of memory",
                MOST_BYTES >> 30
            )));
        }
        Ok(self.memory.allocate(bytes, visibility))
    }

    /// How much more can be allocated.
    pub fn free_bytes(&self) -> u64 {
        MOST_BYTES.saturating_sub(self.memory.bytes_used)
    }

    /// Whether an allocation started at `address`.
    pub fn free(&mut self, address: u64) -> bool {
        self.memory.free(address)
    }

    /// Has kernels' accesses to the first and the last `margin` bytes of an allocation reported as out of bounds.
    /// The rest counts as written.
    pub fn set_margins(&mut self, address: u64, margin: u64) {
        self.memory.set_margins(address, margin);
    }

    /// Who can use `address`. None if it is in no allocation.
    pub fn visibility(&self, address: u64) -> Option<Visibility> {
        self.memory.visibility(address, 1)
    }

    /// Memory to read. None unless one allocation holds all of it.
    pub fn read(&mut self, address: u64, bytes: usize) -> Option<&[u8]> {
        self.memory.read(address, bytes as u64)
    }

    /// The same, to write.
    pub fn write(&mut self, address: u64, bytes: usize) -> Option<&mut [u8]> {
        self.memory.write(address, bytes as u64)
    }

    /// Copies between any two places, the machine's or the host's. Fails if either runs out of its allocation.
    ///
    /// # Safety
    /// An address that is not the machine's is that of `bytes` bytes of the host's.
    pub unsafe fn copy(&mut self, to: u64, from: u64, bytes: usize) -> Option<()> {
        let is_own =
            |address| self.memory.is_device_only(address) || self.visibility(address).is_some();
        let (writes_own, reads_own) = (is_own(to), is_own(from));
        (to != 0 && from != 0).then_some(())?;
        let from = if reads_own { self.read(from, bytes)?.as_ptr() } else { from as *const u8 };
        let to = if writes_own { self.write(to, bytes)?.as_mut_ptr() } else { to as *mut u8 };
        // SAFETY: each side was checked above, or is the caller's promise.
        unsafe { to.copy_from(from, bytes) };
        Some(())
    }

    /// Where each parameter lies in [`Launch::arguments`].
    pub fn parameters(&self, kernel: Kernel) -> &[Slot] {
        &self.kernels[kernel.0].code.entry.slots.arguments
    }

    /// The bytes of its static shared memory, and the most threads that its blocks can have.
    pub fn needs(&self, kernel: Kernel) -> (usize, u32) {
        let code = &self.kernels[kernel.0].code;
        (code.static_shared_bytes, code.most_threads)
    }

    /// How many such blocks one multiprocessor runs at once. Registers, which PTX does not limit, are left out.
    pub fn occupancy(&self, kernel: Kernel, threads: u32, shared_bytes: usize) -> u32 {
        // A multiprocessor has a KiB of shared memory for each block, beyond what a block can ask for.
        let shared = self.needs(kernel).0.saturating_add(shared_bytes).saturating_add(1024);
        let by_memory = (self.settings.shared_bytes + 1024) / shared;
        (2048 / threads.clamp(1, 4096).next_multiple_of(32)).min(32).min(by_memory as u32)
    }

    /// Runs a kernel, and then those that it launched.
    pub fn launch(&mut self, kernel: Kernel, launch: Launch) -> Result<()> {
        self.check(kernel, &launch)?;
        let (module, mut waiting) = (self.kernels[kernel.0].module, vec![(kernel, launch)]);
        let first = self.launches + 1;
        while let Some((kernel, launch)) = waiting.pop() {
            self.launches += 1;
            if self.launches > self.limits.launches {
                return Err(Stop::Endless(format!(
                    "it launches more than {} kernels",
                    self.limits.launches
                )));
            }
            if self.skips_kernels {
                break;
            }
            let children = Grid::new(self, kernel, &launch).run()?;
            if let Some(watch) = &mut self.watch {
                watch.end_launch(self.launches == first);
            }
            for child in children.into_iter().rev() {
                let kernel = self.decoded(module, child.function)?;
                // A launch that is refused does nothing, on the device as on the host.
                if self.check(kernel, &child.launch).is_ok() {
                    waiting.push((kernel, child.launch));
                }
            }
        }
        Ok(())
    }

    fn check(&self, kernel: Kernel, launch: &Launch) -> Result<()> {
        let (static_bytes, most_threads) = self.needs(kernel);
        let (threads, blocks) = (volume(launch.block), volume(launch.grid));
        let (shared, most_shared) = (
            static_bytes.saturating_add(launch.shared_bytes),
            launch.most_shared_bytes.unwrap_or(self.settings.shared_bytes),
        );
        let at_once = self.settings.multiprocessors
            * self.occupancy(kernel, threads as u32, launch.shared_bytes);
        let [x, y, z] = launch.grid;
        let cause = if threads == 0 || threads > most_threads.into() || launch.block[2] > 64 {
            format!("blocks of {threads} threads, and the limit is {most_threads}")
        } else if blocks == 0 || x > i32::MAX as u32 || y.max(z) > u16::MAX.into() {
            format!("a grid of {x} by {y} by {z} blocks")
        } else if shared > most_shared {
            format!("{shared} bytes of shared memory, and the limit is {most_shared}")
        } else if launch.is_cooperative && blocks > at_once.into() {
            format!("{blocks} cooperating blocks, and only {at_once} run at once")
        } else {
            return Ok(());
        };
        Err(Stop::Refused(format!(
            "kernel {} was launched with {cause}",
            self.kernels[kernel.0].code.name
        )))
    }

    /// The flaws since the last call that did not stop a kernel, each once.
    pub fn take_findings(&mut self) -> Vec<Finding> {
        if !self.findings.is_empty() {
            self.kernels.iter_mut().for_each(|kernel| kernel.notes.reported.fill(0));
        }
        std::mem::take(&mut self.findings)
    }

    /// What kernels have printed since the last call.
    pub fn take_printed(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.printed)
    }
}

fn volume(sides: [u32; 3]) -> u64 {
    sides.iter().fold(1, |volume, &side| volume.saturating_mul(side.into()))
}
