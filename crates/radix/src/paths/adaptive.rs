//! The host's side of `kernels/radix/adaptive_sweep.cu`.

use crate::sweep::{Sweep, WorkspaceRanges, passes, sorted_bits};
use gpusort_core::{Job, Layout, Memory, Numbering, Result, Side};
use gpusort_device::{Argument, Kernel, Program, Stream};

pub const KERNEL: &str = "adaptive_sweep";

pub fn program(sweep: &Sweep) -> Program {
    sweep.program("radix/adaptive_sweep.cu", sweep.tuning.shared_histogram_kib)
}

pub fn run(sweep: &Sweep, job: &mut Job) -> Result<Side> {
    let (stream, numbering) = (job.stream(), job.numbering());
    let module = stream.device().module(&program(sweep))?;
    let mut layout = Layout::default();
    let parts = sweep.lay_out(&mut layout);
    let mut memory = job.with_spare(layout.bytes())?;
    stream.fill(memory.workspace.reborrow().range(parts.state.clone())?, 0)?;
    // SAFETY: the parts were laid out in this workspace, and the state zeroed.
    unsafe { launch(sweep, module.kernel(KERNEL)?, stream, &memory, numbering, &parts, None) }?;
    Ok(Side::after(passes(&sweep.task)))
}

/// Queues the sort. Given the address of a flag, it runs only if that is set.
///
/// # Safety
/// `kernel` is of this sweep's [`program`], `parts` are its parts of the workspace, and earlier work
/// on the stream zeroes its state.
pub unsafe fn launch(
    sweep: &Sweep,
    kernel: &Kernel,
    stream: &Stream,
    memory: &Memory,
    numbering: Numbering,
    parts: &WorkspaceRanges,
    only_if: Option<u64>,
) -> Result<()> {
    let (task, base) = (sweep.task, memory.workspace.slice().address());
    let [state, even, odd] = [&parts.state, &parts.look_backs[0], &parts.look_backs[1]]
        .map(|part| base + part.start as u64);
    let arguments: [&dyn Argument; _] = [
        &memory.input.addresses(),
        &memory.spare.addresses(),
        &numbering,
        &(task.len as u64),
        &task.order().kernel_argument(),
        &sorted_bits(&task),
        &state,
        &even,
        &odd,
        &only_if.unwrap_or(0),
    ];
    let blocks = sweep.tiles().min(sweep.tuning.block.resident(stream.device().properties()));
    // SAFETY: the arguments are the kernel's, which awaits the one before it.
    Ok(unsafe { kernel.launch_chained(stream, blocks, &arguments) }?)
}
