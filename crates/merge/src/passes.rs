//! The host's side of `kernels/merge/merge.cu`, for any type of key.

use crate::tuning::Merging;
use bytemuck::NoUninit;
use gpusort_core::{Layout, Result, Side};
use gpusort_device::{Module, Stream};
use std::ops::Range;

/// A block of `merge_find_splits` ranks one sample for each lane of a warp.
const SAMPLES_PER_BLOCK: usize = 32;

/// The twin of `Pass` in `merge.cu`.
#[derive(Debug, Clone, Copy, NoUninit)]
#[repr(C)]
struct Pass {
    len: u64,
    run_len: u64,
    ways: u32,
    tiles_per_group: u32,
}

/// The twin of `Output` in `merge.cu`.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct Output {
    columns: [u64; 2],
    samples: u64,
    order: [u64; 2],
}

/// The launches of one sort.
pub struct Passes {
    len: usize,
    tuning: Merging,
    /// Each pass, with its number of tiles.
    passes: Vec<(Pass, usize)>,
    /// Where the samples and the splits lie in the workspace, in bytes.
    samples: Range<usize>,
    splits: Range<usize>,
}

impl Passes {
    /// Plans the passes for `len` keys, and adds room for the samples and the splits to
    /// `workspace`.
    pub fn new(len: usize, key_bytes: usize, tuning: Merging, workspace: &mut Layout) -> Self {
        let tile_span = (tuning.samples_per_tile() * tuning.spacing) as usize;
        let mut run_len = tuning.block.len();
        let mut levels = len.div_ceil(run_len).next_power_of_two().ilog2();
        let count = levels.div_ceil(tuning.levels);
        // A level of two-way merges doubles the runs. Share the levels evenly among the fewest
        // passes.
        let pass = |passes_left: u32| {
            let ways = 1 << levels.div_ceil(passes_left);
            let group_len = run_len * ways;
            let per_group = group_len.div_ceil(tile_span);
            let tiles = len / group_len * per_group + (len % group_len).div_ceil(tile_span);
            let pass = Pass {
                len: len as u64,
                run_len: run_len as u64,
                ways: ways as u32,
                tiles_per_group: per_group as u32,
            };
            (run_len, levels) = (group_len, levels - ways.ilog2());
            (pass, tiles)
        };
        let passes: Vec<_> = (1..=count).rev().map(pass).collect();
        let most_tiles = passes.iter().map(|pass| pass.1).max().unwrap_or(0);
        let samples = workspace.add(len.div_ceil(tuning.spacing as usize) * key_bytes);
        let splits = workspace.add((most_tiles * size_of::<u64>()) << tuning.levels);
        Self { len, tuning, passes, samples, splits }
    }

    /// Queues the sort. `end` says whether the result should be in the input or in the spare
    /// arrays.
    ///
    /// # Safety
    /// `module` was built for this tuning and for the types of the arrays at `input` and `spare`, which
    /// have this length. `workspace` is the address of the one that it was laid out in.
    pub unsafe fn launch(
        &self,
        stream: &Stream,
        module: &Module,
        [input, spare]: [[u64; 2]; 2],
        end: Side,
        workspace: u64,
        order: [u64; 2],
    ) -> Result<()> {
        let sort_tiles = module.kernel("merge_sort_tiles")?;
        let (find_splits, merge_runs) =
            (module.kernel("merge_find_splits")?, module.kernel("merge_runs")?);
        let [samples, splits] =
            [&self.samples, &self.splits].map(|part| workspace + part.start as u64);
        let output = |passes_left: usize| Output {
            columns: if Side::after(passes_left as u32) == end { input } else { spare },
            samples: if passes_left == 0 { 0 } else { samples },
            order,
        };
        let (tiles, count) = (self.len.div_ceil(self.tuning.block.len()), self.passes.len());
        let sample_blocks = self.len.div_ceil(self.tuning.spacing as usize * SAMPLES_PER_BLOCK);

        // SAFETY: the arguments are the kernels', and the chained one awaits the one before.
        unsafe {
            sort_tiles.launch(stream, tiles, &[&input, &(self.len as u64), &output(count)])?;
            for ((pass, tiles), left) in self.passes.iter().zip((0..count).rev()) {
                let from = output(left + 1).columns;
                find_splits.launch_chained(
                    stream,
                    sample_blocks,
                    &[&from[0], &samples, pass, &splits],
                )?;
                // This launch is not chained. If it started early, its blocks would pile up on the
                // first multiprocessors to come free, instead of spreading over all of them.
                merge_runs.launch(stream, *tiles, &[&from, pass, &splits, &output(left)])?;
            }
        }
        Ok(())
    }
}
