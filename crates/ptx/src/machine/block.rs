//! A block of threads, with its shared memory.

use super::copies::InFlight;
use super::grid::{Grid, coordinates};
use super::pages::Pages;
use super::races::{BLOCK_STRIDE, Time};
use super::region::{Fill, Region};
use super::volume;
use super::warp::Warp;
use crate::Result;
use crate::code::LANES;
use crate::types::Space;

/// A GPU hands out shared memory in units of this, so an access just past the end is no fault.
const UNIT_BYTES: usize = 128;
const RESERVED_BYTES: usize = (Space::FIRST_SHARED - Space::SHARED) as usize;

/// The threads that have come to one barrier.
#[derive(Default, Clone, Copy)]
pub struct Gathering {
    pub arrived: u32,
    /// Those whose predicate was true.
    pub agreeing: u32,
    /// 0 for every thread that has not exited.
    pub expected: u32,
}

#[derive(Default)]
pub struct Block {
    pub number: u64,
    pub index: [u64; 3],
    pub warps: Vec<Warp>,
    pub live_threads: u32,
    pub shared: Region,
    pub copies: Vec<InFlight>,
    pub barriers: [Gathering; 16],
    pub start: Time,
    /// The time of its last strong read.
    pub acquisition: Time,
    /// For a trace: the sectors in its L1 cache, each with the start of the block that put it there.
    pub l1: Vec<(u64, Time)>,
}

impl Grid<'_> {
    /// The bytes before a block's dynamic shared memory, from its first static variable.
    pub fn dynamic_shared_offset(&self) -> usize {
        self.code.static_shared_bytes.next_multiple_of(self.code.dynamic_shared_align.max(16))
    }

    pub fn start_block(&mut self, number: u64) -> Result<Block> {
        let Block { mut warps, mut shared, l1, .. } =
            self.machine.spares.blocks.pop().unwrap_or_default();
        let (static_bytes, offset) = (self.code.static_shared_bytes, self.dynamic_shared_offset());
        let len = RESERVED_BYTES + (offset + self.launch.shared_bytes).next_multiple_of(UNIT_BYTES);
        if shared.bytes.len() < len {
            shared = Region::new(Space::SHARED, Pages::new(len.next_power_of_two())?)?;
        }
        shared.len = len;
        shared.fill_now(0..len, Fill::FREED);
        if self.code.uses_reserved_shared {
            shared.fill_now(0..RESERVED_BYTES, Fill::with(0));
        }
        for (start, bytes) in [(0, static_bytes), (offset, self.launch.shared_bytes)] {
            shared.fill_now(RESERVED_BYTES + start..RESERVED_BYTES + start + bytes, Fill::FRESH);
        }

        let threads = volume(self.launch.block) as u32;
        warps.resize_with((threads as usize).div_ceil(LANES), Warp::default);
        for (warp, first) in warps.iter_mut().zip((0..threads).step_by(LANES)) {
            let lanes = u32::MAX >> (LANES as u32).saturating_sub(threads - first);
            warp.restart(
                (number as u32).wrapping_mul(BLOCK_STRIDE) + first,
                lanes,
                &self.code.entry,
            );
        }
        let (index, start) = (coordinates(number, self.launch.grid), self.tick());
        Ok(Block {
            number,
            index,
            warps,
            live_threads: threads,
            shared,
            start,
            l1,
            ..Block::default()
        })
    }
}
