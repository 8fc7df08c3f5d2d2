//! Every size and threshold of the radix kernels. None of them changes a result.
//!
//! Rows for roomy GPUs were measured on an H100. The others are safe choices for any GPU with the
//! 64 KiB of shared memory of a T4.

use crate::sweep::LONGEST_NARROW;
use gpusort_core::Task;
use gpusort_device::{Program, Properties};

/// The keys of one block: `items` for each of its threads.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Tile {
    pub threads: u32,
    pub items: u32,
}

impl Tile {
    pub const fn len(&self) -> usize {
        (self.threads * self.items) as usize
    }

    pub fn shape(&self, program: Program) -> Program {
        program.define("THREADS", self.threads).define("ITEMS", self.items)
    }
}

/// A tile, and how many blocks should share a multiprocessor, which limits their registers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Block {
    pub tile: Tile,
    pub per_multiprocessor: u32,
}

pub const fn block(threads: u32, items: u32, per_multiprocessor: u32) -> Block {
    Block { tile: Tile { threads, items }, per_multiprocessor }
}

impl Block {
    pub fn shape(&self, program: Program) -> Program {
        self.tile.shape(program).define("BLOCKS_PER_SM", self.per_multiprocessor)
    }

    /// The number of blocks that fill the device.
    pub fn resident(&self, device: &Properties) -> usize {
        (self.per_multiprocessor * device.multiprocessors) as usize
    }
}

/// How `bucket_sort.cuh` is built.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Bucket {
    pub block: Block,
    pub bins_per_thread: u32,
}

pub const fn bucket(threads: u32, items: u32, per_multiprocessor: u32, bins: u32) -> Bucket {
    Bucket { block: block(threads, items, per_multiprocessor), bins_per_thread: bins }
}

impl Bucket {
    pub fn shape(&self, program: Program) -> Program {
        self.block.shape(program).define("BINS_PER_THREAD", self.bins_per_thread)
    }
}

fn is_roomy(device: &Properties) -> bool {
    device.shared_bytes >= 227 << 10
}

/// The widest items still fit the 48 KiB of static shared memory.
pub const TEXTBOOK: Tile = Tile { threads: 256, items: 9 };
pub const SCAN: Tile = Tile { threads: 256, items: 4 };

/// The words that each helping block of `sample.cu` zeroes.
pub const ZEROED_PER_BLOCK: usize = 4096;

/// The blocks of a kernel that only counts. With few keys each, they would spend their time on their
/// own counters.
pub fn counting_blocks(device: &Properties, len: usize) -> usize {
    len.div_ceil(4096).min(device.multiprocessors as usize)
}

/// How the one-sweep kernels are built.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Sweep {
    pub block: Block,
    /// Each block asks the L2 for the tile this far ahead of its own; 0 for none.
    pub prefetch_ahead: u32,
    /// The histogram's counters, in a kernel of its own and in the sweep's.
    pub histogram_kib: usize,
    pub shared_histogram_kib: usize,
}

struct SweepRow {
    /// The row is for inputs with more keys than this for each multiprocessor.
    above: usize,
    /// For items of 1, 2, 3 and 4 registers.
    blocks: [Block; 4],
    histogram_kib: [usize; 2],
}

/// The first row that applies is used. Large tiles write longer runs and look back less often;
/// short inputs need small ones to occupy every multiprocessor.
#[rustfmt::skip]
fn sweep_rows(device: &Properties) -> &'static [SweepRow] {
    const fn row(above: usize, blocks: [Block; 4], histogram_kib: [usize; 2]) -> SweepRow {
        SweepRow { above, blocks, histogram_kib }
    }
    if is_roomy(device) { const { &[
        row(50_000, [block(512, 32, 2), block(512, 40, 1), block(512, 28, 1), block(512, 20, 1)], [128, 64]),
        row(16_384, [block(512, 32, 2), block(512, 16, 2), block(512, 12, 2), block(512, 10, 2)], [128, 64]),
        row(8_192,  [block(512, 16, 2), block(512, 16, 2), block(512, 12, 2), block(512, 10, 2)], [16, 16]),
        row(1_500,  [block(512, 8, 2),  block(512, 8, 2),  block(512, 8, 2),  block(512, 8, 2)],  [16, 16]),
        row(0,      [block(256, 8, 4),  block(256, 8, 4),  block(256, 6, 4),  block(256, 5, 4)],  [8, 8]),
    ] } } else { const { &[
        row(16_384, [block(512, 20, 1), block(512, 10, 1), block(512, 7, 1),  block(512, 5, 1)],  [32, 32]),
        row(0,      [block(256, 8, 2),  block(256, 8, 2),  block(256, 6, 2),  block(256, 5, 2)],  [8, 8]),
    ] } }
}

