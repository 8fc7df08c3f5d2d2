//! The long segments of a segmented sort, at `radix`'s speed.
//!
//! A segment that fits a block is one bucket of the stable sample sort. A longer one is one of its groups.
//! Beyond about a million keys, a segment fills the GPU by itself, and `radix` sorts it as an array.

use crate::paths::plan::{Moving, Plan, STATUS_BYTES};
use crate::paths::{Path, stable};
use crate::tuning::{self, Items};
use bytemuck::NoUninit;
use gpusort_core::{Job, Layout, Numbering, Result, Segments, Task};
use gpusort_device::{Argument, Kernel, Program, Properties, SliceMut, Stream};
use std::ops::Range;

/// The size of `Segment` in `kernels/radix/stable/segments.cuh`.
const SEGMENT_BYTES: usize = 16;

/// The twin of `SegmentLists` in that file.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct SegmentLists {
    buckets: u64,
    groups: u64,
    above: u32,
    capacity: u32,
    longest: u32,
    padding: u32,
}

/// Which segments the caller need not sort: the twin of `Elsewhere` in `kernels/segmented/classify.cu`.
#[derive(Debug, Clone, Copy, NoUninit)]
#[repr(C)]
pub struct Elsewhere {
    above: u64,
    gave_up: u64,
    groups_above: u64,
    groups_end: u64,
}

impl Elsewhere {
    /// The caller sorts them all.
    pub const NONE: Self = Self { above: u64::MAX, gave_up: 0, groups_above: 0, groups_end: 0 };
}

/// One kernel, in the order in which they run.
#[derive(Debug, Clone, Copy)]
enum Step {
    List,
    SortBuckets,
    Split(tuning::Level),
    Partition(tuning::Level),
    Finish(tuning::SampleSort),
}

/// How the long ones among some segments are sorted.
#[derive(Debug)]
pub struct LongSegments {
    task: Task,
    tuning: tuning::Segments,
    /// The most segments that can be buckets, and groups.
    most_buckets: usize,
    most_groups: usize,
    /// Those that are sorted as arrays.
    arrays: Vec<(Range<usize>, Path)>,
}

/// Their part of the workspace. It holds offsets, and not addresses.
pub struct Workspace {
    plan: Plan,
    most_jobs: usize,
    lists: [usize; 2],
}

impl LongSegments {
    /// For those of the `segments` that have more than `above` keys. None if the caller must sort them all.
    pub fn new(device: &Properties, task: Task, segments: &Segments, above: usize) -> Option<Self> {
        // The kernels' indices have 32 bits, and may run a tile past the end.
        if task.len > u32::MAX as usize - (1 << 16) {
            return None;
        }
        let items = Items { is_stable: true, ..Items::of(&task) };
        let tuning = tuning::segments(device, items, above, segments.longest())?;
        let mut this = Self { task, tuning, most_buckets: 0, most_groups: 0, arrays: Vec::new() };

        let path =
            |keys: Range<usize>| (keys.clone(), Path::choose(device, task.with_len(keys.len())));
        if segments.longest() > this.longest() {
            this.arrays = segments.longer_than(this.longest()).into_iter().map(path).collect();
        }
        // Of equal rows, only the last can be of another kind than the rest.
        let is_rows = segments.offsets().is_none();
        let most =
            |lens: Range<usize>| match (lens.start + 1..=lens.end).contains(&segments.longest()) {
                _ if lens.is_empty() => 0,
                false if is_rows => usize::from(
                    (lens.start + 1..=lens.end).contains(&(task.len % segments.longest())),
                ),
                _ => segments.count().min(task.len / (lens.start + 1)),
            };
        this.most_buckets = most(tuning.above..tuning.bucket.capacity());
        this.most_groups = most(this.groups_above()..this.longest());
        Some(this)
    }

    fn groups_above(&self) -> usize {
        self.tuning.above.max(self.tuning.bucket.capacity())
    }

    /// The longest segment that is no array of its own.
    fn longest(&self) -> usize {
        self.tuning.groups.map_or(self.tuning.bucket.capacity(), |groups| groups.longest)
    }

    fn groups(&self) -> Option<tuning::SampleSort> {
        self.tuning.groups.filter(|_| self.most_groups > 0)
    }

    /// The longest segment that can be left to the caller, which gets the groups if their samples mislead.
    pub fn longest_left(&self) -> usize {
        self.groups().map_or(self.tuning.above, |groups| groups.longest)
    }

    /// Whether it uses the spare arrays.
    pub fn needs_spare(&self) -> bool {
        self.most_groups > 0 || !self.arrays.is_empty()
    }

