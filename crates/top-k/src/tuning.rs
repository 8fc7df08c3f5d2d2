//! The tree's shape and the block that walks it. None of this changes a result.

use crate::selection::Selection;
use gpusort_core::Task;
use gpusort_device::{Program, Properties};
use gpusort_radix::tuning::{Items, bucket};

/// The keys are a level too.
pub const MOST_LEVELS: usize = 6;

/// The number of neighbouring nodes that one thread reads.
pub fn piece(task: &Task) -> usize {
    (64 / task.key.bytes()).min(16)
}

/// How a block sorts the keys that the walk leaves it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    /// Each of up to this many keys counts those before it. After a [`Sieve`], each share's block does a part of that.
    Enumeration { most: u32 },
    /// As a bucket of the stable sample sort, with this many items for each thread.
    Bucket { items: u32 },
    /// It does not. Later kernels do.
    Elsewhere,
}

/// How `descend.cu` is built.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Block {
    pub threads: u32,
    pub ending: Ending,
}

impl Block {
    const ELSEWHERE: Self = Self { threads: 1024, ending: Ending::Elsewhere };

    /// The largest block has no room for more.
    fn bins_per_thread(&self, items: u32) -> u32 {
        if self.threads == 1024 { 5 } else { items / 2 + 1 }
    }

    fn per_multiprocessor(&self) -> u32 {
        (1024 / self.threads).min(16)
    }

    pub fn shape(&self, program: Program) -> Program {
        let program = (program.define("THREADS", self.threads))
            .define("BLOCKS_PER_SM", self.per_multiprocessor());
        match self.ending {
            Ending::Enumeration { most } => program.define("ENUMERATES", most),
            Ending::Bucket { items } => program
                .define("ITEMS", items)
                .define("BINS_PER_THREAD", self.bins_per_thread(items)),
            Ending::Elsewhere => program,
        }
    }

    /// Whether it has room for `k` keys, and fits the device.
    fn takes(&self, device: &Properties, task: &Task, k: usize) -> bool {
        match self.ending {
            Ending::Enumeration { most } => k <= most as usize,
            Ending::Bucket { items } => {
                let bucket = bucket(self.threads, items, self.bins_per_thread(items));
                let keys = Items { key_bytes: task.key.bytes(), value_bytes: 0, is_stable: true };
                let list_bytes = bucket.capacity() * size_of::<u32>();
                k <= bucket.capacity()
                    && keys.bucket_bytes(&bucket) + list_bytes <= device.shared_bytes
            }
            Ending::Elsewhere => true,
        }
    }
}

/// A tree with `height` levels above the keys, whose nodes each have 2 to the power of `fan_bits` children.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shape {
    pub height: usize,
    pub fan_bits: u32,
}

impl Shape {
    /// A node at this height has 2 to the power of this many keys under it.
    pub fn key_bits(&self, height: usize) -> u32 {
        height as u32 * self.fan_bits
    }
}

/// How `sift.cu` shares a segment among blocks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Sieve {
    /// At most the threads of the block that ends.
    pub shares: usize,
    /// The level of which a block reads all of its share: 0 or 1.
    pub height: u32,
}

impl Sieve {
    const THREADS: u32 = 1024;
    /// The most nodes above the keys that a share keeps, as in `sift.cu`.
    const MOST_NODES: usize = 4096;

    /// How many keys a share may keep: several times its due.
    pub fn room(&self, k: usize) -> usize {
        (8 * k / self.shares.max(1) + 64).min(2 * k + 64)
    }
}

