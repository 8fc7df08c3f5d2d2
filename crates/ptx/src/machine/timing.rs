//! For a trace: which of a warp's instructions must wait for which, and what each takes of a multiprocessor.
//!
//! An instruction starts once its operands are ready, since ptxas reorders freely between branches. A branch or a
//! barrier holds up all that follows, and a load does not pass a store. The cycles here only decide which chain is
//! the longest. A model prices that chain's trips by its own card.

use super::block::Block;
use super::turn::Turn;
use super::warp::Wait;
use crate::code::{Access, Action, Collective, Lanes, Row, SINK, Step, Value, each};
use crate::counts::{BANKS, SECTOR_BYTES, Units, lanes_in, wavefronts};
use crate::types::Space;

/// From an instruction to one that needs its result, and to the next that does not.
const DEPENDENT_CYCLES: u64 = 4;
const ISSUE_CYCLES: u64 = 2;
/// For the next instruction to be fetched after a branch.
const BRANCH_CYCLES: u64 = 10;
/// A trip to shared memory or L1, and one to L2.
const NEAR_CYCLES: u64 = 30;
const FAR_CYCLES: u64 = 260;

/// A block's share of L1, as a direct-mapped cache of 64 KiB.
const L1_SECTORS: usize = 2048;
const SECTORS_A_LINE: u64 = 4;
/// What a multiprocessor exchanges with L2 in the time of one pass.
const SECTORS_A_PASS: u64 = 2;

/// Instructions of which each waited for the one before.
#[derive(Debug, Clone, Copy, Default)]
pub struct Chain {
    /// With those of its trips.
    cycles: u64,
    near_trips: u32,
    far_trips: u32,
}

impl Chain {
    pub fn later(self, other: Self) -> Self {
        if other.cycles > self.cycles { other } else { self }
    }

    fn after(self, cycles: u64) -> Self {
        Self { cycles: self.cycles + cycles, ..self }
    }

    fn after_trip(self, is_far: bool) -> Self {
        match is_far {
            true => Self { far_trips: self.far_trips + 1, ..self.after(FAR_CYCLES) },
            false => Self { near_trips: self.near_trips + 1, ..self.after(NEAR_CYCLES) },
        }
    }

    /// Its cycles of arithmetic, its near trips and its far ones.
    pub fn parts(self) -> [f64; 3] {
        let (near, far) = (u64::from(self.near_trips), u64::from(self.far_trips));
        [self.cycles - near * NEAR_CYCLES - far * FAR_CYCLES, near, far].map(|part| part as f64)
    }
}

/// What a warp has taken so far.
#[derive(Default, Clone, Copy)]
pub struct Spent {
    pub slots: u64,
    pub passes: u64,
    pub l2_sectors: u64,
    pub stored_lines: u64,
    /// Its last branch or barrier, before which nothing can start.
    pub floor: Chain,
    /// The latest start of an instruction, and the cycles of issuing those since the floor.
    latest: Chain,
    issuing: u64,
    /// The start of its last store to shared memory, and of its last elsewhere.
    stores: [Chain; 2],
}

#[derive(Default)]
pub struct Timing {
    pub spent: Spent,
    /// As it was when a loop last went round, unless the warp has stored or met a barrier since.
    lap: Option<Spent>,
    /// Of the running step.
    start: Chain,
    /// When each row has its value.
    ready: Vec<Chain>,
}

impl Timing {
    pub fn restart(&mut self) {
        if !self.ready.is_empty() {
            (self.spent, self.lap) = Default::default();
            self.ready.clear();
        }
    }

    /// How often a thread spins depends on the interpreter's schedule, so such a round is not counted.
    pub fn go_round(&mut self, is_spinning: bool) {
        if let Some(lap) = self.lap.filter(|_| is_spinning) {
            self.spent = lap;
            self.ready.fill(Chain::default());
        }
        self.lap = Some(self.spent);
    }

