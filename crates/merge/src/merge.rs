//! `merge`: the merge sort in the built-in orders.

use crate::passes::Passes;
use crate::tuning::{self, Merging};
use gpusort_core::{Family, GpuSort, Growth, Info, Job, Layout, Result, Side, Task};
use gpusort_device::{Program, Properties};
use gpusort_keys::ValueType;

pub const SOURCE: &str = "merge/merge.cu";

/// `merge`: sorted tiles, merged by merge path up to 16 runs at a time. Stable.
#[derive(Debug, Clone, Copy, Default)]
pub struct Merge;

fn merging(device: &Properties, task: &Task) -> Merging {
    tuning::merging(device, task.len, task.item_bytes(), task.value == ValueType::None)
}

fn program(device: &Properties, task: &Task) -> Program {
    merging(device, task).shape(task.specialise(Program::built_in(SOURCE)))
}

impl GpuSort for Merge {
    fn info(&self) -> Info {
        let summary = "merge sort by merge path, up to 16 runs a pass";
        Info::new("merge", Family::Comparison, Growth::Linearithmic, summary).with_stable(true)
    }

    fn run(&self, job: &mut Job) -> Result<Side> {
        let (stream, task, mut layout) = (job.stream(), job.task(), Layout::default());
        let gpu = stream.device().properties();
        let module = stream.device().module(&program(gpu, &task))?;
        let passes = Passes::new(task.len, task.key.bytes(), merging(gpu, &task), &mut layout);
        let memory = job.with_spare(layout.bytes())?;
        let arrays = [memory.input.addresses(), memory.spare.addresses()];
        let (workspace, order) =
            (memory.workspace.slice().address(), task.order().kernel_argument());
        // SAFETY: the module, the arrays and the workspace are all this task's.
        unsafe { passes.launch(stream, &module, arrays, Side::Input, workspace, order) }?;
        Ok(Side::Input)
    }

    fn programs(&self, device: &Properties, task: &Task) -> Vec<Program> {
        vec![program(device, task)]
    }

    /// One tile, the change of tile, and then one whole pass.
    fn boundaries(&self, device: &Properties, task: &Task) -> Vec<usize> {
        let [short, long] = [0, usize::MAX].map(|len| merging(device, &task.with_len(len)));
        vec![
            short.block.len(),
            tuning::longest_single_wave(device),
            long.block.len() << long.levels,
        ]
    }
}
