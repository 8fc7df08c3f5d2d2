//! Running one warp until it waits, ends or has had its share.

use super::block::Block;
use super::grid::{Grid, coordinates};
use super::races::BLOCK_STRIDE;
use super::warp::{Path, STACK_SLACK, Warp};
use crate::code::{Action, Code, LANES, Lanes, Row, SINK, Special, Step, Value, each, lanes_where};
use crate::types::Space;
use crate::{Flaw, Result, Stop, Tally};
use std::ops::ControlFlow::{self, Break, Continue};

/// The instructions after which a warp gives way, at the end of a loop.
const SHARE: u64 = 4096;
/// CUDA's default stack, and a larger one for kernels that make calls: frames here are not a GPU's.
const STACK_BYTES: [usize; 2] = [1 << 10, 16 << 10];

/// Why a warp's turn ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pause {
    /// It could not run at all.
    Blocked,
    Working,
    /// It polls memory, and so may be waiting for another.
    Polling,
    /// It polls the same addresses again, and nothing has changed.
    Spinning,
}

pub struct Turn<'a, 'b> {
    pub grid: &'a mut Grid<'b>,
    pub code: &'a Code,
    pub block: &'a mut Block,
    pub warp: &'a mut Warp,
    /// The running one, which is not among the warp's.
    pub path: Path,
    /// The machine's count of instructions at which the turn is over.
    pub end: u64,
    /// The grid's count of changes when a loop last went round.
    changes: u64,
    pause: Pause,
}

/// Whether the running path goes on, or the warp must choose again.
pub type Flow = ControlFlow<()>;

impl Turn<'_, '_> {
    pub fn take(grid: &mut Grid, block: &mut Block, warp: &mut Warp) -> Result<Pause> {
        if warp.nap > 0 {
            warp.nap -= 1;
            return Ok(Pause::Working);
        }
        if warp.live == 0 {
            return Ok(Pause::Blocked);
        }
        let code = grid.code.clone();
        if warp.storage.rows.is_empty() {
            let frames: usize =
                code.functions.values().chain([&code.entry]).map(|it| it.frame_bytes).sum();
            let stack = STACK_BYTES[usize::from(!code.functions.is_empty())]
                .max(2 * grid.launch.stack_bytes);
            warp.storage = grid.machine.spares.storage.pop().unwrap_or_default();
            warp.storage.rows.resize(code.entry.registers, [0; LANES]);
            if warp.storage.stacks.len() != LANES * (STACK_SLACK + frames + stack) {
                warp.storage.stacks = vec![0; LANES * (STACK_SLACK + frames + stack)];
            }
        }
        let (end, changes, path) =
            (grid.machine.instructions + SHARE, grid.changes, Path::default());
        let mut turn =
            Turn { grid, code: &code, block, warp, path, end, changes, pause: Pause::Blocked };
        turn.run()?;
        let pause = turn.pause;
        warp.instructions += grid.machine.instructions - (end - SHARE);
        if let Some(watch) = &mut grid.machine.watch {
            watch.busiest_warp = watch.busiest_warp.max(warp.instructions);
        }
        if warp.live == 0 {
            grid.machine.spares.storage.push(std::mem::take(&mut warp.storage));
        }
        Ok(pause)
    }

    fn run(&mut self) -> Result<()> {
        while self.warp.nap == 0 && self.grid.machine.instructions < self.end {
            if let Some(path) = self.warp.next_path() {
                (self.path, self.pause) = (path, Pause::Working);
                while self.step()?.is_continue() {}
                if self.path.lanes != 0 {
                    self.warp.paths.push(std::mem::take(&mut self.path));
                }
            } else if !self.join_across_paths() {
                // Every path has had its chance.
                self.warp.paths.iter_mut().for_each(|path| path.is_deferred = false);
                break;
            }
        }
        Ok(())
    }

