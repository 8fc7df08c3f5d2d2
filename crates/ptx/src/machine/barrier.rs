//! A block's barriers.

use super::block::{Block, Gathering};
use super::grid::Grid;
use super::turn::{Flow, Turn};
use super::warp::Wait;
use crate::code::{Action, Barrier, LANES, Step, each, lanes_where};
use crate::{Flaw, Result, Stop};
use std::ops::ControlFlow::{Break, Continue};

impl Turn<'_, '_> {
    pub fn arrive_at_barrier(&mut self, step: &Step, barrier: Barrier) -> Flow {
        let (first, lanes) = (self.first_lane(), self.path.lanes);
        let [number, expected] = [0, 1].map(|operand| self.row(step.from[operand])[first] as u32);
        let (number, agreeing) = (
            number as usize % self.block.barriers.len(),
            lanes_where(self.row(step.from[2])) & lanes,
        );
        let gathering = &mut self.block.barriers[number];
        // A given count is of whole warps.
        gathering.arrived += if expected != 0 && lanes == self.warp.live {
            LANES as u32
        } else {
            lanes.count_ones()
        };
        gathering.agreeing += agreeing.count_ones();
        gathering.expected = expected;
        if let Some(tally) = self.tally() {
            tally.barriers += 1;
        }
        if let Barrier::Arrive = barrier {
            self.path.at += 1;
            return Continue(());
        }
        self.path.waits_for = Some(Wait::Barrier(number));
        Break(())
    }
}

impl Grid<'_> {
    /// Lets the threads go on from every barrier that is complete. Fails if they all wait and none is.
    pub fn open_barriers(&mut self, block: &mut Block) -> Result<()> {
        let mut is_stuck = block.live_threads > 0;
        for number in 0..block.barriers.len() {
            let Gathering { arrived, expected, .. } = block.barriers[number];
            if arrived > 0 && arrived >= if expected == 0 { block.live_threads } else { expected } {
                self.open(block, number);
            }
        }
        let paths =
            || block.warps.iter().flat_map(|warp| warp.paths.iter().map(move |path| (warp, path)));
        is_stuck &= paths().all(|(_, path)| matches!(path.waits_for, Some(Wait::Barrier(_))));
        let Some((warp, path)) = paths().next().filter(|_| is_stuck) else { return Ok(()) };
        let deed = "waits for ever, since the block's other threads wait at another barrier or have exited".into();
        Err(Stop::Endless(
            self.finding(Flaw::Unreached, path.at, warp.first_of(path.lanes), deed).to_string(),
        ))
    }

    fn open(&mut self, block: &mut Block, number: usize) {
        let (gathering, time) = (std::mem::take(&mut block.barriers[number]), self.tick());
        if self.machine.is_tracing() {
            block.time_barrier(number);
        }
        // The step that the first thread waits at, and a thread that is elsewhere.
        let (mut place, mut absent) = (None, None);
        for warp in &mut block.warps {
            if warp.live != warp.lanes {
                absent = Some((warp.first_of(warp.lanes & !warp.live), None));
            }
            let waiting =
                warp.paths.iter_mut().filter(|path| path.waits_for == Some(Wait::Barrier(number)));
            for path in waiting {
                let (step, place) = (&self.code.steps[path.at], *place.get_or_insert(path.at));
                if place != path.at && self.code.steps[place].line != step.line {
                    absent = Some((warp.first_thread + path.lanes.trailing_zeros(), Some(path.at)));
                }
                if let Action::Barrier(Barrier::Wait(reduce)) = step.action
                    && step.to[0] != crate::code::SINK
                {
                    let row = &mut warp.storage.rows[path.frame.first_row + step.to[0] as usize];
                    each(path.lanes)
                        .for_each(|lane| row[lane] = reduce(gathering.agreeing, gathering.arrived));
                }
                (path.at, path.waits_for, warp.barrier) = (path.at + 1, None, time);
            }
        }
        // A GPU goes on all the same, but the barrier may not order what it was meant to.
        if let (0, Some(place), Some((thread, elsewhere))) = (gathering.expected, place, absent)
            && self.is_news(Flaw::Unreached, place)
        {
            let deed = elsewhere.map_or("had exited, while others waited there".into(), |at| {
                format!("was at the barrier at {} instead", self.code.steps[at].line)
            });
            self.report(self.finding(Flaw::Unreached, place, thread, deed));
        }
    }
}