    fn kernels(&self) -> Vec<(Step, Program, &'static str)> {
        let mut steps = vec![Step::List];
        steps.extend((self.most_buckets > 0).then_some(Step::SortBuckets));
        if let Some(groups @ tuning::SampleSort { second: Some(level), .. }) = self.groups() {
            steps.extend([Step::Split(level), Step::Partition(level), Step::Finish(groups)]);
        }
        let of_keys = |path| stable::program_of_keys(&self.task, path);
        let of_items = |path, is_first| stable::program(&self.task, path, is_first);
        let kernel = |step| match step {
            Step::List => (step, of_keys("radix/stable/list_segments.cu"), "list_segments"),
            Step::SortBuckets => {
                let program = of_items("radix/stable/sort_segments.cu", true);
                (step, self.tuning.bucket.shape(program), "sort_segments")
            }
            Step::Split(level) => {
                let program = level.shape_split(of_keys("radix/stable/split_segments.cu"), true);
                (
                    step,
                    program.define("SAMPLES_PER_WAY", level.samples_per_way as u32),
                    "split_segments",
                )
            }
            Step::Partition(level) => {
                let program =
                    level.shape_partition(of_items("radix/stable/partition_groups.cu", true));
                (step, program.define("GATHERS", false), "partition_groups")
            }
            Step::Finish(groups) => {
                let program = groups.finish.shape(of_items("radix/stable/finish.cu", false));
                (step, program.define("MOST_WAYS", groups.first.most_ways as u32), "finish_buckets")
            }
        };
        steps.into_iter().map(kernel).collect()
    }

    /// All the device code that it needs.
    pub fn programs(&self) -> Vec<Program> {
        let mut programs: Vec<_> =
            self.kernels().into_iter().map(|(_, program, _)| program).collect();
        // Rows of one length share theirs.
        let lengths = self.arrays.chunk_by(|(one, _), (other, _)| one.len() == other.len());
        programs.extend(lengths.flat_map(|arrays| arrays[0].1.programs()));
        programs
    }

    /// Adds its part to the workspace.
    pub fn lay_out(&self, layout: &mut Layout) -> Workspace {
        let items = Items { is_stable: true, ..Items::of(&self.task) };
        let (plan, most_jobs) = match self.groups() {
            Some(groups) => {
                Plan::of_segments(layout, &groups, items, self.task.len, self.most_groups)
            }
            None => (Plan::of_status(layout), 0),
        };
        let lists =
            [self.most_buckets, self.most_groups].map(|len| layout.add(len * SEGMENT_BYTES).start);
        Workspace { plan, most_jobs, lists }
    }

    /// The workspace that [`sort_arrays`](Self::sort_arrays) takes, once the rest is done with theirs.
    pub fn array_workspace_bytes(&self, device: &Properties) -> usize {
        self.arrays.iter().map(|(_, path)| path.workspace_bytes(device)).max().unwrap_or(0)
    }

    /// Queues the sort of the buckets and the groups, and says which segments the caller can skip.
    ///
    /// # Safety
    /// `arrays` are the job's input and, if it [needs them](Self::needs_spare), its spare arrays. `memory`
    /// is the workspace that `workspace` was laid out in, and `segments` are those that it was made for.
    pub unsafe fn launch(
        &self,
        stream: &Stream,
        segments: &Segments,
        [input, spare]: [[u64; 2]; 2],
        numbering: Numbering,
        workspace: &Workspace,
        memory: SliceMut<u8>,
    ) -> Result<Elsewhere> {
        let (base, status) = (memory.slice().address(), workspace.plan.status as usize);
        stream.fill(memory.range(status..status + STATUS_BYTES)?, 0)?;
        let (plan, order) = (workspace.plan.at(base), self.task.order().kernel_argument());
        let [buckets, groups] = workspace.lists.map(|list| base + list as u64);
        let lists = SegmentLists {
            buckets,
            groups,
            above: self.tuning.above as u32,
            capacity: self.tuning.bucket.capacity() as u32,
            longest: self.longest() as u32,
            padding: 0,
        };
        let moving = |from, to| Moving { from, to, numbering };
        let gpu = stream.device().properties();

        for (step, program, name) in self.kernels() {
            let module = stream.device().module(&program)?;
            let kernel = module.kernel(name)?;
            let (blocks, arguments): (usize, &[&dyn Argument]) = match step {
                Step::List => (
                    segments.count().div_ceil(kernel.threads()),
                    &[&segments.kernel_argument(), &lists, &plan],
                ),
                Step::SortBuckets => {
                    (self.most_buckets, &[&moving(input, input), &order, &lists, &plan])
                }
                Step::Split(_) => (self.most_groups, &[&numbering.source(), &order, &lists, &plan]),
                Step::Partition(level) => (
                    level.partition.resident(gpu).min(plan.second.most_tiles as usize),
                    &[&moving(input, spare), &order, &plan],
                ),
                Step::Finish(_) => (
                    workspace.most_jobs + plan.most_early as usize,
                    &[&moving(spare, input), &order, &plan, &plan.second],
                ),
            };
            let is_first = matches!(step, Step::List);
            let launch = if is_first { Kernel::launch } else { Kernel::launch_chained };
            // SAFETY: the arguments are each kernel's, and each but the first awaits the one before. The
            // lists have room for every segment of their lengths.
            unsafe { launch(kernel, stream, blocks, arguments) }?;
        }
        // The first word of the status says whether the sort gave up.
        let [above, groups_above, groups_end] =
            [self.tuning.above, self.groups_above(), self.longest()].map(|len| len as u64);
        Ok(Elsewhere { above, gave_up: plan.status, groups_above, groups_end })
    }

    /// Queues the sort of each segment that is an array of its own.
    pub fn sort_arrays(&self, job: &mut Job) -> Result<()> {
        for (keys, path) in &self.arrays {
            let mut part = job.part(keys.clone())?;
            let landed = path.run(&mut part)?;
            part.settle(landed)?;
        }
        Ok(())
    }
}
