//! A sweep's runs on the emulator, as the parent process asks for them.

use crate::cell::Problem;
use crate::worker::{Reply, Request, Worker};
use crate::{Cell, Status, Sweep};
use gpusort_core::Info;
use rayon::prelude::*;

/// Several tiles for most sorts, and still quick for a quadratic one.
const FEWEST_KEYS: usize = 1 << 12;
/// The interpreter keeps some 40 bytes of history for each word that a kernel touches.
const MOST_KEYS: usize = 1 << 24;
const STEP: usize = 4;
/// On fewer keys a sort's fixed costs hide its growth, so the last run predicts nothing.
const PREDICTIVE_KEYS: usize = 1 << 16;

impl Sweep {
    /// Runs each of `sorts` on the emulator, on the sweep's first kind of input. If its kernels can be counted, it
    /// goes on to longer inputs while a run takes at most `instructions`. It calls `done` after each sort.
    pub fn emulate(&self, sorts: &[&Info], instructions: u64, done: impl Fn() + Sync) -> Vec<Cell> {
        let Some(&first) = self.problems().first() else { return Vec::new() };
        let runs = |sort: &&Info| {
            let cells = self.emulate_one(sort, first, instructions);
            done();
            cells
        };
        sorts.par_iter().with_max_len(1).flat_map_iter(runs).collect()
    }

    /// Ascending. They are counted down from the sweep's longest, so that some of them are timed too.
    fn emulated_lengths(&self) -> Vec<usize> {
        let longest = self.sizes.iter().copied().max();
        let shorter = |&len: &usize| Some(len / STEP).filter(|&len| len >= FEWEST_KEYS);
        let mut lengths = Vec::from_iter(std::iter::successors(longest, shorter));
        lengths.retain(|&len| len <= MOST_KEYS);
        lengths.reverse();
        lengths
    }

    fn emulate_one(&self, sort: &Info, problem: Problem, instructions: u64) -> Vec<Cell> {
        let mut worker = Worker::with_keys(self.own_keys.as_ref().map_or(&[], |own| own.1.bytes()));
        let mut cells: Vec<Cell> = Vec::new();
        for len in self.emulated_lengths() {
            if let Some(last) = cells.last() {
                let Some(counts) = last.counts.filter(|_| last.status == Status::Ok) else { break };
                let growth = sort.growth.work(len) / sort.growth.work(last.n);
                if last.n >= PREDICTIVE_KEYS
                    && counts.instructions as f64 * growth > instructions as f64
                {
                    break;
                }
            }
            let problem = problem.with_len(len);
            let blank = self.blank(sort, problem);
            let request = Request::Emulate { blank: blank.clone().into(), problem, instructions };
            let cell = match worker.ask(&request) {
                Ok(Reply::Measured(cell)) => *cell,
                Ok(Reply::Unavailable(reason)) => blank.ended(Status::Skipped, reason),
                Ok(other) => blank.ended(Status::Failed, format!("the worker replied {other:?}")),
                Err(reason) => blank.ended(Status::Failed, reason),
            };
            if cell.status == Status::Skipped && !cells.is_empty() {
                break;
            }
            cells.push(cell);
        }
        cells
    }
}
