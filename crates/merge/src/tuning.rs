//! Every size that the merge and segmented kernels are built with. None of them changes a result.
//!
//! Those for roomy GPUs were measured on an H100. The others fit a T4's 64 KiB of shared memory.

use gpusort_core::Task;
use gpusort_device::{Program, Properties};
use gpusort_keys::ValueType;

fn is_roomy(device: &Properties) -> bool {
    device.shared_bytes >= 160 << 10
}

/// How `merge/block_merge.cuh` is built.
#[derive(Debug, Clone, Copy)]
pub struct Block {
    pub threads: u32,
    pub items: u32,
    pub per_multiprocessor: u32,
}

impl Block {
    pub fn len(&self) -> usize {
        (self.threads * self.items) as usize
    }

    pub fn shape(&self, program: Program) -> Program {
        program
            .define("THREADS", self.threads)
            .define("ITEMS", self.items)
            .define("BLOCKS_PER_SM", self.per_multiprocessor)
    }
}

/// How `merge/merge.cu` is built.
#[derive(Debug, Clone, Copy)]
pub struct Merging {
    pub(crate) block: Block,
    /// A pass merges up to `2^levels` runs.
    pub levels: u32,
    /// The keys from one sample to the next.
    pub spacing: u32,
}

impl Merging {
    /// For one merge of `ways` runs of keys, a power of two up to 32.
    pub fn of_runs(device: &Properties, key_bytes: usize, ways: usize) -> Self {
        let mut usual = merging(device, usize::MAX, key_bytes, true);
        if ways == 2 && key_bytes <= 4 && is_roomy(device) {
            // One level waits on memory, and more blocks hide that better than larger ones.
            usual.block = Block { threads: 256, items: 33, per_multiprocessor: 4 };
            usual.spacing = 32;
        }
        let spacing = 1 << (usual.block.len() / ways / 4).max(1).ilog2();
        Self { levels: ways.ilog2(), spacing: usual.spacing.min(spacing), ..usual }
    }

    /// As many as leave room for the most that each run's part can exceed its samples by.
    pub fn samples_per_tile(&self) -> u32 {
        let ways = 1 << self.levels;
        (self.block.threads - ways) * self.block.items / self.spacing - ways
    }

    /// `program` with the macros that `merge/multiway_tile.cuh` needs.
    pub fn shape(&self, program: Program) -> Program {
        (self.block.shape(program))
            .define("WAYS", 1 << self.levels)
            .define("SPACING", self.spacing)
            .define("SAMPLES_PER_TILE", self.samples_per_tile())
    }
}

/// Up to this many keys, every kernel has at most one block for each multiprocessor.
pub fn longest_single_wave(device: &Properties) -> usize {
    8_000 * device.multiprocessors as usize
}

/// `is_plain` says that the items are built-in keys without values, which a thread sorts cheaply.
pub fn merging(device: &Properties, len: usize, item_bytes: usize, is_plain: bool) -> Merging {
    let row = |threads, items, per_multiprocessor, levels, spacing| Merging {
        block: Block { threads, items, per_multiprocessor },
        levels,
        spacing,
    };
    match item_bytes {
        _ if item_bytes > 8 || !is_roomy(device) => {
            let items = ((31 / item_bytes.div_ceil(4).max(2)).max(1) - 1) | 1;
            let room = if is_roomy(device) { 72 << 10 } else { 36 << 10 };
            let threads = (1 << (room / (items * item_bytes)).ilog2()).min(512);
            let levels = if threads * items >= 2048 { 3 } else { 2 };
            // Closer samples fill tiles better, and take longer to rank.
            let spacing = threads.min(1 << ((threads * items) >> (levels + 2)).ilog2());
            row(threads as u32, items as u32, 2, levels, spacing as u32)
        }
        _ if len <= longest_single_wave(device) => row(512, 19, 1, 4, 64),
        ..=4 if is_plain => row(512, 33, 3, 3, 256),
        _ => row(256, 23, 4, 3, 128),
    }
}

/// A tile of `network/tile.cuh`: a block holds `2^bits` keys, and each thread `2^item_bits`.
#[derive(Debug, Clone, Copy)]
pub struct Pieces {
    pub bits: u32,
    pub item_bits: u32,
    pub per_multiprocessor: u32,
}

/// Shorter segments are padded to `2^SMALLEST_CLASS` places, which keeps their lists few.
pub const SMALLEST_CLASS: u32 = 2;

/// Small tiles suit short segments, and large ones save long segments a pass or two.
pub fn pieces(device: &Properties, task: &Task, longest: usize) -> Pieces {
    let (bits, item_bits, blocks) = match task.item_registers() {
        1 if task.value == ValueType::None && longest > 1 << 12 && is_roomy(device) => (14, 5, 2),
        1 if task.value == ValueType::None => (12, 4, 6),
        1 | 2 => (12, 4, 4),
        _ => (11, 3, 4),
    };
    Pieces { bits, item_bits, per_multiprocessor: if is_roomy(device) { blocks } else { 1 } }
}

/// The block that merges one piece's worth of keys.
pub fn piece_merging(pieces: Pieces) -> Block {
    Block {
        threads: 1 << (pieces.bits - pieces.item_bits),
        items: (1 << pieces.item_bits) + 1,
        per_multiprocessor: pieces.per_multiprocessor,
    }
}
