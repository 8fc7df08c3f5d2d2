//! The paths of `radix`, and the host's choice between them.

pub mod adaptive;
pub mod counting;
pub mod one_block;
pub mod plan;
pub mod sample_sort;
#[cfg(all(test, target_os = "linux"))]
mod tests;

use crate::sweep::Sweep;
use crate::tuning;
use counting::Counting;
use gpusort_core::{Job, Result, Side, Task};
use gpusort_device::{Program, Properties};
use gpusort_keys::ValueType;
use one_block::OneBlock;
use sample_sort::SampleSort;

#[derive(Debug, Clone)]
pub enum Path {
    /// A short array, sorted in one block's shared memory.
    OneBlock(OneBlock),
    /// Bare keys of 8 or 16 bits, which only need counting.
    Counting(Counting),
    /// Bare keys of 32 or 64 bits, split into buckets that each fit a block.
    SampleSort(SampleSort),
    /// Everything else: a stable radix sort that skips the digits in which all keys agree.
    Adaptive(Sweep),
}

/// Whether keys that tie are the same in every bit, so that no order among them can be seen.
fn ties_are_alike(task: &Task) -> bool {
    task.value == ValueType::None && task.orders_whole_keys()
}

fn suits_buckets(task: &Task) -> bool {
    ties_are_alike(task) && task.key.bytes() >= 4
}

impl Path {
    pub fn choose(device: &Properties, task: Task) -> Self {
        let stable = || Self::Adaptive(Sweep::new(device, task));
        if suits_buckets(&task) {
            return match OneBlock::bucket(device, task) {
                Some(block) => Self::OneBlock(block),
                None => SampleSort::new(device, task).map_or_else(stable, Self::SampleSort),
            };
        }
        match OneBlock::tile(task) {
            Some(block) => Self::OneBlock(block),
            None if ties_are_alike(&task) => {
                Counting::new(device, task).map_or_else(stable, Self::Counting)
            }
            None => stable(),
        }
    }

    pub fn programs(&self) -> Vec<Program> {
        match self {
            Self::OneBlock(block) => vec![block.program()],
            Self::Counting(counting) => vec![counting.program()],
            Self::SampleSort(sort) => sort.programs(),
            Self::Adaptive(sweep) => vec![adaptive::program(sweep)],
        }
    }

    pub fn run(&self, job: &mut Job) -> Result<Side> {
        match self {
            Self::OneBlock(block) => block.run(job),
            Self::Counting(counting) => counting.run(job),
            Self::SampleSort(sort) => sort.run(job),
            Self::Adaptive(sweep) => adaptive::run(sweep, job),
        }
    }
}

/// The lengths after which the path or its tuning changes.
pub fn boundaries(device: &Properties, task: &Task) -> Vec<usize> {
    let mut lens = tuning::sweep_boundaries(device, task);
    if suits_buckets(task) {
        lens.extend(tuning::one_bucket(device, task).map(|bucket| bucket.capacity()));
        lens.extend(tuning::sample_sort_boundaries(device, task));
    } else {
        lens.extend(tuning::one_tile(task).map(|tile| tile.len()));
        lens.extend(ties_are_alike(task).then(|| tuning::counting(device, task).above));
    }
    lens
}
