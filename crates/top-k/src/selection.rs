//! The host's side of `kernels/top_k/`.

use crate::sieve::Sieve;
use crate::tuning::{self, Block, Ending, MOST_LEVELS, Shape};
use gpusort_core::plan::{Address, Arguments, Arrays, Grid, Numbering, Outline, Parameter, Plan};
use gpusort_core::{Layout, Result, Segments, Side, Task};
use gpusort_device::{Program, Properties};
use gpusort_keys::ValueType;

/// The size of an aligned load. Keys may start anywhere within one.
const VECTOR_BYTES: usize = 16;
/// A list of nodes also has the two at a segment's ends.
const EDGES: usize = 2;

/// The twin of `Tree` in `tree.cuh`.
struct Tree {
    nodes: [Address; MOST_LEVELS],
    lens: [u32; MOST_LEVELS],
    key_bits: [u32; MOST_LEVELS],
    top: u64,
}

impl Parameter for Tree {
    fn write(&self, arguments: &mut Arguments) {
        self.nodes.iter().for_each(|nodes| nodes.write(arguments));
        self.lens.iter().chain(&self.key_bits).for_each(|number| number.write(arguments));
        self.top.write(arguments);
    }
}

gpusort_core::parameter! {
    /// The twin of `Shares` in `shares.cuh`.
    struct Shares {
        limits: Address,
        counts: Address,
        keys: Address,
        indices: Address,
        count: u32,
        room: u32,
    }
}

/// How a top-k is found without sorting all the keys.
#[derive(Debug, Clone, Copy)]
pub struct Selection {
    pub block: Block,
    pub shape: Shape,
    pub sieve: Option<Sieve>,
}

impl Selection {
    /// None if a whole sort is the better way, or the only one.
    pub fn new(device: &Properties, outline: &Outline) -> Option<Self> {
        let k = outline.top.filter(|&k| k > 0)?;
        // The kernels' indices have 32 bits, and may run a tile past the end.
        let count = outline.segments.map_or(1, Segments::count);
        if outline.len.max(count) > i32::MAX as usize {
            return None;
        }
        let this = tuning::choose(device, &outline.task(), count, outline.longest(), k)?;
        // A later sort would mix a short segment's padding with its keys.
        let is_ragged = outline.segments.is_some_and(|segments| {
            !segments.are_rows() || (1..k).contains(&(outline.len % segments.longest()))
        });
        (this.block.ending != Ending::Elsewhere || !is_ragged).then_some(this)
    }

    pub fn plan(&self, device: &Properties, outline: &Outline) -> Result<Plan> {
        let (task, k) = (outline.task(), outline.top.unwrap_or(0));
        let whole = Segments::rows(task.len, task.len)?;
        let segments = outline.segments.unwrap_or(&whole);
        let (key_bytes, piece, order) = (task.key.bytes(), tuning::piece(&task), task.tied_order());
        let of_keys = |path| {
            Task::new(0, task.key, ValueType::None, task.options)
                .specialise_tied(Program::built_in(path))
        };

        // A level is as long as it would be for the worst alignment of the keys.
        let mut layout = Layout::default();
        let span = |height: usize| {
            (task.len + VECTOR_BYTES / key_bytes).div_ceil(1 << self.shape.key_bits(height))
        };
        let mut tree = Tree {
            nodes: [Address::SOURCE; MOST_LEVELS],
            lens: [task.len as u32; MOST_LEVELS],
            key_bits: std::array::from_fn(|height| self.shape.key_bits(height)),
            top: self.shape.height as u64,
        };
        for height in 1..=self.shape.height {
            tree.nodes[height] = layout.place(span(height) * key_bytes);
            tree.lens[height] = span(height) as u32;
        }
        let is_listed = self.block.ending == Ending::Elsewhere;
        let list_words = if is_listed { segments.count() * 2 * (k + EDGES) } else { 0 };
        let lists = layout.place(list_words * size_of::<u32>());

        let (count, longest) = (segments.count(), outline.longest());
        let (tiles, shares, room) = self.sieve.map_or((0, 0, 0), |sieve| {
            (sieve.tiles, sieve.shares(&task, longest), sieve.room(&task, count, longest))
        });
        let shares = Shares {
            limits: layout.place(count * shares.min(1) * Sieve::LIMITS * key_bytes.max(4)),
            counts: layout.place(count * shares * size_of::<u32>()),
            keys: layout.place(count * shares * room * key_bytes),
            indices: layout.place(count * shares * room * size_of::<u32>()),
            count: shares as u32,
            room: room as u32,
        };

        let mut plan = Plan::new(layout.bytes(), Side::Input);
        let (minima, lanes) =
            (of_keys("top_k/minima.cu"), (1 << self.shape.fan_bits) / piece as u32);
        if let Some(sieve) = self.sieve {
            let (span, rank) =
                ((longest / sieve.each).max(1) as u32, sieve.rank(longest, k) as u32);
            plan.launch(
                &of_keys("top_k/guess.cu"),
                "guess",
                count,
                &[&tree, segments, &order, &span, &rank, &shares],
            );
            plan.launch_chained(
                &of_keys("top_k/sift.cu"),
                "sift",
                count * shares.count as usize,
                &[&tree, segments, &order, &(tiles as u32), &shares],
            );
        }
        let is_first = |height| height == 0 && self.sieve.is_none();
        let launch = |height| if is_first(height) { Plan::launch } else { Plan::launch_chained };
        for height in usize::from(self.sieve.is_some())..self.shape.height {
            let (children, parents) = (tree.nodes[height], tree.nodes[height + 1]);
            let (has_keys, parent_count) = (u32::from(height == 0), tree.lens[height + 1]);
            launch(height)(
                &mut plan,
                &minima,
                "find_minima",
                Grid::Threads(span(height + 1) * lanes as usize),
                &[
                    &children,
                    &tree.lens[height],
                    &has_keys,
                    &order,
                    &parents,
                    &parent_count,
                    &lanes,
                ],
            );
        }
        let parts = self.sieve.map_or(1, |sieve| sieve.parts);
        let descend = (self.block.shape(of_keys("top_k/descend.cu")))
            .define("GIVES_POSITIONS", task.is_argsort)
            .define("OUT_VALUE_BYTES", task.value.bytes() as u8);
        launch(self.shape.height)(
            &mut plan,
            &descend,
            "descend",
            Grid::Blocks(count * parts),
            &[
                &tree,
                segments,
                &Numbering::OF_SOURCE,
                &Address::SOURCE_VALUES,
                &order,
                &(k as u32),
                &shares,
                &(parts as u32),
                &lists,
                &Arrays::INPUT,
            ],
        );
        if !is_listed {
            return Ok(plan);
        }

        // Any positions are values by now.
        let rows = Segments::rows(outline.result_len(), k)?;
        let kept = Outline {
            value: outline.value,
            segments: (rows.count() > 1).then_some(&rows),
            ..Outline::new(outline.result_len(), outline.order)
        };
        Ok(plan.then(crate::whole_sort(device, &kept)?.in_place()))
    }
}
