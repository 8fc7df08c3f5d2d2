//! The host's side of `kernels/radix/hybrid/`. It queues every kernel, whatever the keys; those that
//! the plan on the device does not need return at once.

use super::adaptive;
use crate::sweep::Sweep;
use crate::tuning;
use bytemuck::NoUninit;
use gpusort_core::{Job, Layout, Result, Side, Task};
use gpusort_device::{Program, Properties};

/// Room for the kernels' `Plan`; `sample.cu` asserts that it is enough.
const PLAN_BYTES: usize = 24 << 10;

/// The dictionary's keys are counted as buckets, and so is the absence from it.
const FEWEST_COUNTERS: usize = 257;

/// The twin of `Buckets` in `plan.cuh`.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct Buckets {
    starts: u64,
    cursors: u64,
    coarse_cursors: u64,
    count: u32,
    fine_bits: u32,
}

/// The twin of `Level` in `partition.cu`.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct Level {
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

    pub fn run(&self, job: &mut Job) -> Result<Side> {
        let (stream, tuning) = (job.stream(), &self.tuning);
        let (device, gpu) = (stream.device(), stream.device().properties());
        let [sample, count, partition, finish, fallback] =
            self.programs().map(|program| device.module(&program));
        let (sample, count, partition) = (sample?, count?, partition?);
        let (finish, fallback) = (finish?, fallback?);

        let mut layout = Layout::default();
        let words = (self.buckets().max(FEWEST_COUNTERS) + 1).next_multiple_of(4);
        let plan = layout.add(PLAN_BYTES);
        let [starts, coarse_cursors, cursors] = [(); 3].map(|()| layout.add(4 * words));
        let sweep = self.fallback.lay_out(&mut layout);
        let zeroed_len = ((sweep.state.end - cursors.start) / 4) as u32;
        let memory = job.with_spare(layout.bytes())?;
        let [plan, starts, coarse_cursors, cursors] = [plan, starts, coarse_cursors, cursors]
            .map(|part| memory.workspace.slice().address() + part.start as u64);

        let (groups, fine_bits) = (self.groups as u32, self.fine_bits);
        let buckets =
            Buckets { starts, cursors, coarse_cursors, count: groups << fine_bits, fine_bits };
        let levels = [
            Level { segments: 1, digits: groups, shift: fine_bits, is_first: 1 },
            Level { segments: groups, digits: 1 << fine_bits, shift: 0, is_first: 0 },
        ];
        let ([keys, _], [spare, _]) = (memory.input.addresses(), memory.spare.addresses());
        let (len, order) = (self.task.len as u32, self.task.order().kernel_argument());
        let limits =
            [tuning.finish.block.tile.len(), tuning.largest_bucket].map(|keys| keys as u32);
        let tiles = self.task.len.div_ceil(tuning.partition.tile.len());
        let resident = tuning.finish.block.resident(gpu);

        // SAFETY: the arguments are each kernel's, the workspace was laid out for these buckets, and
        // the first kernel zeroes the cursors and the fallback's state, which lie together.
        unsafe {
            sample.kernel("hybrid_sample")?.launch(
                stream,
                1 + words.div_ceil(tuning::ZEROED_PER_BLOCK),
                &[
                    &keys,
                    &len,
                    &order,
                    &plan,
                    &buckets.count,
                    &tuning.rounds,
                    &cursors,
                    &zeroed_len,
                ],
            )?;
            count.kernel("hybrid_count")?.launch_chained(
                stream,
                tuning::counting_blocks(gpu, self.task.len),
                &[&keys, &len, &order, &plan, &buckets, &limits],
            )?;
            let (mut from, mut to) = (keys, spare);
            for level in &levels[..if fine_bits == 0 { 1 } else { 2 }] {
                partition.kernel("hybrid_partition")?.launch_chained(
                    stream,
                    (tiles + level.segments as usize - 1).min(tuning.partition.resident(gpu)),
                    &[&from, &to, &len, &order, &plan, &buckets, level],
                )?;
                (from, to) = (to, from);
            }
            finish.kernel("hybrid_finish")?.launch_chained(
                stream,
                self.buckets().min(tuning.finish_waves * resident),
                &[
                    &from,
                    &keys,
                    &len,
                    &order,
                    &plan,
                    &buckets,
                    &(tuning.prefetch_waves * resident as u32),
                ],
            )?;
            let kernel = fallback.kernel(adaptive::KERNEL)?;
            adaptive::launch(&self.fallback, kernel, stream, &memory, &sweep, Some(plan))?;
        }
        Ok(Side::Input)
    }
}
