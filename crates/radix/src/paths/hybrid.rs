//! The host's side of `kernels/radix/hybrid/`. It queues every kernel, whatever the keys; those that
//! the plan on the device does not need return at once.

use super::adaptive;
use crate::sweep::{Parts, Sweep};
use crate::tuning;
use bytemuck::NoUninit;
use gpusort_core::{Job, Layout, Result, Side, Task};
use gpusort_device::{Kernel, Program, Properties};
use std::ops::Range;

/// Room for the kernels' `Plan`; `sample.cu` asserts that it is enough.
const PLAN_BYTES: usize = 24 << 10;

/// The dictionary's keys are counted as buckets, and so is the absence from it.
const FEWEST_COUNTERS: usize = 257;

/// The twin of `Buckets` in `plan.cuh`.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct Buckets {
    starts: u64,
    counts: u64,
    oversized: u64,
    count: u32,
    capacity: u32,
}

/// The twin of `Level` in `partition.cu`.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct Level {
    cursors: u64,
    segments: u32,
    digits: u32,
    shift: u32,
    is_first: u32,
}

#[derive(Debug, Clone)]
pub struct Hybrid {
    pub task: Task,
    pub tuning: tuning::Hybrid,
    /// The first level splits the keys this many ways.
    pub groups: usize,
    /// The second splits each group into 2 to this power; with 0 there is no second level.
    pub fine_bits: u32,
    pub fallback: Sweep,
}

impl Hybrid {
    /// None if there are too many keys for the most buckets that can be counted.
    pub fn new(device: &Properties, task: Task) -> Option<Self> {
        tuning::hybrid(device, &task).map(|tuning| Self::tuned(device, task, tuning))
    }

    pub fn tuned(device: &Properties, task: Task, tuning: tuning::Hybrid) -> Self {
        let wanted = task.len.div_ceil(tuning.mean_bucket).clamp(2, tuning.most_buckets);
        let two_levels = wanted > tuning.partition.tile.threads as usize;
        let fine_bits = if two_levels { wanted.ilog2().div_ceil(2) } else { 0 };
        let groups = wanted.div_ceil(1 << fine_bits).min(tuning.most_buckets >> fine_bits);
        Self { task, tuning, groups, fine_bits, fallback: Sweep::new(device, task) }
    }

    pub fn buckets(&self) -> usize {
        self.groups << self.fine_bits
    }

    pub fn programs(&self) -> [Program; 5] {
        let (file, tuning) = (|path| self.task.specialise(Program::built_in(path)), &self.tuning);
        [
            file("radix/hybrid/sample.cu")
                .define("SAMPLE_ITEMS", tuning.sample_items)
                .define("PLAN_BYTES", PLAN_BYTES as u32),
            file("radix/hybrid/count.cu").define("MAX_BUCKETS", tuning.most_buckets as u32),
            (tuning.partition.shape(file("radix/hybrid/partition.cu")))
                .define("COUNTERS_PER_THREAD", tuning.counters_per_thread),
            tuning.finish.shape(file("radix/hybrid/finish.cu")),
            adaptive::program(&self.fallback),
        ]
    }

    /// The plan, the starts, the oversized buckets, the counts and both levels' cursors; then the
    /// fallback's parts.
    pub fn lay_out(&self, layout: &mut Layout) -> ([Range<usize>; 6], Parts) {
        let words = (self.buckets().max(FEWEST_COUNTERS) + 1).next_multiple_of(4);
        let sizes = [PLAN_BYTES, 4 * words, 4 * words, 4 * words, 4 * self.groups, 4 * words];
        (sizes.map(|bytes| layout.add(bytes)), self.fallback.lay_out(layout))
    }

    pub fn run(&self, job: &mut Job) -> Result<Side> {
        let (stream, tuning) = (job.stream(), &self.tuning);
        let (device, gpu) = (stream.device(), stream.device().properties());
        let [sample, count, partition, finish, fallback] =
            self.programs().map(|program| device.module(&program));
        let (sample, count, partition) = (sample?, count?, partition?);
        let (finish, fallback) = (finish?, fallback?);

        let mut layout = Layout::default();
        let (parts, sweep) = self.lay_out(&mut layout);
        let ends_in_spare = job.ends_in_spare();
        let memory = job.with_spare(layout.bytes())?;
        let address = |offset: usize| memory.workspace.slice().address() + offset as u64;
        let [plan, starts, oversized, counts, coarse, fine] = parts.map(|part| address(part.start));
        let zeroed_len = (address(sweep.state.end) - counts) as usize / 4;

        let (groups, fine_bits) = (self.groups as u32, self.fine_bits);
        let capacity = tuning.finish.block.tile.len() as u32;
        let buckets = Buckets { starts, counts, oversized, count: groups << fine_bits, capacity };
        let levels = [
            Level { cursors: coarse, segments: 1, digits: groups, shift: fine_bits, is_first: 1 },
            Level {
                cursors: fine,
                segments: groups,
                digits: 1 << fine_bits,
                shift: 0,
                is_first: 0,
            },
        ];
        let ([keys, _], [spare, _]) = (memory.input.addresses(), memory.spare.addresses());
        let (len, order) = (self.task.len as u32, self.task.order().kernel_argument());
        let tiles = self.task.len.div_ceil(tuning.partition.tile.len());

        // SAFETY: the arguments are each kernel's, the workspace was laid out for these buckets, and
        // the first kernel zeroes the counts, the cursors and the fallback's state, which lie together.
        unsafe {
            sample.kernel("hybrid_sample")?.launch(
                stream,
                1 + zeroed_len.div_ceil(tuning::ZEROED_PER_BLOCK),
                &[
                    &keys,
                    &len,
                    &order,
                    &plan,
                    &buckets.count,
                    &tuning.rounds,
                    &counts,
                    &(zeroed_len as u32),
                ],
            )?;
            count.kernel("hybrid_count")?.launch_chained(
                stream,
                tuning::counting_blocks(gpu, self.task.len),
                &[&keys, &len, &order, &plan, &buckets, &(tuning.largest_bucket as u32)],
            )?;
            let (mut from, mut to) = (keys, spare);
            for level in &levels[..if fine_bits == 0 { 1 } else { 2 }] {
                let chained = level.is_first == 0 || tuning.chains_partition;
                let launch = if chained { Kernel::launch_chained } else { Kernel::launch };
                launch(
                    partition.kernel("hybrid_partition")?,
                    stream,
                    (tiles + level.segments as usize - 1).min(tuning.partition.resident(gpu)),
                    &[&from, &to, &len, &order, &plan, &buckets, level],
                )?;
                (from, to) = (to, from);
            }
            finish.kernel("hybrid_finish")?.launch_chained(
                stream,
                self.buckets(),
                &[&from, if ends_in_spare { &spare } else { &keys }, &len, &order, &plan, &buckets],
            )?;
            let kernel = fallback.kernel(adaptive::KERNEL)?;
            adaptive::launch(&self.fallback, kernel, stream, &memory, &sweep, Some(plan))?;
            if ends_in_spare {
                let (kernel, blocks) =
                    (finish.kernel("hybrid_bring_over")?, tuning.finish.block.resident(gpu));
                kernel.launch_chained(stream, blocks, &[&keys, &spare, &len, &plan])?;
            }
        }
        Ok(if ends_in_spare { Side::Spare } else { Side::Input })
    }
}
