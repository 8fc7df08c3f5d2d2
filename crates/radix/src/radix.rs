//! `radix`: the fastest radix sort for the input.

use crate::Onesweep;
use gpusort_core::{Family, GpuSort, Growth, Info, Job, Result, Side, Task};
use gpusort_device::{Program, Properties};

/// `radix`: the fastest radix sort for the input, which is [`Onesweep`].
#[derive(Debug, Clone, Copy, Default)]
pub struct Radix;

impl GpuSort for Radix {
    fn info(&self) -> Info {
        Info::new("radix", Family::Radix, Growth::Linear, "the fastest radix path for the input")
            .with_stable(true)
    }

    fn run(&self, job: &mut Job) -> Result<Side> {
        Onesweep.run(job)
    }

    fn programs(&self, device: &Properties, task: &Task) -> Vec<Program> {
        Onesweep.programs(device, task)
    }

    fn boundaries(&self, device: &Properties, task: &Task) -> Vec<usize> {
        Onesweep.boundaries(device, task)
    }

    fn passes(&self, task: &Task) -> Option<u32> {
        Onesweep.passes(task)
    }
}
