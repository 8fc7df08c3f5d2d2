//! `bitonic-naive`: the host's side of `kernels/network/bitonic_naive.cu`.

use gpusort_core::{Family, GpuSort, Growth, Info, Job, Result, Side, Task};
use gpusort_device::{Program, Properties};

const THREADS: u32 = 256;

/// `bitonic-naive`: one launch for each step of the network.
#[derive(Debug, Clone, Copy, Default)]
pub struct BitonicNaive;

fn program(task: &Task) -> Program {
    task.specialise(Program::built_in("network/bitonic_naive.cu")).define("THREADS", THREADS)
}

impl GpuSort for BitonicNaive {
    fn info(&self) -> Info {
        Info::new(
            "bitonic-naive",
            Family::Bitonic,
            Growth::LogSquared,
            "the bitonic network, a launch a step",
        )
    }

    fn run(&self, job: &mut Job) -> Result<Side> {
        let (stream, task) = (job.stream(), job.task());
        let module = stream.device().module(&program(&task))?;
        let step = module.kernel("bitonic_step")?;
        let (data, len, order) =
            (job.input().addresses(), task.len as u64, task.order().kernel_argument());
        for stage in 1..=crate::stages(task.len) {
            for bit in (0..stage).rev() {
                let comparators = task.len.next_multiple_of(2 << bit) / 2;
                let mirror = u32::from(bit == stage - 1);
                // SAFETY: the arguments are the kernel's, and it stays below `len`.
                unsafe {
                    step.launch(
                        stream,
                        comparators.div_ceil(step.threads()),
                        &[&data, &len, &order, &bit, &mirror],
                    )
                }?;
            }
        }
        Ok(Side::Input)
    }

    fn programs(&self, _: &Properties, task: &Task) -> Vec<Program> {
        vec![program(task)]
    }

    fn boundaries(&self, _: &Properties, _: &Task) -> Vec<usize> {
        vec![2 * THREADS as usize]
    }
}
