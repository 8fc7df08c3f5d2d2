// Finds where to cut the sorted runs of a sharded sort, when one kernel can read all of them.
//
// Every shard keeps its length. So in the sorted array, shard p starts at a known *boundary*: the
// sum of the earlier shards' lengths. Row p of `cuts` gets the number of keys of each run that come
// before that boundary. This is a multi-sequence selection. Ties are broken by run and then by
// index, so every key has a different rank, and the cuts are exact even among equal keys.
#include "sharded/runs.cuh"

// Each block finds one cut: that of run `own` at the boundary of shard `row`.
extern "C" __global__ void __launch_bounds__(WAYS* WARP)
    sharded_select(const __grid_constant__ Runs runs, u64* cuts) {
    const u32 row = blockIdx.x / WAYS, own = blockIdx.x % WAYS;
    u64 boundary = 0;
    for (u32 run = 0; run < row; ++run) boundary += runs.lens[run];

#if WAYS == 2
    // For two runs, the cut is a point on the merge path.
    const u64 first = taken_from_first<true>(runs, boundary);
    if (threadIdx.x == 0) cuts[blockIdx.x] = own == 0 ? first : boundary - first;
#else
    // Search run `own` for its first key whose rank among all the keys reaches the boundary.
    __shared__ u64 counts[WAYS][WARP];
    const u32 other = warp_index();
    const Key* others = runs.keys[other];
    Interval<u64> remaining{0, smaller(runs.lens[own], boundary)};
    while (remaining.low < remaining.high) {
        // Count. Each lane probes one key, and warp `w` counts the keys of run `w` before that key.
        u64 count = remaining.probe();
        if (remaining.has_probe() && other != own) {
            const Key key = runs.keys[own][remaining.probe()];
            count = binary_search(0ull, runs.lens[other],
                                  [&](u64 i) { return goes_before(others[i], other, key, own); });
        }
        __syncthreads();
        counts[other][lane_index()] = count;
        __syncthreads();

        // Add up the counts to get each probe's rank, and narrow the search.
        u64 rank = 0;
        for (u32 run = 0; run < WAYS; ++run) rank += counts[run][lane_index()];
        remaining.narrow(rank < boundary);
    }
    if (threadIdx.x == 0) cuts[blockIdx.x] = remaining.low;
#endif
}
EXPORT_KERNEL(sharded_select, WAYS* WARP, 0)