    fn give(&mut self, step: &Step, first_row: usize, ready: Chain) {
        for &register in step.to.iter().filter(|&&register| register != SINK) {
            self.ready[first_row + register as usize] = ready;
        }
    }
}

impl Block {
    /// The warps at this barrier go on together, once the last has come.
    pub fn time_barrier(&mut self, number: usize) {
        let is_there = |warp: &&mut super::warp::Warp| {
            warp.paths.iter().any(|path| path.waits_for == Some(Wait::Barrier(number)))
        };
        let arrivals = self.warps.iter_mut().filter(is_there).map(|warp| warp.timing.spent.floor);
        let last = arrivals.fold(Chain::default(), Chain::later).after_trip(false);
        self.warps.iter_mut().filter(is_there).for_each(|warp| warp.timing.spent.floor = last);
    }

    /// Puts a sector in its L1, and says whether it was there. The cache was an earlier block's, so a tag has this one's start.
    fn caches(&mut self, sector: u64) -> bool {
        self.l1.resize(L1_SECTORS, Default::default());
        let place = (sector ^ sector >> 11 ^ sector >> 22) as usize % L1_SECTORS;
        std::mem::replace(&mut self.l1[place], (sector, self.start)) == (sector, self.start)
    }
}

impl Turn<'_, '_> {
    /// Times a step that is about to be done. [`time_access`](Self::time_access) adds its use of memory.
    pub fn time_step(&mut self, step: &Step) {
        let exchanges = match step.action {
            Action::Collective(Collective::Shuffle(_) | Collective::Reduce(_)) => 1,
            // The hardware goes through the different values one by one.
            Action::Collective(Collective::Match { .. }) => {
                Units::of(self.row(step.from[1]), self.path.lanes, 1).len() as u64
            }
            _ => 0,
        };
        let (frame, timing, slots) =
            (self.path.frame, &mut self.warp.timing, u64::from(step.cost.slots));
        if timing.ready.len() < frame.first_row + frame.rows {
            timing.ready.resize(frame.first_row + frame.rows, Chain::default());
        }
        if let Action::Store(_) | Action::Barrier(_) = step.action {
            timing.lap = None;
        }
        let spent = &mut timing.spent;
        let start = step.from.iter().fold(spent.floor, |start, value| match value {
            Value::Register(row) => start.later(timing.ready[frame.first_row + *row as usize]),
            Value::Constant(_) => start,
        });
        spent.slots += slots;
        spent.passes += exchanges;
        spent.issuing += ISSUE_CYCLES * slots;
        spent.latest = spent.latest.later(start);
        let holds_up = match step.action {
            // ptxas predicates a guarded instruction, which then needs no branch.
            Action::Branch(_) | Action::Jump(_) => step.is_counted,
            Action::Call(_) | Action::Return | Action::Exit => true,
            Action::Barrier(_) | Action::Fence => true,
            _ => false,
        };
        if holds_up {
            let issued = spent.floor.after(std::mem::take(&mut spent.issuing));
            spent.floor = issued.later(spent.latest).after(BRANCH_CYCLES);
            if let Action::Fence = step.action {
                spent.floor = spent.floor.after_trip(true);
            }
        }
        let ready = match exchanges {
            0 => start.after(DEPENDENT_CYCLES * slots),
            _ => start.after_trip(false).after(DEPENDENT_CYCLES * (exchanges - 1)),
        };
        timing.start = start;
        timing.give(step, frame.first_row, ready);
    }