    #[inline]
    pub fn row(&self, value: Value) -> &Row {
        match value {
            Value::Register(register) => {
                &self.warp.storage.rows[self.path.frame.first_row + register as usize]
            }
            Value::Constant(constant) => &self.code.constants[constant as usize],
        }
    }

    /// Writes a register in the running path's lanes.
    #[inline]
    pub fn write(&mut self, register: u32, values: &Row) {
        let row = &mut self.warp.storage.rows[self.path.frame.first_row + register as usize];
        if self.path.lanes == self.warp.live {
            *row = *values;
        } else if register != SINK {
            each(self.path.lanes).for_each(|lane| row[lane] = values[lane]);
        }
    }

    /// The running step's counts, if the machine is counting.
    #[inline]
    pub fn tally(&mut self) -> Option<&mut Tally> {
        self.grid.notes.tallies.get_mut(self.path.at)
    }

    pub fn fault(&self, flaw: Flaw, lane: usize, deed: String) -> Stop {
        Stop::Fault(
            self.grid
                .finding(flaw, self.path.at, self.warp.first_thread + lane as u32, deed)
                .into(),
        )
    }

    pub fn first_lane(&self) -> usize {
        self.path.lanes.trailing_zeros() as usize % LANES
    }

    /// Counts the running step, which is about to be done.
    #[inline]
    pub fn count(&mut self, step: &Step) {
        self.grid.machine.instructions += 1;
        let (active, all) = (self.path.lanes, self.warp.lanes);
        let Some(tally) = self.tally() else { return };
        if step.is_counted {
            tally.instructions += 1;
            tally.active_lanes += u64::from(active.count_ones());
            tally.diverged_lanes += u64::from((all & !active).count_ones());
        }
        if self.grid.machine.is_tracing() {
            self.time_step(step);
        }
    }

    #[inline]
    fn step(&mut self) -> Result<Flow> {
        let step = &self.code.steps[self.path.at];
        if let Action::Collective(collective) = &step.action {
            return Ok(self.arrive_at_collective(step, collective));
        }
        self.count(step);
        match &step.action {
            Action::Compute(compute) => {
                let [a, b, c, d, _] = step.from;
                let results = compute([self.row(a), self.row(b), self.row(c), self.row(d)]);
                self.write(step.to[0], &results);
            }
            Action::Read(special) => self.write(step.to[0], &self.special(*special)),
            Action::Load(access) => return self.load(step, access).map(|()| self.after_access()),
            Action::Store(access) => return self.store(step, access).map(|()| self.after_access()),
            Action::Atomic(access, combine) => {
                return self.atomic(step, access, combine).map(|()| self.after_access());
            }
            Action::Copying(copying) => self.copying(step, *copying)?,
            Action::Fence => self.fence(),
            Action::Stack(change) => self.change_stack(step, *change)?,
            Action::Sleep => self.path.polls[0] |= 1,
            Action::Barrier(barrier) => return Ok(self.arrive_at_barrier(step, *barrier)),
            Action::Branch(targets) => return Ok(self.branch(step, *targets)),
            Action::Jump(target) => return Ok(self.jump(*target as usize)),
            Action::Call(call) => return self.call(step, call).map(Break),
            Action::Return => return Ok(self.leave_function()),
            Action::Builtin(builtin, call) => self.builtin(*builtin, call)?,
            Action::Exit => {
                self.block.live_threads -= self.path.lanes.count_ones();
                self.warp.live &= !std::mem::take(&mut self.path.lanes);
                if self.warp.live == 0 && !self.block.copies.is_empty() {
                    self.finish_own_copies()?;
                }
                return Ok(Break(()));
            }
            Action::Trap => {
                return Err(self.fault(Flaw::Trap, self.first_lane(), "stopped the kernel".into()));
            }
            Action::Unknown(lack) => {
                let (kernel, line) = (&self.code.name, &step.line);
                return Err(Stop::Unsupported(format!(
                    "it does not know {lack}, in kernel {kernel} at {line}"
                )));
            }
            Action::Collective(_) => {}
        }
        self.path.at += 1;
        Ok(Continue(()))
    }

