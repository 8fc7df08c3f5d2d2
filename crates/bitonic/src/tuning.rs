//! Every size that the tuned bitonic kernels are built with. None of them changes the sorted keys.
//!
//! They were tuned on an H100, and have not been run on any other GPU.

use gpusort_core::Task;
use gpusort_device::Properties;

/// The threads in a block of `bitonic_span_in_registers`. They never communicate, so a larger block
/// would share nothing more.
pub const SPAN_THREADS: u32 = 128;

/// The compiler limits a thread's registers so that this many tiles can share a multiprocessor. One
/// block can then compute while the other waits for memory or at a barrier.
pub const BLOCKS_PER_MULTIPROCESSOR: u32 = 2;

/// A block holds `2^bits` keys, and each of its threads `2^item_bits`.
#[derive(Debug, Clone, Copy)]
pub struct Tile {
    pub bits: u32,
    pub item_bits: u32,
}

struct Row {
    /// The row needs a device with this much shared memory for a block.
    shared_kib: usize,
    /// The row is for inputs with more keys than this for each multiprocessor.
    above: usize,
    /// For items (a key with its value) of 1, 2, 3 and 4 registers.
    tiles: [Tile; 4],
}

/// The first row that applies is used. Large tiles save trips to memory; short inputs need small
/// ones to occupy every multiprocessor.
const ROWS: [Row; 4] = [
    // Two of these tiles take up to 144 KiB.
    Row {
        shared_kib: 160,
        above: 7_000,
        tiles: [
            Tile { bits: 14, item_bits: 5 },
            Tile { bits: 13, item_bits: 4 },
            Tile { bits: 12, item_bits: 3 },
            Tile { bits: 12, item_bits: 3 },
        ],
    },
    // The same lengths, on a GPU with less shared memory.
    Row {
        shared_kib: 0,
        above: 7_000,
        tiles: [
            Tile { bits: 13, item_bits: 4 },
            Tile { bits: 12, item_bits: 4 },
            Tile { bits: 11, item_bits: 3 },
            Tile { bits: 11, item_bits: 3 },
        ],
    },
    Row {
        shared_kib: 0,
        above: 2_500,
        tiles: [
            Tile { bits: 12, item_bits: 4 },
            Tile { bits: 11, item_bits: 3 },
            Tile { bits: 11, item_bits: 3 },
            Tile { bits: 10, item_bits: 3 },
        ],
    },
    Row {
        shared_kib: 0,
        above: 0,
        tiles: [
            Tile { bits: 11, item_bits: 3 },
            Tile { bits: 11, item_bits: 3 },
            Tile { bits: 11, item_bits: 3 },
            Tile { bits: 10, item_bits: 3 },
        ],
    },
];

impl Row {
    fn threshold(&self, device: &Properties) -> usize {
        self.above * device.multiprocessors as usize
    }

    fn tile(&self, task: &Task) -> Tile {
        self.tiles[task.item_registers() - 1]
    }
}

/// The rows that `device` uses: of those that fit its shared memory, the first for each threshold.
fn rows(device: &Properties) -> impl Iterator<Item = &'static Row> {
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

/// The lengths to test for each row: where it starts, where its first whole number of tiles ends,
/// and the longest that does not need `bitonic_span_in_shared`.
pub fn boundaries(device: &Properties, task: &Task) -> Vec<usize> {
    let of_row = |row: &Row| {
        let (start, tile) = (row.threshold(device), row.tile(task));
        [start, (start + 1).next_multiple_of(1 << tile.bits), 1 << (tile.bits + tile.item_bits)]
    };
    rows(device).flat_map(of_row).collect()
}
