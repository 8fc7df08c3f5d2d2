// Splitting a group into buckets, in one block. The host defines what the header needs.
#pragma once
#include "radix/sample_sort/splitters.cuh"

// One way of the first level, or one segment. In the output, the keys between its splitter and the
// next start at `start`, after the copies of the splitter.
struct Group {
    u32 number;
    Count count;
    u32 start, first_tile, tiles;

    DEVICE WantedWays wanted_ways(const Plan& plan) const {
        const auto ways = [&](u32 mean) {
            return smaller<u32>(parts_of(count.between, mean), MOST_WAYS);
        };
        return {ways(plan.mean_bucket), ways(plan.mean_even_bucket)};
    }
};

// Lives in shared memory. Every thread calls each function.
struct GroupSplitter {
    SplitterChooser chooser;
    u32 first_job;

    // Gives the first of `count` jobs that are this block's to write.
    DEVICE u32 claim_jobs(const Plan& plan, u32 count) {
        if (threadIdx.x == 0) first_job = atomicAdd(&plan.status->jobs, count);
        __syncthreads();
        return first_job;
    }

    // Writes the group's split, splitters and jobs, and clears its counts.
    DEVICE void split(const Plan& plan, Group group, const Held& held, u32 samples) {
        const Level& level = plan.second;
        Count* counts = level.counts + group.number * MOST_WAYS;
        if (threadIdx.x < MOST_WAYS) counts[threadIdx.x] = {};

        Job job = {};
        job.first_count = counts - plan.first.counts, job.group_start = group.start;
        job.first_tile = group.first_tile, job.tiles = job.copy_tiles = group.tiles, job.shares = 1;
        const u32 number = chooser.choose(level, group.number, held, samples,
                                          group.wanted_ways(plan), plan.bins, job);
        const u32 first = claim_jobs(plan, chooser.jobs);
        if (threadIdx.x < chooser.jobs) plan.jobs[first + number] = job;
        if (threadIdx.x != 0) return;
        level.splits[group.number] = chooser.split;
        level.splits[group.number].first_job = first;
    }
};
