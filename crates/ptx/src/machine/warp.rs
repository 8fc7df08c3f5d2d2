//! A warp, and the paths that its lanes have taken.

use super::races::Time;
use super::timing::Timing;
use crate::code::{LANES, Lanes, Routine, Row};

/// Lanes of a warp that are at the same step, through the same calls.
#[derive(Default, Clone)]
pub struct Path {
    pub at: usize,
    pub lanes: Lanes,
    pub frame: Frame,
    pub callers: Vec<Caller>,
    pub waits_for: Option<Wait>,
    /// Whether it lets the warp's other paths go first, because it may be waiting for them.
    pub is_deferred: bool,
    /// A digest of the addresses that it has polled in this round of its loop, and in the round before.
    pub polls: [u64; 2],
}

/// The part of a warp's registers and of each lane's stack that one call of a function has.
#[derive(Default, Clone, Copy, PartialEq, Eq)]
pub struct Frame {
    pub first_row: usize,
    pub rows: usize,
    pub first_byte: usize,
    pub bytes: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Caller {
    /// The step of the call.
    pub at: usize,
    pub frame: Frame,
    pub callee: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wait {
    /// For other lanes of the warp.
    Collective,
    Barrier(usize),
}

#[derive(Default)]
pub struct Storage {
    pub rows: Vec<Row>,
    /// Each lane's, one after another.
    pub stacks: Vec<u8>,
}

#[derive(Default)]
pub struct Warp {
    pub first_thread: u32,
    /// The lanes that it started with, and those of them that have not exited.
    pub lanes: Lanes,
    pub live: Lanes,
    pub paths: Vec<Path>,
    /// It has rows only from its first turn to its last.
    pub storage: Storage,
    /// The turns that it sits out, so that a race can bite.
    pub nap: u64,
    /// Those that it has run since it started.
    pub instructions: u64,
    /// The times of its last barrier, and of each lane's last collective.
    pub barrier: Time,
    pub collectives: [Time; LANES],
    pub timing: Timing,
}

/// Stack before a kernel's frame, so that an index just below a local array is no fault. It is none on a GPU.
pub const STACK_SLACK: usize = 256;

impl Warp {
    pub fn restart(&mut self, first_thread: u32, lanes: Lanes, kernel: &Routine) {
        self.instructions = 0;
        self.timing.restart();
        let frame = Frame {
            first_row: 0,
            rows: kernel.registers,
            first_byte: STACK_SLACK,
            bytes: kernel.frame_bytes,
        };
        self.paths.clear();
        self.paths.push(Path { at: kernel.start as usize, lanes, frame, ..Path::default() });
        (self.first_thread, self.lanes, self.live, self.nap) = (first_thread, lanes, lanes, 0);
    }

    /// The thread in the lowest of `lanes`.
    pub fn first_of(&self, lanes: Lanes) -> u32 {
        self.first_thread + lanes.trailing_zeros() % LANES as u32
    }

    /// Takes out the earliest path that can run, joined with all others that have come to the same place.
    pub fn next_path(&mut self) -> Option<Path> {
        fn place(path: &Path) -> impl Iterator<Item = usize> {
            path.callers.iter().map(|caller| caller.at).chain([path.at])
        }
        let ready = self
            .paths
            .iter()
            .enumerate()
            .filter(|(_, path)| path.waits_for.is_none() && !path.is_deferred);
        let (index, _) = ready.min_by(|a, b| place(a.1).cmp(place(b.1)))?;
        let mut path = self.paths.swap_remove(index);
        self.paths.retain(|other| {
            let joins = other.at == path.at
                && other.callers == path.callers
                && !matches!(other.waits_for, Some(Wait::Barrier(_)));
            path.lanes |= if joins { other.lanes } else { 0 };
            // Their frames differ only by what `alloca` has added.
            path.frame.bytes = path.frame.bytes.max(if joins { other.frame.bytes } else { 0 });
            !joins
        });
        Some(path)
    }
}
