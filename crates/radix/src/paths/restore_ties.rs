//! The host's side of `kernels/radix/restore_ties.cu`.

use super::Path;
use crate::tuning;
use gpusort_core::{Job, Layout, Result, Side, Task};
use gpusort_device::{Argument, Program, Properties};
use gpusort_keys::ValueType;

/// The size of the kernels' two `TiedRun`s.
const RUNS_BYTES: usize = 16;
const WARP: usize = 32;

/// A sort of bare floats with NumPy's ties that first ignores those, and then mends the order of the zeros
/// and of the NaNs. It needs the unsorted keys for that, so it cannot work in place.
pub struct RestoreTies {
    task: Task,
    untied: Path,
}

impl RestoreTies {
    /// None if the task has no such ties, or a stable sort would be as fast.
    pub fn new(device: &Properties, task: Task) -> Option<Self> {
        // The kernels count in 32 bits.
        if !task.has_ties() || task.value != ValueType::None || task.len > u32::MAX as usize {
            return None;
        }
        let untied = Task::new(task.len, task.key, task.value, task.options.without_ties());
        match (Path::choose(device, task), Path::choose(device, untied)) {
            (Path::OneBlock(_), _) | (_, Path::Adaptive(_)) => None,
            (_, untied) => Some(Self { task, untied }),
        }
    }

    fn program(&self) -> Program {
        self.task.specialise(Program::built_in("radix/restore_ties.cu"))
    }

    pub fn programs(&self) -> Vec<Program> {
        [self.untied.programs(), vec![self.program()]].concat()
    }

    pub fn run(&self, job: &mut Job) -> Result<Side> {
        let (stream, unsorted) = (job.stream(), job.numbering().source());
        let (device, gpu) = (stream.device(), stream.device().properties());
        let module = device.module(&self.program())?;
        let kernels = [module.kernel("count_ties")?, module.kernel("write_ties")?];

        let blocks = tuning::surveyors(gpu, self.task.len);
        let mut layout = Layout::default();
        let counts_bytes = blocks * kernels[0].threads() / WARP * size_of::<u64>();
        let parts = [RUNS_BYTES, counts_bytes].map(|bytes| layout.add(bytes).start as u64);
        // The two steps use the same workspace, one after the other.
        let (input, workspace) =
            job.with_workspace(layout.bytes().max(self.untied.workspace_bytes(gpu)))?;
        let [runs, counts] = parts.map(|part| workspace.slice().address() + part);
        let (sorted, len) = (input.addresses()[0], self.task.len as u32);
        let order = self.task.order().kernel_argument();

        let landed = self.untied.run(job)?;
        debug_assert_eq!(
            landed,
            Side::Input,
            "only the adaptive sweep can end in the spare arrays"
        );
        let arguments: [&dyn Argument; _] = [&unsorted, &sorted, &len, &order, &runs, &counts];
        for kernel in kernels {
            // SAFETY: the arguments are each kernel's, both await the one before, and each warp has a count.
            unsafe { kernel.launch_chained(stream, blocks, &arguments) }?;
        }
        Ok(landed)
    }
}
