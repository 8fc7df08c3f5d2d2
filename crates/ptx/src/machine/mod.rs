//! The machine: memory, loaded modules, and launching their kernels.

mod access;
mod barrier;
mod block;
mod calls;
mod collective;
mod conduct;
mod copies;
mod grid;
mod loaded;
mod memory;
mod overlap;
mod pages;
mod printf;
mod races;
mod region;
mod schedule;
mod timing;
mod tracer;
mod turn;
mod warp;

pub use conduct::Conduct;
pub(crate) use memory::TOTAL_BYTES;
pub use memory::{Allocation, Origin, Visibility};
pub(crate) use overlap::Actor;

use crate::code::Slot;
use crate::{Finding, Flaw, Line, Result, Stop};
use grid::{Child, ChildTask, Grid};
use loaded::{LoadedKernel, LoadedModule};
use memory::Memory;
use schedule::{Dice, Spares};

/// Past this many findings, more would tell a reader nothing.
const MOST_FINDINGS: usize = 40;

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

/// Why a GPU would not launch a kernel.
pub(crate) struct Refusal {
    /// CUDA's `cudaError_t`.
    pub status: i32,
    pub reason: String,
}

/// One GPU. Its launches run at once and one at a time; a [`Host`](crate::runtime::Host) puts streams in front of it.
pub struct Machine {
    settings: Settings,
    pub(crate) memory: Memory,
    pub(crate) overlaps: overlap::Overlaps,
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
    tracer: Option<Box<tracer::Tracer>>,
    skips_kernels: bool,
    is_suspicious: bool,
    findings: Vec<Finding>,
    printed: Vec<u8>,
    /// Takes what kernels print, as they run.
    pub(crate) printer: Option<fn(&[u8])>,
    /// The kernel and the arguments of the last launch from the host.
    last_launch: Option<(Kernel, Vec<u8>)>,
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
            tracer: None,
            skips_kernels: false,
            is_suspicious: false,
            findings: Vec::new(),
            printed: Vec::new(),
            printer: None,
            last_launch: None,
            overlaps: Default::default(),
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
        let origin = if visibility == Visibility::Both { Origin::Managed } else { Origin::Device };
        self.memory.allocate_or_stop(bytes, origin)
    }

    /// How much of the GPU's memory is allocated.
    pub fn used_bytes(&self) -> u64 {
        self.memory.bytes_used
    }

    /// The live allocations, in the order in which they were made.
    pub fn allocations(&self) -> Vec<Allocation> {
        let mut all = Vec::from_iter(self.memory.allocations.values().copied());
        all.sort_by_key(|allocation| allocation.number);
        all
    }

    /// The name of the last kernel that the host launched, and the allocations that its arguments point into. Each
    /// comes with the place of its argument, from 0, which may be a struct that holds the pointer.
    pub fn last_launch(&self) -> Option<(&str, Vec<(usize, Allocation)>)> {
        let (kernel, arguments) = self.last_launch.as_ref()?;
        Some((self.name(*kernel), self.pointed_to(*kernel, arguments).collect()))
    }

    fn pointed_to(
        &self,
        kernel: Kernel,
        arguments: &[u8],
    ) -> impl Iterator<Item = (usize, Allocation)> {
        self.parameters(kernel).iter().enumerate().flat_map(move |(place, slot)| {
            let (words, _) = arguments.get(slot.clone()).unwrap_or_default().as_chunks();
            let holder = |&word| self.memory.holder(u64::from_le_bytes(word), 1);
            words.iter().filter_map(holder).map(move |allocation| (place, allocation))
        })
    }

    /// The allocations that the host can use too, among a launch's arguments and its module's variables.
    pub(crate) fn shared_with_host(&self, kernel: Kernel, arguments: &[u8]) -> Vec<Allocation> {
        let variables = self.modules[self.kernels[kernel.0].module].addresses.iter();
        let variables = variables.filter(|&&address| !self.memory.is_device_only(address));
        let variables = variables.filter_map(|&address| self.memory.holder(address, 1));
        let all = self.pointed_to(kernel, arguments).map(|found| found.1).chain(variables);
        all.filter(|allocation| allocation.origin.visibility() == Visibility::Both).collect()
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

    /// Memory to read. None unless one allocation holds all of it.
    pub fn read(&mut self, address: u64, bytes: usize) -> Option<&[u8]> {
        self.memory.read(address, bytes as u64)
    }

    /// The same, to write.
    pub fn write(&mut self, address: u64, bytes: usize) -> Option<&mut [u8]> {
        self.memory.write(address, bytes as u64)
    }

    /// A kernel's name, without namespaces or types.
    pub fn name(&self, kernel: Kernel) -> &str {
        &self.kernels[kernel.0].code.name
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
        self.check(kernel, &launch).map_err(|refusal| Stop::Refused(refusal.reason))?;
        self.last_launch = Some((kernel, launch.arguments.clone()));
        let module = self.kernels[kernel.0].module;
        let mut waiting = self.run(kernel, &launch, true)?;
        while let Some(Child { task, line, .. }) = waiting.pop() {
            // What is refused does nothing, on the device as on the host.
            let (call, done) = match task {
                ChildTask::Launch(function, launch) => {
                    let kernel = self.decoded(module, function)?;
                    match self.check(kernel, &launch) {
                        Ok(()) => waiting.extend(self.run(kernel, &launch, false)?),
                        Err(refusal) => self.report_refusal(kernel, Some(line), refusal.reason),
                    }
                    continue;
                }
                ChildTask::Copy { to, from, bytes } => {
                    let source = self.memory.read(from, bytes).map(<[u8]>::to_vec);
                    let copy = |source: Vec<u8>| {
                        self.memory.write(to, bytes).map(|it| it.copy_from_slice(&source))
                    };
                    ("cudaMemcpyAsync", source.and_then(copy))
                }
                ChildTask::Fill { to, byte, bytes } => {
                    ("cudaMemsetAsync", self.memory.set(to, bytes, byte))
                }
            };
            if done.is_none() {
                let reason = format!("{call} was given bytes that are not all in one allocation");
                self.report(Finding::of_host(Flaw::RefusedCall, call, line, reason));
            }
        }
        Ok(())
    }

    /// Runs one grid. Gives the work that it asked for, with what must be done first at the end.
    fn run(&mut self, kernel: Kernel, launch: &Launch, is_from_host: bool) -> Result<Vec<Child>> {
        self.launches += 1;
        if self.launches > self.limits.launches {
            return Err(Stop::Endless(format!(
                "it launches more than {} kernels",
                self.limits.launches
            )));
        }
        if self.skips_kernels {
            return Ok(Vec::new());
        }
        let children = Grid::new(self, kernel, launch)?.run()?;
        if let Some(watch) = &mut self.watch {
            watch.end_launch(is_from_host);
        }
        if let Some(tracer) = &mut self.tracer {
            tracer.end_launch(&self.kernels[kernel.0].code, launch);
        }
        Ok(children.into_iter().rev().collect())
    }

    pub(crate) fn check(
        &self,
        kernel: Kernel,
        launch: &Launch,
    ) -> std::result::Result<(), Refusal> {
        use crate::runtime::status::{
            COOPERATIVE_LAUNCH_TOO_LARGE, INVALID_CONFIGURATION, INVALID_VALUE,
        };
        let (static_bytes, most_threads) = self.needs(kernel);
        let (threads, blocks) = (volume(launch.block), volume(launch.grid));
        let (shared, most_shared) = (
            static_bytes.saturating_add(launch.shared_bytes),
            launch.most_shared_bytes.unwrap_or(self.settings.shared_bytes),
        );
        let at_once = self.settings.multiprocessors
            * self.occupancy(kernel, threads as u32, launch.shared_bytes);
        let [x, y, z] = launch.grid;
        let (status, cause) = if threads == 0 || threads > most_threads.into() {
            (
                INVALID_CONFIGURATION,
                format!("blocks of {threads} threads, and they must have 1 to {most_threads}"),
            )
        } else if launch.block[2] > 64 {
            (
                INVALID_CONFIGURATION,
                format!("blocks that are {} threads deep, and the limit is 64", launch.block[2]),
            )
        } else if blocks == 0 || x > i32::MAX as u32 || y.max(z) > u16::MAX.into() {
            let limits = "each must be at least 1, and the last two at most 65535";
            (INVALID_CONFIGURATION, format!("a grid of {x} by {y} by {z} blocks, and {limits}"))
        } else if shared > most_shared {
            (
                INVALID_VALUE,
                format!("{shared} bytes of shared memory, and the limit is {most_shared}"),
            )
        } else if launch.is_cooperative && blocks > at_once.into() {
            (
                COOPERATIVE_LAUNCH_TOO_LARGE,
                format!("{blocks} cooperating blocks, and only {at_once} run at once"),
            )
        } else {
            return Ok(());
        };
        Err(Refusal {
            status,
            reason: format!("kernel {} was launched with {cause}", self.name(kernel)),
        })
    }

    /// Without the `line` of the launch, it names the kernel's first.
    pub(crate) fn report_refusal(&mut self, kernel: Kernel, line: Option<Line>, reason: String) {
        let code = &self.kernels[kernel.0].code;
        let first = || code.steps.iter().map(|step| &step.line).find(|line| line.number != 0);
        let line = line.or_else(|| first().cloned()).unwrap_or_default();
        self.report(Finding::of_host(Flaw::RefusedCall, &code.name, line, reason));
    }

    pub(crate) fn report(&mut self, finding: Finding) {
        let findings = &mut self.findings;
        if findings.len() < MOST_FINDINGS && !findings.iter().any(|known| known.repeats(&finding)) {
            findings.push(finding);
        }
    }

    /// The flaws since the last call that did not stop a kernel, each once, in the order in which they showed.
    pub fn take_findings(&mut self) -> Vec<Finding> {
        if !self.findings.is_empty() {
            self.kernels.iter_mut().for_each(|kernel| kernel.notes.reported.fill(0));
        }
        std::mem::take(&mut self.findings)
    }

    fn pass_on_printed(&mut self) {
        if let Some(print) = self.printer.filter(|_| !self.printed.is_empty()) {
            print(&self.take_printed());
        }
    }

    /// What kernels have printed since the last call. A [`Host`](crate::runtime::Host) prints it instead.
    pub fn take_printed(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.printed)
    }
}

fn volume(sides: [u32; 3]) -> u64 {
    sides.iter().fold(1, |volume, &side| volume.saturating_mul(side.into()))
}
