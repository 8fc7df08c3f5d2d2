//! `odd-even`: the host's side of `kernels/network/odd_even.cu`.

use gpusort_core::trace::Trace;
use gpusort_core::{Family, GpuSort, Growth, Info, Job, Result, Side, Task};
use gpusort_device::{Program, Properties, Stream};

/// A block holds `2^.0` keys and a thread `2^.1`, for items of 1, 2, 3 and 4 registers. Doubling the
/// tile halves the phases, so it is the largest of which two fit a multiprocessor.
const LARGE_TILES: [(u32, u32); 4] = [(14, 5), (13, 4), (12, 3), (12, 3)];
const LARGE_TILES_SHARED_BYTES: usize = 160 << 10;
const SMALL_TILES: [(u32, u32); 4] = [(12, 4), (11, 3), (11, 3), (10, 3)];

/// `odd-even`: sorts tiles, then merges and splits neighbouring runs in odd and even phases. Not
/// stable.
#[derive(Debug, Clone, Copy, Default)]
pub struct OddEven;

fn tile_bits(device: &Properties, task: &Task) -> (u32, u32) {
    let tiles =
        if device.shared_bytes >= LARGE_TILES_SHARED_BYTES { LARGE_TILES } else { SMALL_TILES };
    tiles[task.item_registers() - 1]
}

fn tile_len(device: &Properties, task: &Task) -> usize {
    1 << tile_bits(device, task).0
}

fn program(device: &Properties, task: &Task) -> Program {
    let (bits, item_bits) = tile_bits(device, task);
    task.specialise(Program::built_in("network/odd_even.cu"))
        .define("TILE_BITS", bits)
        .define("ITEM_BITS", item_bits)
        .define("BLOCKS_PER_SM", 2)
}

impl GpuSort for OddEven {
    fn info(&self) -> Info {
        let summary = "sorted tiles, with neighbours merged and split in odd and even phases";
        Info::new("odd-even", Family::OddEven, Growth::Quadratic, summary)
    }

    fn run(&self, job: &mut Job) -> Result<Side> {
        let (stream, task) = (job.stream(), job.task());
        let device = stream.device();
        let module = device.module(&program(device.properties(), &task))?;
        let (sort_tiles, merge_split) =
            (module.kernel("odd_even_sort_tiles")?, module.kernel("odd_even_merge_split")?);
        let (data, len, order) =
            (job.input().addresses(), task.len as u64, task.order().kernel_argument());
        let runs = task.len.div_ceil(tile_len(device.properties(), &task) / 2);

        // SAFETY: the arguments are the kernels', and each stays below `len` and awaits the one before.
        unsafe {
            sort_tiles.launch(stream, runs.div_ceil(2), &[&data, &len, &order])?;
            for phase in 1..runs {
                let odd = phase % 2;
                merge_split.launch_chained(
                    stream,
                    (runs - odd) / 2,
                    &[&data, &len, &order, &(odd as u32)],
                )?;
            }
        }
        Ok(Side::Input)
    }

    fn trace(&self, stream: &Stream, keys: &[u8]) -> Result<Trace> {
        let note = "odd-even runs this network, with a sorted run of keys on each wire.";
        Ok(crate::OddEvenNaive.trace(stream, keys)?.with_note(note))
    }

    fn programs(&self, device: &Properties, task: &Task) -> Vec<Program> {
        vec![program(device, task)]
    }

    fn boundaries(&self, device: &Properties, task: &Task) -> Vec<usize> {
        [1, 2, 3, 5].map(|runs| runs * tile_len(device, task) / 2).into()
    }
}
