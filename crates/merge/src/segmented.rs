//! `segmented`: the host's side of `kernels/segmented/`.

use crate::tuning::{self, Pieces, SMALLEST_CLASS};
use gpusort_core::{Family, GpuSort, Growth, Info, Job, Layout, Result, Segments, Side, Task};
use gpusort_device::{Argument, Program, Properties};
use gpusort_keys::ValueType;

const WORD: usize = size_of::<u64>();

/// `segmented`: sorts each of an array's [`Segments`] on its own. Short ones share a block's bitonic
/// network, and long ones are then merged. Stable. Without segments it sorts the whole array.
#[derive(Debug, Clone, Copy, Default)]
pub struct Segmented;

fn programs(pieces: Pieces, task: &Task) -> [Program; 3] {
    let file = |path| {
        Program::built_in(path)
            .define("TILE_BITS", pieces.bits)
            .define("SMALLEST_CLASS", SMALLEST_CLASS)
    };
    let mut with_places = *task;
    if task.value != ValueType::None {
        with_places.value = ValueType::U32;
    }
    [
        file("segmented/classify.cu"),
        (with_places.specialise(file("segmented/pieces.cu")))
            .define("CARGO_BYTES", task.value.bytes() as u8)
            .define("ITEM_BITS", pieces.item_bits)
            .define("BLOCKS_PER_SM", pieces.per_multiprocessor),
        tuning::piece_merging(pieces).shape(task.specialise(file("segmented/merge_pieces.cu"))),
    ]
}

/// The most work that any segments of this count, longest and total length can make.
struct Bounds {
    /// The entries of each list: the counts, the chunks, and then the pieces of each class.
    lists: Vec<usize>,
    tiles: usize,
    merge_passes: u32,
}

impl Bounds {
    fn new(len: usize, segments: &Segments, bits: u32) -> Self {
        let (count, longest, piece) = (segments.count(), segments.longest(), 1 << bits);
        let (long_segments, whole_pieces) =
            if longest > piece { (count.min(len / piece), len / piece) } else { (0, 0) };
        let pieces_of = |class: u32| {
            let shortest = if class == SMALLEST_CLASS { 1 } else { (1 << class) / 2 + 1 };
            let at_most = count + if class == bits { whole_pieces } else { 0 };
            if class < SMALLEST_CLASS || shortest > longest {
                0
            } else {
                at_most.min(len / shortest)
            }
        };
        // Padding less than doubles a piece, but for those of the smallest class.
        let widest = longest.next_power_of_two().clamp(1 << SMALLEST_CLASS, piece);
        let places =
            ((count + whole_pieces) * widest).min(2 * len + (count.min(len) << SMALLEST_CLASS));
        let heads = [bits as usize + 2, whole_pieces + long_segments];
        Self {
            lists: heads.into_iter().chain((0..=bits).map(pieces_of)).collect(),
            // Each class may leave a tile part empty.
            tiles: places / piece + (widest.ilog2() - SMALLEST_CLASS + 1) as usize,
            merge_passes: longest.div_ceil(piece).next_power_of_two().ilog2(),
        }
    }
}

/// The bytes of `Lists` in `plan.cuh`: an address for each list.
struct Lists(Vec<u64>);

impl Argument for Lists {
    fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }
}

impl GpuSort for Segmented {
    fn info(&self) -> Info {
        let summary = "many runs at once: bitonic networks, then merges for the long ones";
        Info::new("segmented", Family::Comparison, Growth::Linearithmic, summary).with_stable(true)
    }

    fn run(&self, job: &mut Job) -> Result<Side> {
        let (stream, task) = (job.stream(), job.task());
        let whole = Segments::rows(task.len, task.len)?;
        let segments = job.segments().unwrap_or(&whole);
        let tuning = tuning::pieces(stream.device().properties(), &task, segments.longest());
        let [classify, sort, merge] =
            programs(tuning, &task).map(|program| stream.device().module(&program));
        let (classify, sort, merge) = (classify?, sort?, merge?);
        let classify = classify.kernel("segmented_classify")?;
        let (sort, merge) =
            (sort.kernel("segmented_sort_pieces")?, merge.kernel("segmented_merge_pieces")?);

        let (bounds, mut layout) =
            (Bounds::new(task.len, segments, tuning.bits), Layout::default());
        let words_each = [1, 3].into_iter().chain(std::iter::repeat(1));
        let parts =
            bounds.lists.iter().zip(words_each).map(|(len, words)| layout.add(len * words * WORD));
        let parts: Vec<_> = parts.collect();
        // Only merging needs the spare arrays.
        let (input, spare, workspace) = if bounds.merge_passes > 0 {
            let memory = job.with_spare(layout.bytes())?;
            (memory.input.addresses(), memory.spare.addresses(), memory.workspace)
        } else {
            let (input, workspace) = job.with_workspace(layout.bytes())?;
            (input.addresses(), [0; 2], workspace)
        };
        let lists = Lists(
            parts.iter().map(|part| workspace.slice().address() + part.start as u64).collect(),
        );
        stream.fill(workspace.range(parts[0].clone())?, 0)?;

        let offsets = segments.offsets().map_or(0, |offsets| offsets.address());
        let cuts = [offsets, segments.count() as u64, segments.longest() as u64, task.len as u64];
        let order = task.order().kernel_argument();
        // SAFETY: the arguments are the kernels', and the later ones await the one before. The offsets were
        // checked when the segments were made, so the lists have room for all that is put in them.
        unsafe {
            classify.launch(
                stream,
                segments.count().div_ceil(classify.threads()),
                &[&cuts, &lists],
            )?;
            sort.launch_chained(stream, bounds.tiles, &[&input, &spare, &order, &lists])?;
            for pass in 0..bounds.merge_passes {
                merge.launch_chained(
                    stream,
                    bounds.lists[1],
                    &[&input, &spare, &order, &lists, &pass],
                )?;
            }
        }
        Ok(Side::Input)
    }

    fn takes_segments(&self) -> bool {
        true
    }

    fn programs(&self, device: &Properties, task: &Task) -> Vec<Program> {
        [1, task.len].map(|longest| programs(tuning::pieces(device, task, longest), task)).concat()
    }

    fn boundaries(&self, device: &Properties, task: &Task) -> Vec<usize> {
        let piece = |longest| 1 << tuning::pieces(device, task, longest).bits;
        vec![piece(1), piece(usize::MAX), 4 * piece(usize::MAX)]
    }
}
