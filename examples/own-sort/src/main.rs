//! A sort of your own, with all of `compare`'s commands:
//!
//! ```sh
//! cargo run -p own-sort -- check --algos rank      # the conformance suite, even without a GPU
//! cargo run -p own-sort -- --sizes 2^8..2^16       # the sweep and its plots
//! ```

use gpusort::algorithm::{Family, GpuSort, Growth, Info, Job, Side};
use gpusort::device::Program;

struct RankSort;

impl GpuSort for RankSort {
    fn info(&self) -> Info {
        Info::new("rank", Family::Other, Growth::Quadratic, "each key counts those before it")
            .with_stable(true)
    }

    fn run(&self, job: &mut Job) -> gpusort::Result<Side> {
        let (stream, task) = (job.stream(), job.task());
        // The one kernel is compiled for the key and value types of each task.
        let program = task.specialise(Program::from_source("rank.cu", include_str!("rank.cu")));
        let module = stream.device().module(&program)?;
        let (kernel, memory) = (module.kernel("rank_sort")?, job.with_spare(0)?);

        let (from, to) = (memory.input.addresses(), memory.spare.addresses());
        let (len, order) = (task.len as u64, task.order().kernel_argument());
        let blocks = task.len.div_ceil(kernel.threads());
        // SAFETY: the arguments are the kernel's, and it stays below `len` in both sets of arrays.
        unsafe { kernel.launch(stream, blocks, &[&from, &to, &len, &order]) }?;
        Ok(Side::Spare)
    }
}

fn main() -> std::process::ExitCode {
    compare::main_with(vec![Box::new(RankSort)])
}
