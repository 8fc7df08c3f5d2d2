//! `radix-onesweep`: the host's side of `kernels/radix/onesweep.cu`.

use crate::sweep::{Sweep, passes, sorted_bits};
use crate::tuning;
use gpusort_core::reporting::Reporting;
use gpusort_core::trace::Trace;
use gpusort_core::{Family, GpuSort, Growth, Info, Job, Layout, Result, Side, Task};
use gpusort_device::{Program, Properties, Stream};
use gpusort_keys::KeyType;

/// `radix-onesweep`: one histogram for all digits, then one kernel for each 8-bit digit.
#[derive(Debug, Clone, Copy, Default)]
pub struct Onesweep;

impl GpuSort for Onesweep {
    fn info(&self) -> Info {
        let summary = "one histogram, then a kernel a digit with decoupled look-back";
        Info::new("radix-onesweep", Family::Radix, Growth::Linear, summary).with_stable(true)
    }

    fn takes_key_type(&self, _: KeyType) -> bool {
        true
    }

    fn run(&self, job: &mut Job) -> Result<Side> {
        run(&Sweep::new(job.stream().device().properties(), job.task()), job)
    }

    fn takes_bit_ranges(&self) -> bool {
        true
    }

    fn programs(&self, device: &Properties, task: &Task) -> Vec<Program> {
        vec![program(&Sweep::new(device, task.with_argsort(false)))]
    }

    fn boundaries(&self, device: &Properties, task: &Task) -> Vec<usize> {
        tuning::sweep_boundaries(device, task)
    }

    fn reporting(&self) -> &dyn Reporting {
        self
    }
}

impl Reporting for Onesweep {
    fn passes(&self, task: &Task) -> Option<u32> {
        Some(passes(task))
    }

    fn trace(&self, stream: &Stream, keys: &[u8]) -> Result<Option<Trace>> {
        let note = "radix-onesweep makes such passes with 8-bit digits, each in one kernel.";
        Ok(crate::Textbook::new(2)?.trace(stream, keys)?.map(|trace| trace.with_note(note)))
    }
}

pub(crate) fn program(sweep: &Sweep) -> Program {
    sweep.program("radix/onesweep.cu", sweep.tuning.histogram_kib)
}

pub(crate) fn run(sweep: &Sweep, job: &mut Job) -> Result<Side> {
    let (stream, task) = (job.stream(), sweep.task);
    let module = stream.device().module(&program(sweep))?;
    let (histogram, pass_kernel) =
        (module.kernel("onesweep_histogram")?, module.kernel("onesweep_pass")?);

    let mut layout = Layout::default();
    let parts = sweep.lay_out(&mut layout);
    let memory = job.with_spare(layout.bytes())?;
    let base = memory.workspace.slice().address();
    let state = base + parts.state.start as u64;
    let [mut look_back, mut next] = parts.look_backs.map(|part| base + part.start as u64);
    let (mut from, mut to) = (memory.input.addresses(), memory.spare.addresses());
    let (len, order, bits) = (task.len as u64, task.order().kernel_argument(), sorted_bits(&task));

    stream.fill(memory.workspace.range(parts.state)?, 0)?;
    let blocks = tuning::counting_blocks(stream.device().properties(), task.len);
    // SAFETY: the arguments are the kernel's, and the workspace was laid out for this tile.
    unsafe {
        histogram.launch(stream, blocks, &[&from[0], &len, &order, &bits, &state, &look_back])
    }?;
    for pass in 0..passes(&task) {
        // SAFETY: as above; the kernel awaits the one before it.
        unsafe {
            pass_kernel.launch_chained(
                stream,
                sweep.tiles(),
                &[&from, &to, &len, &order, &bits, &pass, &state, &look_back, &next],
            )
        }?;
        (from, to, look_back, next) = (to, from, next, look_back);
    }
    Ok(Side::after(passes(&task)))
}