    pub fn fence(&mut self) {
        let time = self.grid.tick();
        self.grid.fences.insert(self.warp.first_thread / BLOCK_STRIDE, time);
    }

    /// After a step that has raced, the warp often sleeps, so that others get between it and its next step.
    #[inline]
    fn after_access(&mut self) -> Flow {
        self.path.at += 1;
        if self.grid.notes.is_racy.get(self.path.at - 1) == Some(&true) {
            self.warp.nap = self.grid.machine.dice.below(8).saturating_sub(3);
        }
        if self.warp.nap > 0 { Break(()) } else { Continue(()) }
    }

    fn branch(&mut self, step: &Step, [yes, no]: [u32; 2]) -> Flow {
        let taken: Lanes = lanes_where(self.row(step.from[0])) & self.path.lanes;
        let diverges = taken != 0 && taken != self.path.lanes;
        if let Some(tally) = self.tally().filter(|_| step.is_counted) {
            tally.branches += 1;
            tally.divergent_branches += u64::from(diverges);
        }
        if diverges {
            self.warp.paths.push(Path {
                at: no as usize,
                lanes: self.path.lanes & !taken,
                ..self.path.clone()
            });
            self.path.lanes = taken;
        }
        self.jump(if taken != 0 { yes } else { no } as usize)
    }

    #[inline]
    fn jump(&mut self, target: usize) -> Flow {
        if std::mem::replace(&mut self.path.at, target) >= target {
            self.go_round()?;
        }
        if self.warp.paths.is_empty() { Continue(()) } else { Break(()) }
    }

    /// At the end of a loop, gives way if it is waiting or has run for long.
    fn go_round(&mut self) -> Flow {
        let [polls, earlier_polls] = self.path.polls;
        let is_unchanged =
            std::mem::replace(&mut self.changes, self.grid.changes) == self.grid.changes;
        let is_spinning = polls != 0 && polls == earlier_polls && is_unchanged;
        if self.grid.machine.is_tracing() {
            self.warp.timing.go_round(is_spinning);
        }
        let is_over = self.grid.machine.instructions >= self.end;
        self.path.polls = [0, if polls == 0 { earlier_polls } else { polls }];
        if is_spinning || (is_over && self.path.polls[1] != 0) {
            self.path.is_deferred = true;
            self.pause = if is_spinning { Pause::Spinning } else { Pause::Polling };
        }
        if is_spinning || is_over { Break(()) } else { Continue(()) }
    }

    fn special(&self, special: Special) -> Row {
        let (launch, multiprocessors) =
            (self.grid.launch, u64::from(self.grid.machine.settings.multiprocessors));
        let first = u64::from(self.warp.first_thread % BLOCK_STRIDE);
        let from = |first: u64| std::array::from_fn(|lane| first + lane as u64);
        [match special {
            Special::Lane => return from(0),
            Special::Thread(0) if launch.block[1..] == [1, 1] => return from(first),
            Special::Thread(axis) => {
                return from(first).map(|thread| coordinates(thread, launch.block)[axis]);
            }
            Special::BlockSize(axis) => launch.block[axis].into(),
            Special::Block(axis) => self.block.index[axis],
            Special::GridSize(axis) => launch.grid[axis].into(),
            Special::Warp => first / LANES as u64,
            Special::ActiveLanes => self.path.lanes.into(),
            Special::Multiprocessor => self.block.number % multiprocessors,
            Special::Multiprocessors => multiprocessors,
            Special::Clock => self.grid.machine.instructions,
            Special::Frame => Space::LOCAL + self.path.frame.first_byte as u64,
            Special::DynamicShared => {
                Space::FIRST_SHARED + self.grid.dynamic_shared_offset() as u64
            }
            Special::DynamicSharedBytes => launch.shared_bytes as u64,
            Special::GridBarrier => self.grid.barrier_address,
        }; LANES]
    }
}
