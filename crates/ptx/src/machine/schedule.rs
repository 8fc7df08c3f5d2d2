//! Choosing which blocks and warps run, and telling when they never will end.
//!
//! Only a few blocks are in flight, so that they stay in the CPU's cache. If all of those are waiting, more start,
//! up to as many as the GPU would hold.

use super::block::Block;
use super::grid::Grid;
use super::turn::{Pause, Turn};
use super::volume;
use super::warp::Storage;
use crate::{Result, Stop};

const FIRST_IN_FLIGHT: u64 = 4;
/// After this many rounds in which threads wait and memory does not change, twice as many blocks are let in.
const PATIENCE: u32 = 8;
/// Threads that have only spun for this many instructions will do so for ever.
const LONGEST_SPIN: u64 = 20_000_000;

/// A seeded source of choices: SplitMix64.
#[derive(Default)]
pub struct Dice(u64);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub fn below(&mut self, bound: u64) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let word = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let word = (word ^ word >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((u128::from(word ^ word >> 31) * u128::from(bound)) >> 64) as u64
    }

    /// The numbers below `len` from a random one on, in steps of a random size that reaches them all.
    fn shuffle(&mut self, len: u64) -> impl Iterator<Item = u64> + use<> {
        fn divisor(a: u64, b: u64) -> u64 {
            if b == 0 { a } else { divisor(b, a % b) }
        }
        let stride = (self.below(len)..len).find(|&stride| divisor(len, stride) == 1).unwrap_or(1);
        around(self.below(len), stride, len)
    }
}

fn around(first: u64, stride: u64, len: u64) -> impl Iterator<Item = u64> {
    let next = move |&last: &u64| {
        Some(if last + stride < len { last + stride } else { last + stride - len })
    };
    std::iter::successors(Some(first), next).take(len as usize)
}

/// The memory of blocks and warps that have ended, for the next to use.
#[derive(Default)]
pub struct Spares {
    pub blocks: Vec<Block>,
    pub storage: Vec<Storage>,
}

/// What happened in one round of turns.
#[derive(Default)]
struct Round {
    /// Some warp polled memory.
    has_waiting: bool,
    /// Some warp did more than poll the same addresses again.
    has_work: bool,
}

impl Grid<'_> {
    pub fn run_blocks(&mut self) -> Result<()> {
        let (blocks, threads) = (volume(self.launch.grid), volume(self.launch.block) as u32);
        let occupancy = self.machine.occupancy(self.kernel, threads, self.launch.shared_bytes);
        let capacity = u64::from(self.machine.settings.multiprocessors * occupancy).max(1);
        // Blocks that all fit on the GPU at once may start in any order there too.
        let shuffles =
            self.launch.shuffles_blocks || (!self.notes.is_racy.is_empty() && blocks <= capacity);
        let mut unstarted: Box<dyn Iterator<Item = u64>> = if shuffles {
            Box::new(self.machine.dice.shuffle(blocks))
        } else {
            Box::new(0..blocks)
        };

        let (mut in_flight, mut room) = (Vec::new(), FIRST_IN_FLIGHT.min(capacity));
        let (mut idle_rounds, mut last_end, mut last_work) =
            (0, self.machine.instructions, self.machine.instructions);
        loop {
            for number in unstarted.by_ref().take(room as usize - in_flight.len()) {
                in_flight.push(self.start_block(number)?);
            }
            if in_flight.is_empty() {
                return Ok(());
            }
            let changes = self.changes;
            let round = self.round(&mut in_flight)?;
            self.machine.pass_on_printed();
            let (now, limits) = (self.machine.instructions, self.machine.limits);
            for block in in_flight.extract_if(.., |block| block.live_threads == 0) {
                self.machine.tracer.iter_mut().for_each(|tracer| tracer.end_block(&block));
                self.machine.spares.blocks.push(block);
                last_end = now;
            }
            if round.has_work || self.changes != changes {
                last_work = now;
            }
            idle_rounds = if self.changes == changes {
                idle_rounds + u32::from(round.has_waiting)
            } else {
                0
            };
            if idle_rounds == PATIENCE {
                (idle_rounds, room) = (0, (2 * room).min(capacity));
            }
            if now - last_work > LONGEST_SPIN {
                return Err(
                    self.endless(&in_flight, "waits for something that no running thread will do")
                );
            }
            if now - last_end > limits.without_progress {
                let deed = format!(
                    "is still running after {} instructions in which no block ended",
                    limits.without_progress
                );
                return Err(self.endless(&in_flight, &deed));
            }
            if now > limits.instructions {
                return Err(Stop::OverBudget(limits.instructions));
            }
        }
    }

    /// Gives most blocks a turn for each of their warps. Leaving some out lets the blocks drift apart.
    fn round(&mut self, blocks: &mut [Block]) -> Result<Round> {
        let mut round = Round::default();
        for place in self.machine.dice.shuffle(blocks.len() as u64) {
            if blocks.len() > 1 && self.machine.dice.below(4) == 0 {
                continue;
            }
            let block = &mut blocks[place as usize];
            let mut warps = std::mem::take(&mut block.warps);
            for place in self.machine.dice.shuffle(warps.len() as u64) {
                let pause = Turn::take(self, block, &mut warps[place as usize])?;
                round.has_waiting |= matches!(pause, Pause::Spinning | Pause::Polling);
                round.has_work |= matches!(pause, Pause::Working | Pause::Polling);
            }
            block.warps = warps;
            self.open_barriers(block)?;
        }
        Ok(round)
    }

    fn endless(&self, blocks: &[Block], deed: &str) -> Stop {
        let warps = blocks.iter().flat_map(|block| &block.warps);
        let mut paths = warps.flat_map(|warp| warp.paths.iter().map(move |path| (warp, path)));
        let Some((warp, path)) = paths.find(|(_, path)| path.waits_for.is_none()) else {
            return Stop::Endless(format!("kernel {} does not end", self.code.name));
        };
        let (thread, line) =
            (self.name_thread(warp.first_of(path.lanes)), &self.code.steps[path.at].line);
        Stop::Endless(format!("in kernel {} at {line}, {thread} {deed}", self.code.name))
    }
}