impl SweepRow {
    fn threshold(&self, device: &Properties) -> usize {
        self.above * device.multiprocessors as usize
    }

    fn sweep(&self, device: &Properties, task: &Task) -> Sweep {
        let mut block = self.blocks[task.item_registers() - 1];
        if task.len > LONGEST_NARROW {
            // A tile then has 4 KiB of look-back words, which may be a tenth of its size at most.
            let fewest = (40_usize << 10).div_ceil(task.item_bytes().max(4));
            block.tile.items = block.tile.items.max((fewest as u32).div_ceil(block.tile.threads));
        }
        let [histogram_kib, shared_histogram_kib] = self.histogram_kib;
        // Only an input that outgrows the L2 gains, and only while the fetched tiles stay in it.
        let prefetch_ahead =
            if self.above >= 50_000 { block.resident(device).div_ceil(6) } else { 0 };
        Sweep { block, prefetch_ahead: prefetch_ahead as u32, histogram_kib, shared_histogram_kib }
    }
}

pub fn sweep(device: &Properties, task: &Task) -> Sweep {
    let rows = sweep_rows(device);
    let row = rows.iter().find(|row| task.len > row.threshold(device));
    row.unwrap_or(&rows[rows.len() - 1]).sweep(device, task)
}

/// Where each row starts, and where its first whole number of tiles ends.
pub fn sweep_boundaries(device: &Properties, task: &Task) -> Vec<usize> {
    let of_row = |row: &SweepRow| {
        let start = row.threshold(device);
        [start, (start + 1).next_multiple_of(row.sweep(device, task).block.tile.len())]
    };
    sweep_rows(device).iter().flat_map(of_row).collect()
}

/// The tiles of `one_tile.cu`, smallest first.
pub fn one_tile(task: &Task) -> impl Iterator<Item = Tile> + use<> {
    let items = [10, 10, 7, 5][task.item_registers() - 1];
    [Tile { threads: 256, items: 4 }, Tile { threads: 512, items }].into_iter()
}

/// The blocks of `one_bucket.cu`, smallest first.
pub fn one_bucket(device: &Properties) -> impl Iterator<Item = Bucket> + use<> {
    let rows = [bucket(128, 8, 1, 15), bucket(512, 8, 1, 13), bucket(1024, 16, 1, 15)];
    rows.into_iter().take(if is_roomy(device) { 3 } else { 2 })
}

pub struct Counting {
    pub counters: usize,
    /// It is for inputs with more keys than this.
    pub above: usize,
}

pub fn counting(device: &Properties, task: &Task) -> Counting {
    let above = device.multiprocessors as usize * if task.key.bytes() == 1 { 3000 } else { 40_000 };
    Counting { counters: if is_roomy(device) { 32_768 } else { 8192 }, above }
}

/// How the hybrid sort is built and launched.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Hybrid {
    pub sample_items: u32,
    /// Samples taken for a curve.
    pub rounds: u32,
    pub most_buckets: usize,
    pub mean_bucket: usize,
    /// With a fuller bucket than this, the sort gives up.
    pub largest_bucket: usize,
    pub partition: Block,
    pub counters_per_thread: u32,
    pub finish: Bucket,
    /// A chained launch saves microseconds, but inherits the counting kernel's division of a
    /// multiprocessor's memory, which leaves a long partition too little L1.
    pub chains_partition: bool,
}

