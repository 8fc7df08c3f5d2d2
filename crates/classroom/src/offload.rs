//! `offload-*`: the host's side of `kernels/classroom/offload.cu`.

use gpusort_core::{Family, GpuSort, Growth, Info, Job, Result, Side, Task};
use gpusort_device::{Program, Properties};

/// A step waits for at most three loads from memory, so a launch lasts about a tenth of a second at
/// worst. The strictest display watchdog allows two seconds.
const STEPS_PER_LAUNCH: u32 = 1 << 16;

/// The size of the kernels' `Progress`.
const PROGRESS_BYTES: usize = 24;

/// A serial sort on one thread of the GPU, to show that offloading alone is slower than the CPU.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Offload {
    /// `offload-insertion`. Stable.
    Insertion,
    /// `offload-selection`.
    Selection,
    /// `offload-heap`.
    Heap,
}

impl Offload {
    /// Each of them.
    pub const ALL: &[Self] = &[Self::Insertion, Self::Selection, Self::Heap];

    fn method(self) -> &'static str {
        match self {
            Self::Insertion => "insertion",
            Self::Selection => "selection",
            Self::Heap => "heap",
        }
    }

    /// On the worst input. The host does not wait to see; launches after the end return at once.
    fn most_steps(self, len: usize) -> u128 {
        let (levels, len) = (u128::from(len.ilog2()) + 1, len as u128);
        if self == Self::Heap { len * (levels + 2) } else { len * (len + 1) / 2 }
    }
}

fn program(task: &Task) -> Program {
    task.specialise(Program::built_in("classroom/offload.cu"))
}

impl GpuSort for Offload {
    fn info(&self) -> Info {
        let growth = if *self == Self::Heap { Growth::Linearithmic } else { Growth::Quadratic };
        let summary = format!("{} sort on one thread of the GPU", self.method());
        Info::new(format!("offload-{}", self.method()), Family::Offload, growth, summary)
            .with_stable(*self == Self::Insertion)
    }

    fn run(&self, job: &mut Job) -> Result<Side> {
        let (stream, task) = (job.stream(), job.task());
        let module = stream.device().module(&program(&task))?;
        let kernel = module.kernel(&format!("offload_{}", self.method()))?;
        let (input, workspace) = job.with_workspace(PROGRESS_BYTES)?;
        let progress = workspace.slice().address();
        stream.fill(workspace, 0)?;
        let ([keys, values], [flip, rotate]) = (input.addresses(), task.order().kernel_argument());
        let array = [keys, values, task.len as u64, flip, rotate];
        for _ in 0..self.most_steps(task.len).div_ceil(STEPS_PER_LAUNCH.into()) {
            // SAFETY: the arguments are the kernel's, and it stays below the length.
            unsafe { kernel.launch(stream, 1, &[&array, &progress, &STEPS_PER_LAUNCH]) }?;
        }
        Ok(Side::Input)
    }

    fn programs(&self, _: &Properties, task: &Task) -> Vec<Program> {
        vec![program(task)]
    }

    /// The longest input that one launch sorts.
    fn boundaries(&self, _: &Properties, _: &Task) -> Vec<usize> {
        let fitting = (1..).take_while(|&len| self.most_steps(len) <= STEPS_PER_LAUNCH.into());
        fitting.last().into_iter().collect()
    }
}