/// Times in microseconds, which only rank the choices. They are roughly an H100's.
mod time {
    /// One more launch.
    pub const LAUNCH: f64 = 2.5;
    /// What a launch loses if its blocks must wait for the places of the one before.
    pub const WAIT: f64 = 1.0;
    /// One pass of a multiprocessor's blocks over a tile each.
    pub const TILE: f64 = 2.0;
    /// One multiprocessor's share of the bandwidth, for a byte.
    pub const BYTE: f64 = 5e-5;
    /// A whole sort: at least, and for each key that one multiprocessor has.
    pub const SORT: f64 = 21.0;
    pub const SORTED_KEY: f64 = 2.6e-3;
    /// What a sort of several segments takes beyond that, if each is too long for a block.
    pub const LONG_SEGMENTS: f64 = 60.0;
    /// One multiprocessor's sort of a key in shared memory.
    pub const BUCKET_KEY: f64 = 1.3e-3;
    /// Its comparison of two keys there.
    pub const COMPARISON: f64 = 4e-5;
}

/// What the time of a selection depends on.
struct Problem<'a> {
    device: &'a Properties,
    task: &'a Task,
    count: usize,
    longest: usize,
    k: usize,
}

/// The quickest way to find the first `k` of each of `count` segments. None if that is a whole sort.
pub fn choose(
    device: &Properties,
    task: &Task,
    count: usize,
    longest: usize,
    k: usize,
) -> Option<Selection> {
    let problem = Problem { device, task, count, longest, k };
    let timed = problem.selections().into_iter().map(|way| (problem.time(way), way));
    let (time, way) = timed.min_by(|one, other| one.0.total_cmp(&other.0))?;
    (time < problem.sorting(longest, task.len)).then_some(way)
}

/// With no room beyond k, the walk must find its bound exactly, which takes more passes.
fn with_slack(k: usize) -> usize {
    k + k / 4
}

