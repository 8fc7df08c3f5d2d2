// Cutting a merge of several runs into tiles, without reading the runs.
//
// Every SPACING-th key of the array is a *sample*, kept in a small array of its own. Each sample
// finds its rank among the samples of all the runs that merge. Every SAMPLES_PER_TILE-th then
// starts a tile, and looks for its exact place in each run, which lies between two of that run's
// samples. A tile is thus within SPACING keys a run of its nominal size. The host defines these
// three and WAYS.
#pragma once
#include "common/search.cuh"
#include "merge/path.cuh"

static_assert((SAMPLES_PER_TILE + WAYS) * SPACING + WAYS * ITEMS <= TILE, "any tile fits a block");
static_assert(TILE % SPACING == 0, "each run starts at a sample");

// One pass merges each group of `ways` neighbouring runs.
struct Pass {
    u64 len, run_len;
    u32 ways, tiles_per_group;

    DEVICE u64 run_start(u64 group, u32 run) const { return (group * ways + run) * run_len; }
    DEVICE u64 length_of(u64 group, u32 run) const {
        const u64 start = run_start(group, run);
        return run < ways && start < len ? smaller(len - start, run_len) : 0;
    }
};

// How many keys of each run come before a tile.
struct Split {
    u64 taken[WAYS];
};

// A sample, and where it is from.
struct Sample {
    u32 group, run, index;
    Key key;

    DEVICE Sample(const Key* samples, Pass pass, u32 number) : key(samples[number]) {
        const u32 per_run = pass.run_len / SPACING;
        group = number / per_run / pass.ways, run = number / per_run % pass.ways;
        index = number % per_run;
    }

    // Whether a key of another run comes before it. Ties go to the earlier run.
    DEVICE bool follows(Key other, u32 other_run) const {
        return other_run < run ? !goes_before(key, other) : goes_before(other, key);
    }

    // The number of a run's samples that come before it.
    DEVICE u32 rank_in(u32 other_run, const Key* samples, Pass pass) const {
        if (other_run == run) return index;
        const u64 first = pass.run_start(group, other_run) / SPACING;
        u32 low = 0, high = (pass.length_of(group, other_run) + SPACING - 1) / SPACING;
        while (low < high) {
            const u32 middle = (low + high) / 2;
            if (follows(samples[first + middle], other_run))
                low = middle + 1;
            else
                high = middle;
        }
        return low;
    }

    // The number of that run's keys, given that of its samples. A whole warp calls it.
    DEVICE u64 place_in(u32 other_run, u32 rank, const Key* keys, Pass pass) const {
        if (other_run == run || rank == 0) return u64(rank) * SPACING;
        const u64 known = u64(rank - 1) * SPACING + 1;
        const Key* unknown = keys + pass.run_start(group, other_run) + known;
        const u32 count = length_within(pass.length_of(group, other_run), known, SPACING - 1);
        return known +
               warp_search(0u, count, [&](u32 i) { return follows(unknown[i], other_run); });
    }
};

// A block has a lane for each of 32 samples, and a warp for each run that they are ranked in.
// `ranks` is in shared memory.
DEVICE void find_splits(const Key* keys, const Key* samples, Pass pass, Split* splits,
                        u32 (&ranks)[WAYS][WARP]) {
    const u32 run = warp_index(), first = blockIdx.x * WARP;
    const bool exists = u64(first + lane_index()) * SPACING < pass.len;
    ranks[run][lane_index()] =
        exists ? Sample(samples, pass, first + lane_index()).rank_in(run, samples, pass) : 0;
    __syncthreads();

    u32 rank = 0;
#pragma unroll
    for (u32 each = 0; each < WAYS; ++each) rank += ranks[each][lane_index()];
    u32 splitters = __ballot_sync(ALL_LANES, exists && rank % SAMPLES_PER_TILE == 0);
    for (; splitters; splitters &= splitters - 1) {
        const u32 lane = __ffs(splitters) - 1;
        const Sample sample(samples, pass, first + lane);
        const u64 taken = sample.place_in(run, ranks[run][lane], keys, pass);
        if (lane_index() == lane)
            splits[u64(sample.group) * pass.tiles_per_group + rank / SAMPLES_PER_TILE].taken[run] =
                taken;
    }
}
