//! `radix-onesweep`: the host's side of `kernels/radix/onesweep.cu`.

use crate::tuning::{self, Sweep};
use gpusort_core::{Family, GpuSort, Growth, Info, Job, Layout, Result, Side, Task};
use gpusort_device::{Program, Properties};

const DIGITS: usize = 256;

/// A 4-byte look-back word has 30 bits for a position, which can equal the length plus a tile's
/// padding.
const LONGEST_NARROW: usize = (1 << 30) - (1 << 16);

/// A histogram block with fewer keys than this spends its time on its own counters.
const HISTOGRAM_KEYS_PER_BLOCK: usize = 4096;

/// `radix-onesweep`: one histogram for all digits, then one kernel for each 8-bit digit.
#[derive(Debug, Clone, Copy, Default)]
pub struct Onesweep;

impl GpuSort for Onesweep {
    fn info(&self) -> Info {
        let summary = "one histogram, then a kernel a digit with decoupled look-back";
        Info::new("radix-onesweep", Family::Radix, Growth::Linear, summary).with_stable(true)
    }

    fn run(&self, job: &mut Job) -> Result<Side> {
        Plan::new(job.stream().device().properties(), job.task()).run(job)
    }

    fn programs(&self, device: &Properties, task: &Task) -> Vec<Program> {
        vec![Plan::new(device, *task).program()]
    }

    fn boundaries(&self, device: &Properties, task: &Task) -> Vec<usize> {
        tuning::sweep_boundaries(device, task)
    }

    fn passes(&self, task: &Task) -> Option<u32> {
        Some(task.key.bytes() as u32)
    }
}

pub(crate) struct Plan {
    pub task: Task,
    pub sweep: Sweep,
    pub position_bytes: usize,
}

impl Plan {
    pub fn new(device: &Properties, task: Task) -> Self {
        Self {
            task,
            sweep: tuning::sweep(device, &task),
            position_bytes: if task.len <= LONGEST_NARROW { 4 } else { 8 },
        }
    }

    pub fn program(&self) -> Program {
        self.task
            .specialise(self.sweep.tile.shape(Program::built_in("radix/onesweep.cu")))
            .define("BLOCKS_PER_SM", self.sweep.blocks_per_multiprocessor)
            .define("COPIES", self.sweep.histogram_copies)
            .define("POSITION_BYTES", self.position_bytes as u8)
    }

    pub fn run(&self, job: &mut Job) -> Result<Side> {
        let (stream, task) = (job.stream(), self.task);
        let module = stream.device().module(&self.program())?;
        let (histogram, pass_kernel) =
            (module.kernel("onesweep_histogram")?, module.kernel("onesweep_pass")?);
        let (passes, tiles) = (task.key.bytes(), task.len.div_ceil(self.sweep.tile.len()));

        let mut layout = Layout::default();
        let totals = layout.add(passes * (DIGITS * self.position_bytes + size_of::<u32>()));
        let look_backs = [(); 2].map(|()| layout.add(tiles * DIGITS * self.position_bytes));
        let memory = job.with_spare(layout.bytes())?;
        let base = memory.workspace.slice().address();
        let (totals_at, mut look_backs) =
            (base + totals.start as u64, look_backs.map(|part| base + part.start as u64));
        let mut sides = [memory.input.addresses(), memory.spare.addresses()];
        let (len, order) = (task.len as u64, task.order().kernel_argument());

        stream.fill(memory.workspace.range(totals)?, 0)?;
        let multiprocessors = stream.device().properties().multiprocessors as usize;
        let blocks = task.len.div_ceil(HISTOGRAM_KEYS_PER_BLOCK).min(multiprocessors);
        // SAFETY: the arguments are the kernel's, and the workspace was laid out for this tile.
        unsafe {
            histogram.launch(
                stream,
                blocks,
                &[&sides[0][0], &len, &order, &totals_at, &look_backs[0]],
            )
        }?;
        for pass in 0..passes as u32 {
            // SAFETY: as above; the kernel awaits the one before it.
            unsafe {
                pass_kernel.launch_chained(
                    stream,
                    tiles,
                    &[
                        &sides[0],
                        &sides[1],
                        &len,
                        &order,
                        &pass,
                        &totals_at,
                        &look_backs[0],
                        &look_backs[1],
                    ],
                )
            }?;
            sides.reverse();
            look_backs.reverse();
        }
        Ok(Side::after(passes as u32))
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;
    use gpusort_core::{Options, Sort};
    use gpusort_device::{Device, Emulation};
    use gpusort_keys::Distribution;

    /// Takes the path of 2^30 keys and more at any length.
    struct Wide;

    impl GpuSort for Wide {
        fn info(&self) -> Info {
            Onesweep.info()
        }

        fn run(&self, job: &mut Job) -> Result<Side> {
            Plan { position_bytes: 8, ..Plan::new(job.stream().device().properties(), job.task()) }
                .run(job)
        }
    }

    #[test]
    fn eight_byte_positions_sort_too() {
        for emulation in [Emulation::T4, Emulation::H100] {
            let stream = Device::emulator(emulation).unwrap().stream().unwrap();
            let mut keys = Distribution::Bits.generate::<i32>(150_001, 1);
            let mut expected = keys.clone();
            expected.sort_unstable();
            Wide.sort_slice(&stream, &mut keys, Options::default()).unwrap();
            assert!(keys == expected);
        }
    }
}
