//! The host's side of `kernels/radix/counting.cu`.

use crate::sweep::position_bytes;
use crate::tuning;
use gpusort_core::{Job, Layout, Result, Side, Task};
use gpusort_device::{Program, Properties};
use std::ops::Range;

#[derive(Debug, Clone)]
pub struct Counting {
    pub task: Task,
    pub counters: usize,
    pub position_bytes: usize,
}

impl Counting {
    /// None if the input is too short to pay for a counter for every code.
    pub fn new(device: &Properties, task: Task) -> Option<Self> {
        let tuning::Counting { counters, above } = tuning::counting(device, &task);
        let position_bytes = position_bytes(task.len);
        (task.len > above).then_some(Self { task, counters, position_bytes })
    }

    pub fn program(&self) -> Program {
        self.task
            .specialise(Program::built_in("radix/counting.cu"))
            .define("COUNTERS", self.counters as u32)
            .define("POSITION_BYTES", self.position_bytes as u8)
    }

    /// The number of blocks that share out the codes, and so read the same keys.
    fn shares(&self) -> usize {
        (1_usize << self.task.key.bits()).div_ceil(self.counters)
    }

    /// The parts into which about `blocks` blocks divide the keys. A block counts in 32 bits.
    pub fn parts(&self, blocks: usize) -> usize {
        (blocks / self.shares()).max(self.task.len.div_ceil(1 << 31))
    }

    /// The counts, the number of blocks that are done, and the starts of the runs.
    pub fn lay_out(&self, layout: &mut Layout) -> [Range<usize>; 3] {
        let codes = 1 << self.task.key.bits();
        [codes, 1, codes + 1].map(|len| layout.add(len * self.position_bytes))
    }

    pub fn run(&self, job: &mut Job) -> Result<Side> {
        let (stream, source, task) = (job.stream(), job.numbering().source(), self.task);
        let module = stream.device().module(&self.program())?;
        let (count, fill) = (module.kernel("counting_count")?, module.kernel("counting_fill")?);

        let mut layout = Layout::default();
        let parts = self.lay_out(&mut layout);
        let (input, workspace) = job.with_workspace(layout.bytes())?;
        let base = workspace.slice().address();
        let [counts, blocks_done, starts] = parts.each_ref().map(|part| base + part.start as u64);
        let ([keys, _], len) = (input.addresses(), task.len as u64);
        let order = task.order().kernel_argument();

        let blocks = tuning::counting_blocks(stream.device().properties(), task.len);
        stream.fill(workspace.range(0..parts[1].end)?, 0)?;
        // SAFETY: the arguments are each kernel's, and the workspace has a place for every code.
        unsafe {
            count.launch(
                stream,
                self.parts(blocks) * self.shares(),
                &[&source, &len, &order, &counts, &blocks_done, &starts],
            )?;
            fill.launch_chained(stream, 2 * blocks, &[&keys, &len, &order, &starts])?;
        }
        Ok(Side::Input)
    }
}
