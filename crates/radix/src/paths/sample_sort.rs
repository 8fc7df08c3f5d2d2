//! The host's side of `kernels/radix/sample_sort/` and `kernels/radix/stable/`. It queues every kernel,
//! whatever the keys; those that turn out not to be needed return at once.

use super::plan::{Moving, Plan, Workspace};
use super::{adaptive, stable};
use crate::sweep::Sweep;
use crate::tuning::{self, Block, Items};
use gpusort_core::{Job, Result, Side, Task};
use gpusort_device::{Argument, Kernel, Program, Properties};

#[derive(Debug, Clone)]
pub struct SampleSort {
    pub task: Task,
    pub tuning: tuning::SampleSort,
    pub fallback: Sweep,
}

/// One kernel of the sort, in the order in which they run.
#[derive(Debug, Clone, Copy)]
enum Step {
    Survey,
    SplitArray,
    PartitionArray,
    SplitGroups(tuning::Level),
    PartitionGroups(tuning::Level),
    Finish,
}

impl SampleSort {
    /// None if there are too many keys for two levels.
    pub fn new(device: &Properties, task: Task) -> Option<Self> {
        tuning::sample_sort(device, &task).map(|tuning| Self::tuned(device, task, tuning))
    }

    pub fn tuned(device: &Properties, task: Task, tuning: tuning::SampleSort) -> Self {
        // The first of two levels leaves pairs in the input arrays, with positions of 4 bytes.
        let finds_pairs = task.is_argsort && tuning.second.is_some();
        let fallback = Sweep {
            widens_positions: finds_pairs && task.value.bytes() > size_of::<u32>(),
            ..Sweep::new(device, task.with_argsort(task.is_argsort && !finds_pairs))
        };
        Self { task, tuning, fallback }
    }

    fn steps(&self) -> impl Iterator<Item = Step> {
        let second = self.tuning.second.into_iter();
        [Step::Survey, Step::SplitArray, Step::PartitionArray]
            .into_iter()
            .chain(
                second.flat_map(|level| [Step::SplitGroups(level), Step::PartitionGroups(level)]),
            )
            .chain([Step::Finish])
    }

    fn is_stable(&self) -> bool {
        Items::of(&self.task).is_stable
    }

    fn kernel(&self, step: Step) -> (Program, &'static str) {
        let (task, first) = (&self.task, self.tuning.first);
        let of_keys = |path| stable::program_of_keys(task, path);
        // The kernels that move keys have a stable form.
        let of_items = |path, stable_path, numbers: bool| match self.is_stable() {
            true => stable::program(task, stable_path, numbers),
            false => of_keys(path),
        };
        match step {
            Step::Survey => (of_keys("radix/sample_sort/survey.cu"), "survey_keys"),
            Step::SplitArray => (
                first.shape_split(of_keys("radix/sample_sort/split_array.cu"), self.is_stable()),
                "split_array",
            ),
            Step::PartitionArray => {
                let [plain, stable] =
                    ["radix/sample_sort/partition_array.cu", "radix/stable/partition_array.cu"];
                let program = first.shape_partition(of_items(plain, stable, true));
                (program.define("IN_PLACE", self.tuning.second.is_some()), "partition_array")
            }
            Step::SplitGroups(level) => (
                level.shape_split(of_keys("radix/sample_sort/split_groups.cu"), self.is_stable()),
                "split_groups",
            ),
            Step::PartitionGroups(level) => {
                let [plain, stable] =
                    ["radix/sample_sort/partition_groups.cu", "radix/stable/partition_groups.cu"];
                let program = level.shape_partition(of_items(plain, stable, false));
                (program.define("GATHERS", true), "partition_groups")
            }
            Step::Finish => {
                let ways = self.tuning.second.unwrap_or(first).most_ways as u32;
                let program =
                    of_items("radix/sample_sort/finish.cu", "radix/stable/finish.cu", false);
                (self.tuning.finish.shape(program).define("MOST_WAYS", ways), "finish_buckets")
            }
        }
    }

    /// Each step's program, and the name of its kernel.
    pub fn kernels(&self) -> impl Iterator<Item = (Program, &'static str)> {
        self.steps().map(|step| self.kernel(step))
    }

    pub fn programs(&self) -> Vec<Program> {
        let own = self.kernels().map(|(program, _)| program);
        own.chain([adaptive::program(&self.fallback)]).collect()
    }

    pub fn run(&self, job: &mut Job) -> Result<Side> {
        let (stream, numbering) = (job.stream(), job.numbering());
        let (device, gpu) = (stream.device(), stream.device().properties());
        let mut steps = Vec::new();
        for step in self.steps() {
            let (program, kernel) = self.kernel(step);
            steps.push((step, device.module(&program)?, kernel));
        }
        let fallback = device.module(&adaptive::program(&self.fallback))?;

        let workspace = Workspace::new(self, gpu);
        let memory = job.with_spare(workspace.bytes)?;
        let base = memory.workspace.slice().address();
        let plan: Plan = workspace.plan.at(base);
        let (input, spare) = (memory.input.addresses(), memory.spare.addresses());
        let order = self.task.order().kernel_argument();
        let (disorder, surveyors) = (base + workspace.disorder as u64, workspace.surveyors as u32);
        let (zeroed, zeroed_words) =
            (base + workspace.zeroed.start as u64, workspace.zeroed.len() as u32 / 4);
        let (first_out, last_level) =
            if self.tuning.second.is_some() { (input, plan.second) } else { (spare, plan.first) };
        let moving = |from, to| Moving { from, to, numbering };
        let resident = |block: Block, tiles: u32| block.resident(gpu).min(tiles as usize);

        for (step, module, kernel) in steps {
            let (blocks, arguments): (usize, &[&dyn Argument]) = match step {
                Step::Survey => (
                    workspace.surveyors,
                    &[&numbering.source(), &order, &plan, &disorder, &zeroed, &zeroed_words],
                ),
                Step::SplitArray => (1, &[&plan, &disorder, &surveyors]),
                Step::PartitionArray => (
                    resident(self.tuning.first.partition, plan.first.most_tiles),
                    &[&moving(input, first_out), &order, &plan],
                ),
                Step::SplitGroups(_) => (2 * plan.first_ways as usize, &[&plan]),
                Step::PartitionGroups(level) => (
                    resident(level.partition, plan.second.most_tiles),
                    &[&moving(input, spare), &order, &plan],
                ),
                Step::Finish => (
                    workspace.most_jobs + plan.most_early as usize,
                    &[&moving(spare, input), &order, &plan, &last_level],
                ),
            };
            // Each kernel but the first may start while the one before it still runs.
            let is_first = matches!(step, Step::Survey);
            let launch = if is_first { Kernel::launch } else { Kernel::launch_chained };
            // SAFETY: the arguments are each kernel's, the workspace was laid out for this plan, and
            // the survey zeroes every counter, the fallback's too.
            unsafe { launch(module.kernel(kernel)?, stream, blocks, arguments) }?;
        }
        // The first word of the status says whether the sort gave up.
        let (kernel, gave_up) = (fallback.kernel(adaptive::KERNEL)?, Some(plan.status));
        let numbering = match self.fallback.task.is_argsort == self.task.is_argsort {
            true => numbering,
            false => numbering.with_source(input[0]),
        };
        // SAFETY: as above.
        unsafe {
            adaptive::launch(
                &self.fallback,
                kernel,
                stream,
                &memory,
                numbering,
                &workspace.sweep,
                gave_up,
            )
        }?;
        Ok(Side::Input)
    }
}
