// The sample sort's second kernel: one block chooses the first level's splitters.
#include "radix/sample_sort/splitters.cuh"

// `disorder` has a word from each of the `surveyors` blocks of survey.cu.
extern "C" __global__ void __launch_bounds__(THREADS, 1)
    split_array(Plan plan, const u32* disorder, u32 surveyors) {
    auto& chooser = dynamic_shared<SplitterChooser>();
    const Level& level = plan.first;
    await_previous_kernel();

    // Stop the sort if the survey found no key out of order.
    bool is_unsorted = false;
    for (u32 i = threadIdx.x; i < surveyors; i += THREADS) is_unsorted |= disorder[i];
    if (!__syncthreads_or(is_unsorted)) {
        if (threadIdx.x == 0) plan.status->is_sorted = true;
        return;
    }

    Job job = {};
    job.tiles = job.copy_tiles = level.most_tiles, job.shares = 1;
    const WantedWays wanted{plan.first_ways, plan.first_ways};
    Held held;
    load_bucket(held, level.samples, level.most_samples);
    const u32 number = chooser.choose(level, 0, held, level.most_samples, wanted, plan.bins, job);
    if (threadIdx.x == 0) level.splits[0] = chooser.split;

    // With one level, its ways are the buckets.
    if (plan.has_two_levels() || threadIdx.x >= chooser.jobs) return;
    plan.jobs[number] = job;
    if (threadIdx.x == 0) plan.status->jobs = chooser.jobs;
}
EXPORT_KERNEL(split_array, THREADS, sizeof(SplitterChooser))