impl Problem<'_> {
    fn selections(&self) -> Vec<Selection> {
        // The lanes of one warp share a parent.
        let fans = piece(self.task).ilog2()..=piece(self.task).ilog2() + 5;
        let shapes = (0..MOST_LEVELS)
            .flat_map(|height| fans.clone().map(move |fan_bits| Shape { height, fan_bits }))
            .filter(|&shape| shape.key_bits(shape.height) < 31);
        let shares = (self.device.multiprocessors as usize / self.count).min(256);
        let sieves = [(shares / 2, 0), (shares / 2, 1), (shares, 0), (shares, 1)]
            .map(|(shares, height)| Sieve { shares, height });
        let has_room =
            |it: &&Sieve| it.height == 0 || self.sifted() <= it.shares * Sieve::MOST_NODES;
        let (alone, after_sieve) = (self.block(), self.blocks_after_sieve());
        let mut all = Vec::new();
        for shape in shapes {
            // A top level of few nodes would rule out few.
            if self.top(alone, shape) >= 2 * self.k {
                all.push(Selection { block: alone, shape, sieve: None });
            }
            if shape.height > 0 && self.top(alone, shape) >= 4 * self.k {
                for &sieve in sieves.iter().filter(|it| it.shares > 1).filter(has_room) {
                    let sieve = Some(sieve);
                    all.extend(after_sieve.iter().map(|&block| Selection { block, shape, sieve }));
                }
            }
        }
        all
    }

    /// Large blocks finish a few segments soonest, and small ones waste less on many.
    fn block(&self) -> Block {
        let threads = match self.count / self.device.multiprocessors as usize {
            0 => 512,
            1..6 => 256,
            6..24 => 128,
            _ => 32,
        };
        // The time of an enumeration grows with the square of the keys.
        if self.k <= 128 {
            return Block { threads, ending: Ending::Enumeration { most: 256 } };
        }
        let fewest = if threads == 512 { 1024 } else { 256 };
        let mut blocks = [(fewest, 8), (512, 8), (256, 16), (1024, 8), (1024, 16)];
        // More threads than a segment has pieces would be idle in the walk.
        if fewest == 256 && self.longest <= 256 * piece(self.task) {
            blocks.swap(1, 2);
        }
        (self.bucket(&blocks, with_slack(self.k)).or_else(|| self.bucket(&blocks, self.k)))
            .unwrap_or(Block::ELSEWHERE)
    }

    /// A sieve leaves up to about half as many keys again as are wanted.
    fn sifted(&self) -> usize {
        self.k * 8 / 5
    }

    fn blocks_after_sieve(&self) -> Vec<Block> {
        let sifted = self.sifted();
        let sorting = self.bucket(&[(1024, 8), (1024, 16)], sifted).unwrap_or(Block::ELSEWHERE);
        let counting = Block { threads: 1024, ending: Ending::Enumeration { most: 4096 } };
        [sorting, counting]
            .into_iter()
            .filter(|it| it.takes(self.device, self.task, sifted))
            .collect()
    }

    /// The first of these, as threads and items for each, that takes so many keys.
    fn bucket(&self, blocks: &[(u32, u32)], keys: usize) -> Option<Block> {
        (blocks.iter().map(|&(threads, items)| Block { threads, ending: Ending::Bucket { items } }))
            .find(|block| block.takes(self.device, self.task, keys))
    }

    /// One multiprocessor's part of so many.
    fn each(&self, all: usize) -> f64 {
        all as f64 / f64::from(self.device.multiprocessors)
    }

    /// How many blocks run one after another.
    fn turns(&self, block: Block) -> f64 {
        (self.each(self.count) / f64::from(block.per_multiprocessor())).max(1.0)
    }

    /// The length that sets the time. Few segments wait for the longest one, and many share out the work.
    fn typical(&self, block: Block) -> usize {
        (self.task.len / self.count).max((self.longest as f64 / self.turns(block)) as usize)
    }

    fn top(&self, block: Block, shape: Shape) -> usize {
        self.typical(block) >> shape.key_bits(shape.height)
    }

    /// The time of a sort of so many `keys`, in rows of this length.
    fn sorting(&self, row_len: usize, keys: usize) -> f64 {
        let more = if self.count > 1 && row_len > 4096 { time::LONG_SEGMENTS } else { 0.0 };
        time::SORT + more + self.each(keys) * time::SORTED_KEY
    }

    fn time(&self, Selection { block, shape, sieve }: Selection) -> f64 {
        let (k, len) = (self.k, self.task.len);
        let nodes = if shape.height == 0 { 0 } else { len >> shape.fan_bits };
        let reading = self.each(len + 2 * nodes) * self.task.key.bytes() as f64 * time::BYTE;

        let threads = sieve.map_or(block.threads, |_| Sieve::THREADS);
        let tiles =
            |nodes: usize| (nodes as f64 / (threads as usize * piece(self.task)) as f64).max(0.5);
        let (top, children) = (tiles(self.top(block, shape)), with_slack(k) << shape.fan_bits);
        let is_roomy =
            block.ending != Ending::Elsewhere && block.takes(self.device, self.task, with_slack(k));
        let passes = match sieve {
            Some(Sieve { shares, height }) => {
                let share = self.typical(block) >> shape.key_bits(height as usize);
                let below = f64::from(height) * tiles(children / shares);
                // Picking gathers its keys anew for each pass, unless they are one tile.
                let picking =
                    if is_roomy { 0.0 } else { 12.0 * tiles(with_slack(k)).ceil().powi(2) };
                2.5 * top + tiles(share / shares) + below + picking
            }
            // The top level takes about two passes, and each other one. Without room to spare, both take more.
            None if is_roomy => 2.25 * top + shape.height as f64 * tiles(children),
            None => 8.0 * top + 6.0 * shape.height as f64 * tiles(children),
        };

        let ending = match (block.ending, sieve) {
            (Ending::Elsewhere, _) => self.sorting(k, self.count * k),
            (Ending::Enumeration { .. }, Some(sieve)) => {
                2.0 * (k * k / sieve.shares) as f64 * time::COMPARISON
            }
            _ => self.each(self.count).max(1.0) * k as f64 * time::BUCKET_KEY,
        };
        let launches = shape.height + usize::from(sieve.is_some());
        let waits = sieve.is_some_and(|it| self.each(it.shares * self.count) > 0.5);
        let launching = launches as f64 * time::LAUNCH + f64::from(waits) * time::WAIT;
        reading + launching + self.turns(block) * passes * time::TILE + ending
    }
}
