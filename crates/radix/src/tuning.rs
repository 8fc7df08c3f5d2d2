//! Every size that the radix kernels are built with. None of them changes a result.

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

/// The widest items still fit the 48 KiB of static shared memory.
pub const TEXTBOOK: Tile = Tile { threads: 256, items: 9 };
pub const SCAN: Tile = Tile { threads: 256, items: 4 };

/// How `onesweep.cu` is built.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Sweep {
    pub tile: Tile,
    pub blocks_per_multiprocessor: u32,
    pub histogram_copies: u32,
}

struct SweepRow {
    /// The row needs a device with this much shared memory for a block.
    shared_kib: usize,
    /// The row is for inputs with more keys than this for each multiprocessor.
    above: usize,
    threads: u32,
    /// For items of 1, 2, 3 and 4 registers.
    items: [u32; 4],
    blocks_per_multiprocessor: u32,
    histogram_kib: usize,
}

/// The first row that applies is used. Large tiles write longer runs and look back less often;
/// short inputs need small ones to occupy every multiprocessor.
#[rustfmt::skip]
const SWEEPS: [SweepRow; 3] = [
    SweepRow { shared_kib: 200, above: 16_000, threads: 512, items: [32, 16, 12, 10], blocks_per_multiprocessor: 2, histogram_kib: 128 },
    SweepRow { shared_kib: 0,   above: 4_000,  threads: 256, items: [20, 10, 7, 5],   blocks_per_multiprocessor: 4, histogram_kib: 32 },
    SweepRow { shared_kib: 0,   above: 0,      threads: 256, items: [8, 8, 6, 5],     blocks_per_multiprocessor: 4, histogram_kib: 8 },
];

impl SweepRow {
    fn threshold(&self, device: &Properties) -> usize {
        self.above * device.multiprocessors as usize
    }

    fn sweep(&self, task: &Task) -> Sweep {
        Sweep {
            tile: Tile { threads: self.threads, items: self.items[task.item_registers() - 1] },
            blocks_per_multiprocessor: self.blocks_per_multiprocessor,
            // One copy takes 1 KiB for each byte of the key, and one for each lane is enough.
            histogram_copies: (self.histogram_kib / task.key.bytes()).min(32) as u32,
        }
    }
}

fn sweep_rows(device: &Properties) -> impl Iterator<Item = &'static SweepRow> {
    SWEEPS.iter().filter(|row| device.shared_bytes >= row.shared_kib << 10)
}

pub fn sweep(device: &Properties, task: &Task) -> Sweep {
    let row = sweep_rows(device).find(|row| task.len > row.threshold(device));
    row.unwrap_or(&SWEEPS[SWEEPS.len() - 1]).sweep(task)
}

/// Where each row starts, and where its first whole number of tiles ends.
pub fn sweep_boundaries(device: &Properties, task: &Task) -> Vec<usize> {
    let of_row = |row: &SweepRow| {
        [
            row.threshold(device),
            (row.threshold(device) + 1).next_multiple_of(row.sweep(task).tile.len()),
        ]
    };
    sweep_rows(device).flat_map(of_row).collect()
}