    /// Times the running step's load, store or atomic, in which each lane uses `bytes`.
    pub fn time_access(&mut self, step: &Step, access: &Access, addresses: &Row, bytes: u64) {
        // Constants come with their instruction, and a function's arguments are in registers.
        if matches!(access.space, Space::Constant | Space::Parameter) {
            return;
        }
        let [global, shared, local] = [Space::Global, Space::Shared, Space::Local]
            .map(|space| lanes_in(addresses, self.path.lanes, access.space, space));
        let is_load = matches!(step.action, Action::Load(_));
        let (mut passes, l2_sectors) = self.global_passes(step, access, addresses, global);
        if shared != 0 {
            passes += self.shared_passes(step, addresses, shared, bytes);
        }
        if local != 0 {
            // Local memory is interleaved, so lanes with the same index share a line.
            let local_passes = Units::of(addresses, local, bytes).len() as u64 * bytes.div_ceil(4);
            self.tally().into_iter().for_each(|tally| tally.local_passes += local_passes);
            passes += local_passes;
        }

        let timing = &mut self.warp.timing;
        let (spent, extra) = (&mut timing.spent, ISSUE_CYCLES * passes.saturating_sub(1));
        let last_store = &mut spent.stores[usize::from(shared == 0)];
        let start =
            if step.cost.is_read_only { timing.start } else { timing.start.later(*last_store) };
        if !is_load {
            *last_store = start;
        }
        spent.passes += passes;
        spent.l2_sectors += l2_sectors;
        spent.issuing += extra;
        spent.latest = spent.latest.later(start);
        timing.give(step, self.path.frame.first_row, start.after_trip(l2_sectors > 0).after(extra));
    }

    /// Also gives the sectors that go to L2 or come from it.
    fn global_passes(
        &mut self,
        step: &Step,
        access: &Access,
        addresses: &Row,
        lanes: Lanes,
    ) -> (u64, u64) {
        let Some(tracer) = self.grid.machine.tracer.as_mut().filter(|_| lanes != 0) else {
            return (0, 0);
        };
        let (sectors, mut l2_sectors) = (Units::of(addresses, lanes, SECTOR_BYTES), 0);
        let is_load = matches!(step.action, Action::Load(_));
        for &sector in sectors.iter() {
            // L1 writes through, and a strong access goes past it.
            if access.is_strong || !self.block.caches(sector) || !is_load {
                tracer.touch(sector, !is_load);
                l2_sectors += 1;
            }
        }
        if let Action::Atomic(..) = step.action {
            // The compiler has one lane act for a warp whose lanes all have one address.
            let is_uniform = Units::of(addresses, lanes, 1).len() == 1;
            for &sector in sectors.iter() {
                let within = || each(lanes).filter(|&it| addresses[it] / SECTOR_BYTES == sector);
                let rivals = |lane| within().filter(|&it| addresses[it] == addresses[lane]).count();
                let most = if is_uniform { 1 } else { within().map(rivals).max().unwrap_or(0) };
                tracer.contend(sector, most as u64);
            }
        }
        let lines =
            sectors.chunk_by(|a, b| a / SECTORS_A_LINE == b / SECTORS_A_LINE).count() as u64;
        self.warp.timing.spent.stored_lines += if is_load { 0 } else { lines };
        (lines.max(l2_sectors / SECTORS_A_PASS), l2_sectors)
    }

    fn shared_passes(&mut self, step: &Step, addresses: &Row, lanes: Lanes, bytes: u64) -> u64 {
        let plain = |is_load| wavefronts(addresses, lanes, bytes, is_load).0;
        let Action::Atomic(..) = step.action else {
            return plain(matches!(step.action, Action::Load(_)));
        };
        // An atomic reads and writes, and a bank serves its lanes one by one. Only lanes that count are served together.
        let operands = self.row(step.from[1]);
        let counts = each(lanes).all(|lane| operands[lane] == 1) && !self.is_result_used(step);
        let mut demands = [0; BANKS];
        each(lanes).for_each(|lane| demands[addresses[lane] as usize / 4 % BANKS] += 1);
        let rounds = if counts { plain(false) } else { demands.into_iter().max().unwrap_or(0) };
        self.tally().into_iter().for_each(|tally| tally.contended_passes += 2 * (rounds - 1));
        2 * rounds
    }
}
