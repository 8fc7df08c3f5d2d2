// Between the sample sort's two levels. The first level has counted each group and drawn its
// sample. Now one block chooses a group's splitters, and another cuts the group into tiles.
#include "radix/sample_sort/splitters.cuh"

DEVICE u32 parts_of(u32 len, u32 part_len) { return (len + part_len - 1) / part_len; }

// One way of the first level. In the output, the keys between its splitter and the next start at
// `start`, after the copies of the splitter.
struct Group {
    u32 number;
    Count count;
    u32 start, first_tile, tiles;
};

struct Shared {
    SplitterChooser chooser;
    BlockScan<u32> key_scan, tile_scan, run_scan;
    Group group;
    u32 first_job;
};

// Every thread calls it. Thread `g` sizes group `g`, and prefix sums place the groups.
DEVICE Group find_group(const Plan& plan, u32 number) {
    auto& shared = dynamic_shared<Shared>();
    const Count count = threadIdx.x < plan.first_ways ? plan.first.counts[threadIdx.x] : Count{};
    const u32 tiles = parts_of(count.between, plan.second.tile_len);
    const u32 start = shared.key_scan.exclusive_sum(count.all()) + count.equal;
    const u32 first_tile = shared.tile_scan.exclusive_sum(tiles);
    if (threadIdx.x == number) shared.group = {number, count, start, first_tile, tiles};
    if (blockIdx.x == 0 && threadIdx.x == THREADS - 1) plan.status->tiles = first_tile + tiles;
    __syncthreads();
    return shared.group;
}

// Every thread calls it. Gives the first of `count` jobs that are this block's to write.
DEVICE u32 claim_jobs(const Plan& plan, u32 count) {
    u32& first = dynamic_shared<Shared>().first_job;
    if (threadIdx.x == 0) first = atomicAdd(&plan.status->jobs, count);
    __syncthreads();
    return first;
}

DEVICE void split_into_buckets(const Plan& plan, Group group) {
    auto& chooser = dynamic_shared<Shared>().chooser;
    const Level& level = plan.second;
    const auto ways = [&](u32 mean) {
        return smaller<u32>(parts_of(group.count.between, mean), MOST_WAYS);
    };
    const WantedWays wanted{ways(plan.mean_bucket), ways(plan.mean_even_bucket)};
    const u32 samples = smaller(plan.sample_counts[group.number].drawn, level.most_samples);
    Count* counts = level.counts + group.number * MOST_WAYS;
    if (threadIdx.x < MOST_WAYS) counts[threadIdx.x] = {};

    Job job = {};
    job.first_count = counts - plan.first.counts, job.group_start = group.start;
    job.first_tile = group.first_tile, job.tiles = group.tiles, job.shares = 1;
    const u32 number = chooser.choose(level, group.number, samples, wanted, plan.bins, job);
    const u32 first_job = claim_jobs(plan, chooser.jobs);
    if (threadIdx.x < chooser.jobs) plan.jobs[first_job + number] = job;
    if (threadIdx.x != 0) return;
    level.splits[group.number] = chooser.split;
    level.splits[group.number].first_job = first_job;
}

// Reads the group's runs as one sequence, and cuts that into full tiles and a last, shorter one.
DEVICE void cut_into_tiles(const Plan& plan, Group group) {
    // Each thread takes a stretch of the runs, and a prefix sum says how many keys come before it.
    const auto len_of = [&](u32 run) { return plan.first.run(run, group.number).len(); };
    const u32 each = parts_of(plan.first.most_tiles, THREADS), tile_len = plan.second.tile_len;
    const u32 first = threadIdx.x * each, end = smaller(first + each, plan.first.most_tiles);
    u32 sum = 0;
#pragma unroll 8
    for (u32 run = first; run < end; ++run) sum += len_of(run);
    u32 before = dynamic_shared<Shared>().run_scan.exclusive_sum(sum);

    // It starts the tiles whose first key is in one of its runs, and ends those whose last key is.
    Tile* tiles = plan.tiles + group.first_tile;
    const u32 keys = group.count.between, own_end = before + sum;
    u32 to_start = parts_of(before, tile_len), to_end = before / tile_len;
    const auto ends_by = [&](u32 key) {
        return to_end < group.tiles && smaller((to_end + 1) * tile_len, keys) <= key;
    };
    for (u32 run = first; before < own_end && (to_start * tile_len < own_end || ends_by(own_end));
         ++run) {
        const u32 after = before + len_of(run);
        for (; to_start * tile_len < after; ++to_start) {
            Tile& tile = tiles[to_start];
            const u32 offset = to_start * tile_len;
            tile.group = group.number, tile.first_run = run, tile.skipped = offset - before;
            tile.len = smaller(tile_len, keys - offset), tile.start = group.start + offset;
        }
        for (; ends_by(after); ++to_end) tiles[to_end].end_run = run + 1;
        before = after;
    }
}

// The copies of a first-level splitter get jobs of their own, with no runs to sort.
DEVICE void share_out_copies(const Plan& plan, Group group) {
    Job job = {};
    job.way = group.number, job.shares = parts_of(group.count.equal, plan.copies_per_job);
    job.ruler.extent.low = plan.first.splitter(0, group.number);
    const u32 first_job = claim_jobs(plan, job.shares);
    for (job.share = threadIdx.x; job.share < job.shares; job.share += THREADS)
        plan.jobs[first_job + job.share] = job;
}

// The first `first_ways` blocks choose splitters, and as many again do the rest.
extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM) split_groups(Plan plan) {
    await_previous_kernel();
    if (plan.status->gave_up | plan.status->is_sorted) return;
    const Group group = find_group(plan, blockIdx.x % plan.first_ways);
    if (blockIdx.x < plan.first_ways) {
        if (group.tiles) split_into_buckets(plan, group);
    } else {
        if (group.tiles) cut_into_tiles(plan, group);
        if (group.count.equal) share_out_copies(plan, group);
    }
}
EXPORT_KERNEL(split_groups, THREADS, sizeof(Shared))
