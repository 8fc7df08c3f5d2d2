//! `segmented`: the host's side of `kernels/segmented/`.

use crate::tuning::{self, Pieces, SMALLEST_CLASS};
use gpusort_core::{Family, GpuSort, Growth, Info, Job, Layout, Result, Segments, Side, Task};
use gpusort_device::{Argument, Program, Properties};
use gpusort_keys::{KeyType, ValueType};
use gpusort_radix::long_segments::{Elsewhere, LongSegments};

const WORD: usize = size_of::<u64>();

/// `segmented`: sorts each of an array's [`Segments`] on its own. Short ones share a block's bitonic
/// network, and long ones take `radix`'s sample sort. Stable. Without segments it sorts the whole array.
#[derive(Debug, Clone, Copy, Default)]
pub struct Segmented;

fn programs(pieces: Pieces, task: &Task) -> [Program; 3] {
    let file = |path| {
        Program::built_in(path)
            .define("TILE_BITS", pieces.bits)
            .define("SMALLEST_CLASS", SMALLEST_CLASS)
    };
    let mut with_places = *task;
    if tuning::breaks_ties(task) {
        with_places.value = ValueType::U32;
    }
    [
        file("segmented/classify.cu").define("MAKES_POSITIONS", task.is_argsort),
        (with_places.specialise(file("segmented/pieces.cu")))
            .define("CARGO_BYTES", task.value.bytes() as u8)
            .define("MAKES_POSITIONS", task.is_argsort)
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
    fn new(len: usize, count: usize, longest: usize, bits: u32) -> Self {
        let piece = 1 << bits;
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

/// How the segments of one task are shared out.
struct Division {
    long: Option<LongSegments>,
    /// The longest segment that the networks and merges can get.
    longest: usize,
    pieces: Pieces,
}

impl Division {
    fn new(device: &Properties, task: &Task, segments: &Segments) -> Self {
        let long =
            LongSegments::new(device, *task, segments, tuning::longest_by_network(device, task));
        let longest =
            segments.longest().min(long.as_ref().map_or(usize::MAX, LongSegments::longest_left));
        Self { long, longest, pieces: tuning::pieces(device, task, longest) }
    }

    fn programs(&self, task: &Task) -> Vec<Program> {
        let long = self.long.iter().flat_map(LongSegments::programs);
        programs(self.pieces, task).into_iter().chain(long).collect()
    }
}

impl GpuSort for Segmented {
    fn info(&self) -> Info {
        let summary = "many runs at once: bitonic networks, and a sample sort for the long ones";
        Info::new("segmented", Family::Comparison, Growth::Linearithmic, summary).with_stable(true)
    }

    fn takes_key_type(&self, _: KeyType) -> bool {
        true
    }

    fn run(&self, job: &mut Job) -> Result<Side> {
        let (stream, task) = (job.stream(), job.task());
        let whole = Segments::rows(task.len, task.len)?;
        let segments = job.segments().unwrap_or(&whole);
        let (device, gpu) = (stream.device(), stream.device().properties());
        let division = Division::new(gpu, &task, segments);
        let modules =
            division.programs(&task).into_iter().map(|program| Ok(device.module(&program)?));
        let modules = modules.collect::<Result<Vec<_>>>()?;
        let classify = modules[0].kernel("segmented_classify")?;
        let sort = modules[1].kernel("segmented_sort_pieces")?;
        let merge = modules[2].kernel("segmented_merge_pieces")?;

        let Division { long, longest, pieces } = division;
        let bounds = Bounds::new(task.len, segments.count(), longest, pieces.bits);
        let mut layout = Layout::default();
        let words_each = [1, 3].into_iter().chain(std::iter::repeat(1));
        let parts =
            bounds.lists.iter().zip(words_each).map(|(len, words)| layout.add(len * words * WORD));
        let parts: Vec<_> = parts.collect();
        let long = long.map(|long| (long.lay_out(&mut layout), long));
        let bytes = (long.iter().map(|(_, long)| long.array_workspace_bytes(gpu)))
            .fold(layout.bytes(), usize::max);
        let needs_spare =
            bounds.merge_passes > 0 || long.as_ref().is_some_and(|(_, long)| long.needs_spare());
        let numbering = job.numbering();
        let (input, spare, mut workspace) = if needs_spare {
            let memory = job.with_spare(bytes)?;
            (memory.input.addresses(), memory.spare.addresses(), memory.workspace)
        } else {
            let (input, workspace) = job.with_workspace(bytes)?;
            (input.addresses(), [0; 2], workspace)
        };
        let lists = Lists(
            parts.iter().map(|part| workspace.slice().address() + part.start as u64).collect(),
        );
        stream.fill(workspace.reborrow().range(parts[0].clone())?, 0)?;

        let (cuts, order) = (segments.kernel_argument(), task.order().kernel_argument());
        // SAFETY: the arguments are the kernels', and the later ones await the one before. The offsets were
        // checked when the segments were made, so the lists have room for all that is put in them.
        unsafe {
            let elsewhere = match &long {
                Some((own, long)) => {
                    long.launch(stream, segments, [input, spare], numbering, own, workspace)?
                }
                None => Elsewhere::NONE,
            };
            let blocks = segments.count().div_ceil(classify.threads());
            classify.launch(stream, blocks, &[&cuts, &elsewhere, &lists])?;
            let arguments: [&dyn Argument; _] = [&input, &spare, &numbering, &order, &cuts, &lists];
            sort.launch_chained(stream, bounds.tiles, &arguments)?;
            // Beside the sample sort the merges are nearly always idle, and few blocks start sooner.
            let most_blocks = if long.is_some() {
                gpu.multiprocessors * pieces.per_multiprocessor
            } else {
                u32::MAX
            };
            let blocks = bounds.lists[1].min(most_blocks as usize);
            for pass in 0..bounds.merge_passes {
                merge.launch_chained(stream, blocks, &[&input, &spare, &order, &lists, &pass])?;
            }
        }
        long.map_or(Ok(()), |(_, long)| long.sort_arrays(job))?;
        Ok(Side::Input)
    }

    fn takes_numpy_ties(&self) -> bool {
        true
    }

    fn makes_positions(&self) -> bool {
        true
    }

    fn takes_segments(&self) -> bool {
        true
    }

    fn programs(&self, device: &Properties, task: &Task) -> Vec<Program> {
        let rows = [1, task.len].into_iter().filter_map(|row| Segments::rows(task.len, row).ok());
        rows.flat_map(|rows| Division::new(device, task, &rows).programs(task)).collect()
    }

    fn boundaries(&self, device: &Properties, task: &Task) -> Vec<usize> {
        let piece = |longest| 1 << tuning::pieces(device, task, longest).bits;
        vec![
            piece(1),
            piece(usize::MAX),
            4 * piece(usize::MAX),
            tuning::longest_by_network(device, task),
        ]
    }
}
