// The exact splitters of a sharded sort whose places share an address space.
//
// Shard p must end up with the keys whose ranks start at the sum of the earlier shards' lengths.
// Row p of `cuts` gets the number of each run's keys that rank below that. Ties go by run and then
// by index, so all ranks differ and there is one answer.
#include "sharded/runs.cuh"

// There is a block for each run of each row. Its lanes probe that run, and warp w counts the keys
// of run w that come before each probe.
extern "C" __global__ void __launch_bounds__(WAYS* WARP)
    sharded_select(const __grid_constant__ Runs runs, u64* cuts) {
    const u32 row = blockIdx.x / WAYS, own = blockIdx.x % WAYS;
    u64 boundary = 0;
    for (u32 run = 0; run < row; ++run) boundary += runs.lens[run];

#if WAYS == 2
    const u64 first = taken_from_first<true>(runs, boundary);
    if (threadIdx.x == 0) cuts[blockIdx.x] = own == 0 ? first : boundary - first;
#else
    __shared__ u64 counts[WAYS][WARP];
    const u32 other = warp_index();
    const Key* others = runs.keys[other];
    Interval<u64> remaining{0, smaller(runs.lens[own], boundary)};
    while (remaining.low < remaining.high) {
        u64 count = remaining.probe();
        if (remaining.has_probe() && other != own) {
            const Key key = runs.keys[own][remaining.probe()];
            count = binary_search(0ull, runs.lens[other],
                                  [&](u64 i) { return goes_before(others[i], other, key, own); });
        }
        __syncthreads();
        counts[other][lane_index()] = count;
        __syncthreads();
        u64 rank = 0;
        for (u32 run = 0; run < WAYS; ++run) rank += counts[run][lane_index()];
        remaining.narrow(rank < boundary);
    }
    if (threadIdx.x == 0) cuts[blockIdx.x] = remaining.low;
#endif
}
EXPORT_KERNEL(sharded_select, WAYS* WARP, 0)
