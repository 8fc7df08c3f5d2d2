//! The tree's shape, the block that walks it, and whether to sift. None of this changes a result.

use crate::selection::Selection;
use crate::sieve::Sieve;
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
    /// Each of up to this many keys counts those before it.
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

/// Times in microseconds, which only rank the choices. They are roughly an H100's.
mod time {
    /// One more launch.
    pub const LAUNCH: f64 = 2.5;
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
    /// One multiprocessor's sifting of a key. Only for narrow keys does that take longer than the read.
    pub const SIFTED_KEY: f64 = 1.4e-4;
    /// One block's picking of exactly k of the sifted keys, for each of the k.
    pub const PICKED_KEY: f64 = 5e-3;
    /// How much the walk after a failed guess counts.
    pub const FAILURE: f64 = 0.1;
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
    let risk = |way: Selection| way.sieve.map_or(0.0, |_| time::FAILURE * problem.walking(way));
    let timed = problem.selections().into_iter().map(|way| (problem.time(way) + risk(way), way));
    let (_, way) = timed.min_by(|one, other| one.0.total_cmp(&other.0))?;
    (problem.time(way) < problem.sorting(longest, task.len)).then_some(way)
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
        let block = self.block();
        // A top level of few nodes would rule out few.
        let walks = shapes.filter(|&shape| self.top(block, shape) >= 2 * self.k);
        let sieves = [None].into_iter().chain(self.sieve(block).map(Some));
        sieves
            .flat_map(|sieve| walks.clone().map(move |shape| Selection { block, shape, sieve }))
            .collect()
    }

    /// None where it cannot pay: for a small k, a large share of the keys, short or very unequal segments, and keys of
    /// so few bits that far more than k must tie.
    fn sieve(&self, block: Block) -> Option<Sieve> {
        let Self { task, count, longest, k, .. } = *self;
        let all_tiles = Sieve::all_tiles(task, longest);
        let covered = count.saturating_mul(all_tiles * Sieve::tile(task));
        let is_small = matches!(block.ending, Ending::Enumeration { .. });
        if is_small
            || longest < 8 * k
            || all_tiles < 4
            || longest >> task.bits().len().min(31) > 8 * k
            || covered > (3 * task.len).min(i32::MAX as usize)
        {
            return None;
        }
        let multiprocessors = self.device.multiprocessors as usize;
        let tiles = if count * all_tiles <= 8 * multiprocessors { 1 } else { 2 };
        let has_parts = block.threads == 1024 && block.ending != Ending::Elsewhere;
        let parts = if has_parts { (multiprocessors / count).clamp(1, Sieve::LIMITS) } else { 1 };
        let mut sieve = Sieve {
            each: (longest / k).min(16),
            tiles: tiles.max(all_tiles.div_ceil(block.threads as usize)),
            parts: 1 << parts.ilog2(),
        };
        // A larger sample holds up the read, and is worth that only if it spares thousands of keys.
        while sieve.listed(longest, k) > k + 8000
            && sieve.each < (longest / k / 2).min(128.max(longest >> 17))
        {
            sieve.each *= 2;
        }
        Some(sieve)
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

    /// The time of the walk down the tree.
    fn walking(&self, Selection { block, shape, .. }: Selection) -> f64 {
        let tile = block.threads as usize * piece(self.task);
        let tiles = |nodes: usize| (nodes as f64 / tile as f64).max(0.5);
        let top = tiles(self.top(block, shape));
        let below = shape.height as f64 * tiles(with_slack(self.k) << shape.fan_bits);
        let is_roomy = block.ending != Ending::Elsewhere
            && block.takes(self.device, self.task, with_slack(self.k));
        // The top level takes about two passes, and each other one. Without room to spare, both take more.
        let passes = if is_roomy { 2.25 * top + below } else { 8.0 * top + 6.0 * below };
        self.turns(block) * passes * time::TILE
    }

    /// The whole time, if any guess holds.
    fn time(&self, way @ Selection { block, shape, sieve }: Selection) -> f64 {
        let (k, len) = (self.k, self.task.len);
        let nodes = if shape.height == 0 { 0 } else { len >> shape.fan_bits };
        let reading = self.each(len + 2 * nodes) * self.task.key.bytes() as f64 * time::BYTE;
        let kept = self.each(self.count).max(1.0) * k as f64;
        let (picking, ending) = match block.ending {
            Ending::Elsewhere => (kept * time::PICKED_KEY, self.sorting(k, self.count * k)),
            _ => (0.0, kept * time::BUCKET_KEY),
        };
        let (launches, finding) = match sieve {
            Some(_) => {
                (1 + shape.height.max(1), reading.max(self.each(len) * time::SIFTED_KEY) + picking)
            }
            None => (shape.height, reading + self.walking(way)),
        };
        launches as f64 * time::LAUNCH + finding + ending
    }
}
