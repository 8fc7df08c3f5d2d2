//! `bitonic`: the host's side of `kernels/network/bitonic.cu`.

use crate::tuning::{self, Tile};
use gpusort_core::trace::Trace;
use gpusort_core::{Family, GpuSort, Growth, Info, Job, Result, Side, Task};
use gpusort_device::{Program, Properties, Stream};

/// `bitonic`: the network with its steps fused in registers, shuffles and shared memory.
#[derive(Debug, Clone, Copy, Default)]
pub struct Bitonic;

impl GpuSort for Bitonic {
    fn info(&self) -> Info {
        let summary = "the bitonic network, fused in registers, shuffles and shared memory";
        Info::new("bitonic", Family::Bitonic, Growth::LogSquared, summary)
    }

    fn run(&self, job: &mut Job) -> Result<Side> {
        run(tuning::tile(job.stream().device().properties(), &job.task()), job)
    }

    fn trace(&self, stream: &Stream, keys: &[u8]) -> Result<Trace> {
        let note = "bitonic runs this network, with several rounds in each kernel.";
        Ok(crate::BitonicNaive.trace(stream, keys)?.with_note(note))
    }

    fn programs(&self, device: &Properties, task: &Task) -> Vec<Program> {
        vec![program(tuning::tile(device, task), task)]
    }

    fn boundaries(&self, device: &Properties, task: &Task) -> Vec<usize> {
        tuning::boundaries(device, task)
    }
}

fn program(tile: Tile, task: &Task) -> Program {
    task.specialise(Program::built_in("network/bitonic.cu"))
        .define("TILE_BITS", tile.bits)
        .define("ITEM_BITS", tile.item_bits)
        .define("BLOCKS_PER_SM", tile.blocks_per_multiprocessor)
        .define("SPAN_THREADS", tuning::SPAN_THREADS)
}

pub(crate) fn run(tile: Tile, job: &mut Job) -> Result<Side> {
    let (stream, task) = (job.stream(), job.task());
    let module = stream.device().module(&program(tile, &task))?;
    let sort_tiles = module.kernel("bitonic_sort_tiles")?;
    let span_tiles = module.kernel("bitonic_span_tiles")?;
    let finish_tiles = module.kernel("bitonic_finish_tiles")?;
    let (data, len, order) =
        (job.input().addresses(), task.len as u64, task.order().kernel_argument());
    let tiles = task.len.div_ceil(1 << tile.bits);

    // SAFETY: the arguments are the kernels', and each stays below `len` and awaits the one before.
    unsafe {
        sort_tiles.launch(stream, tiles, &[&data, &len, &order])?;
        for stage in tile.bits + 1..=crate::stages(task.len) {
            for bits in (tile.bits + 1..=stage).rev().step_by(tile.item_bits as usize) {
                let (steps, mirror) =
                    ((bits - tile.bits).min(tile.item_bits), u32::from(bits == stage));
                let threads = task.len.next_multiple_of(1 << bits) >> tile.item_bits;
                span_tiles.launch_chained(
                    stream,
                    threads.div_ceil(span_tiles.threads()),
                    &[&data, &len, &order, &bits, &steps, &mirror],
                )?;
            }
            finish_tiles.launch_chained(stream, tiles, &[&data, &len, &order])?;
        }
    }
    Ok(Side::Input)
}
