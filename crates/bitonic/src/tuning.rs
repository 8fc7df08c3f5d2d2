//! Every size that the tuned bitonic kernels are built with.

use gpusort_core::Task;
use gpusort_device::Properties;

pub const SPAN_THREADS: u32 = 128;

/// A block holds `2^bits` keys, and each of its threads `2^item_bits`.
#[derive(Debug, Clone, Copy)]
pub struct Tile {
    pub bits: u32,
    pub item_bits: u32,
    pub blocks_per_multiprocessor: u32,
}

struct Row {
    /// The row needs a device with this much shared memory for a block.
    shared_kib: usize,
    /// The row is for inputs with more keys than this for each multiprocessor.
    above: usize,
    /// (`bits`, `item_bits`) for items of 1, 2, 3 and 4 registers.
    tiles: [(u32, u32); 4],
    blocks_per_multiprocessor: u32,
}

/// The first row that applies is used. Large tiles save trips to memory; short inputs need small
/// ones to occupy every multiprocessor.
#[rustfmt::skip]
const ROWS: [Row; 4] = [
    Row { shared_kib: 160, above: 7_000, tiles: [(14, 5), (13, 4), (12, 3), (12, 3)], blocks_per_multiprocessor: 2 },
    Row { shared_kib: 0,   above: 7_000, tiles: [(13, 4), (12, 4), (11, 3), (11, 3)], blocks_per_multiprocessor: 2 },
    Row { shared_kib: 0,   above: 2_500, tiles: [(12, 4), (11, 3), (11, 3), (10, 3)], blocks_per_multiprocessor: 2 },
    Row { shared_kib: 0,   above: 0,     tiles: [(11, 3), (11, 3), (11, 3), (10, 3)], blocks_per_multiprocessor: 2 },
];

impl Row {
    fn threshold(&self, device: &Properties) -> usize {
        self.above * device.multiprocessors as usize
    }

    fn tile(&self, task: &Task) -> Tile {
        let (bits, item_bits) = self.tiles[task.item_registers() - 1];
        Tile { bits, item_bits, blocks_per_multiprocessor: self.blocks_per_multiprocessor }
    }
}

fn rows(device: &Properties) -> impl Iterator<Item = &'static Row> {
    // A row with the same threshold as an earlier one is for the GPUs that lack the memory for that.
    let (shared_bytes, mut previous) = (device.shared_bytes, None);
    let fitting = ROWS.iter().filter(move |row| shared_bytes >= row.shared_kib << 10);
    fitting.filter(move |row| previous.replace(row.above) != Some(row.above))
}

pub fn tile(device: &Properties, task: &Task) -> Tile {
    rows(device)
        .find(|row| task.len > row.threshold(device))
        .unwrap_or(&ROWS[ROWS.len() - 1])
        .tile(task)
}

/// Where each row starts, where it fills a tile, and where a stage first spans tiles in shared memory.
pub fn boundaries(device: &Properties, task: &Task) -> Vec<usize> {
    let of_row = |row: &Row| {
        let (start, tile) = (row.threshold(device), row.tile(task));
        [start, (start + 1).next_multiple_of(1 << tile.bits), 1 << (tile.bits + tile.item_bits)]
    };
    rows(device).flat_map(of_row).collect()
}
