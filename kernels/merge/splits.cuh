// Cutting a merge of several runs into tiles, without reading the runs.
//
// Every SPACING-th key of a run is a *sample*. Each sample finds its rank among the samples of all
// the runs that merge. Every SAMPLES_PER_TILE-th then starts a tile, and looks for its exact place
// in each run, which lies between two of that run's samples. A tile is thus within SPACING keys a
// run of its nominal size. The host defines these two and WAYS, the most runs that merge.
#pragma once
#include "common/search.cuh"
#include "merge/block_merge.cuh"

static_assert((SAMPLES_PER_TILE + WAYS) * SPACING + WAYS * ITEMS <= TILE, "any tile fits a block");

// How many keys of each run come before a tile.
struct Split {
    u64 taken[WAYS];
};

// Sample `index` of a run. The runs of one group merge.
struct Sample {
    u32 group, run, index;
    Key key;

    // The number of a run's samples that come before it.
    template <class Runs>
    DEVICE u32 samples_before_in(const Runs& runs, u32 other) const {
        if (other == run) return index;
        const u32 samples = (runs.length_of(group, other) + SPACING - 1) / SPACING;
        return binary_search(0u, samples, [&](u32 i) {
            return goes_before(runs.sample_of(group, other, i), other, key, run);
        });
    }

    // The number of that run's keys, given that of its samples. A whole warp calls it.
    template <class Runs>
    DEVICE u64 keys_before_in(const Runs& runs, u32 other, u32 rank) const {
        if (other == run || rank == 0) return u64(rank) * SPACING;
        const u64 known = u64(rank - 1) * SPACING + 1;
        const Key* unknown = runs.keys_of(group, other) + known;
        const u32 count = length_within(runs.length_of(group, other), known, SPACING - 1);
        return known + warp_search(0u, count,
                                   [&](u32 i) { return goes_before(unknown[i], other, key, run); });
    }
};

// A block has a lane for each of 32 samples, and a warp for each run that they are ranked in.
// `ranks` is in shared memory. Runs has what merge/merge.cu's SortedRuns has.
template <class Runs>
DEVICE void find_splits(const Runs& runs, Split* splits, u32 (&ranks)[WAYS][WARP]) {
    const u32 run = warp_index(), first = blockIdx.x * WARP;
    const bool exists = first + lane_index() < runs.sample_count();
    ranks[run][lane_index()] =
        exists ? runs.sample(first + lane_index()).samples_before_in(runs, run) : 0;
    __syncthreads();

    u32 rank = 0;
#pragma unroll
    for (u32 each = 0; each < WAYS; ++each) rank += ranks[each][lane_index()];
    u32 splitters = __ballot_sync(ALL_LANES, exists && rank % SAMPLES_PER_TILE == 0);
    for (; splitters; splitters &= splitters - 1) {
        const u32 lane = __ffs(splitters) - 1;
        const Sample sample = runs.sample(first + lane);
        const u64 taken = sample.keys_before_in(runs, run, ranks[run][lane]);
        if (lane_index() == lane)
            splits[runs.first_tile(sample.group) + rank / SAMPLES_PER_TILE].taken[run] = taken;
    }
}
