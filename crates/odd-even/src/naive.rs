//! `odd-even-naive`: the host's side of `kernels/network/odd_even_naive.cu`.

use gpusort_core::{Family, GpuSort, Growth, Info, Job, Result, Side, Task};
use gpusort_device::{Program, Properties};

const THREADS: u32 = 256;

/// `odd-even-naive`: as many launches as keys, each swapping neighbours. Stable.
#[derive(Debug, Clone, Copy, Default)]
pub struct OddEvenNaive;

fn program(task: &Task) -> Program {
    task.specialise(Program::built_in("network/odd_even_naive.cu")).define("THREADS", THREADS)
}

impl GpuSort for OddEvenNaive {
    fn info(&self) -> Info {
        let summary = "odd-even transposition, a launch a phase";
        Info::new("odd-even-naive", Family::OddEven, Growth::Quadratic, summary).with_stable(true)
    }

    fn run(&self, job: &mut Job) -> Result<Side> {
        let (stream, task) = (job.stream(), job.task());
        let module = stream.device().module(&program(&task))?;
        let phase = module.kernel("odd_even_phase")?;
        let (data, len, order) =
            (job.input().addresses(), task.len as u64, task.order().kernel_argument());
        let blocks = (task.len / 2).div_ceil(phase.threads());
        for odd in [0u32, 1].iter().cycle().take(task.len) {
            // SAFETY: the arguments are the kernel's, and it stays below `len`.
            unsafe { phase.launch(stream, blocks, &[&data, &len, &order, odd]) }?;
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