struct HybridRow {
    /// The row is for inputs of up to this many keys.
    longest: usize,
    mean_bucket: usize,
    partition: Block,
    counters_per_thread: u32,
    finish: Bucket,
}

#[rustfmt::skip]
fn hybrid_rows(device: &Properties, task: &Task) -> &'static [HybridRow] {
    const fn row(longest: usize, mean_bucket: usize, partition: Block, counters_per_thread: u32, finish: Bucket) -> HybridRow {
        HybridRow { longest, mean_bucket, partition, counters_per_thread, finish }
    }
    match (is_roomy(device), task.key.bytes()) {
        (true, 4) => const { &[
            row(1 << 17,    512, block(256, 8, 2),   4, bucket(256, 8, 4, 11)),
            row(1 << 19,   1400, block(512, 8, 2),   4, bucket(512, 8, 2, 11)),
            row(3_500_000, 4096, block(1024, 8, 1),  4, bucket(512, 16, 2, 11)),
            row(4_500_000, 4400, block(1024, 16, 1), 8, bucket(256, 32, 4, 11)),
            row(9_800_000, 9600, block(1024, 16, 1), 8, bucket(512, 32, 2, 11)),
            row(1 << 25,   5000, block(512, 16, 2),  4, bucket(256, 32, 4, 11)),
            row(9 << 26,  10400, block(1024, 16, 1), 4, bucket(512, 32, 2, 11)),
            row(1 << 30,  20800, block(1024, 16, 1), 4, bucket(1024, 32, 1, 11)),
        ] },
        (true, _) => const { &[
            row(1 << 17,    512, block(256, 8, 2),   4, bucket(256, 8, 4, 11)),
            row(1 << 19,   1400, block(512, 8, 2),   4, bucket(512, 8, 2, 11)),
            row(1 << 20,   4096, block(1024, 8, 1),  4, bucket(512, 16, 2, 11)),
            row(4_500_000, 4400, block(1024, 8, 1),  4, bucket(512, 16, 2, 11)),
            row(1 << 25,   5000, block(512, 12, 2),  8, bucket(512, 16, 2, 11)),
            row(9 << 25,   5000, block(1024, 12, 1), 4, bucket(512, 16, 2, 11)),
            row(9 << 26,  10400, block(1024, 12, 1), 4, bucket(1024, 16, 1, 11)),
        ] },
        (false, 4) => const { &[
            row(1 << 18,  1024, block(256, 8, 2),   4, bucket(128, 16, 4, 11)),
            row(1 << 26,  5000, block(512, 16, 1),  4, bucket(512, 16, 1, 11)),
        ] },
        (false, _) => const { &[
            row(1 << 18,  1024, block(256, 8, 2),   4, bucket(128, 16, 2, 11)),
            row(1 << 25,  2500, block(512, 8, 1),   4, bucket(256, 16, 1, 15)),
        ] },
    }
}

/// None for an input that is longer than the last row's.
pub fn hybrid(device: &Properties, task: &Task) -> Option<Hybrid> {
    let row = hybrid_rows(device, task).iter().find(|row| task.len <= row.longest)?;
    let &HybridRow { mean_bucket, partition, counters_per_thread, finish, .. } = row;
    let scale = task.len >> 22;
    Some(Hybrid {
        sample_items: if task.len * task.key.bytes() <= 8 << 20 { 4 } else { 8 },
        rounds: (task.len >> 20).isqrt().clamp(1, 24) as u32,
        most_buckets: if is_roomy(device) { 49_152 } else { 10_240 },
        mean_bucket,
        largest_bucket: (2 + scale.isqrt()) * finish.block.tile.len() / 2,
        partition,
        counters_per_thread,
        finish,
        chains_partition: scale == 0,
    })
}

pub fn hybrid_boundaries(device: &Properties, task: &Task) -> impl Iterator<Item = usize> {
    hybrid_rows(device, task).iter().map(|row| row.longest)
}
