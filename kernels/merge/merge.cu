// Stable merge sort. One kernel sorts tiles; then each pass merges up to WAYS runs at a time, where
// the textbook's merges two. A block fetches its part of every run, and merges them pairwise in
// shared memory, so log2(WAYS) levels cost one trip to global memory.
//
// Between kernels the arrays hold codes. The host defines BLOCKS_PER_SM, and what the headers need.
#include "common/intrinsics.cuh"
#include "common/scan.cuh"
#include "merge/registers.cuh"
#include "merge/splits.cuh"

// Where a kernel writes. The last leaves keys, and each other leaves codes and their samples.
struct Output {
    Columns columns;
    Key* samples;
    KeyOrder order;

    DEVICE void store(const SharedRuns& shared, u64 first, u32 len) const {
        const Columns to = columns.from(first);
        const auto store_as = [&](auto finish) {
            // Each warp writes whole lines of memory.
            for (u32 index = threadIdx.x - u32(first % WARP); int(index) < int(len);
                 index += THREADS) {
                if (int(index) < 0) continue;
                const Item item = shared.get(index);
                to.keys[index] = finish(item.key);
                if constexpr (HAS_VALUES) to.values[index] = item.value;
            }
        };
        if (!samples) return store_as([&](Key code) { return order.decode(code); });
        store_as([](Key code) { return code; });
        for (u64 sample = (first + SPACING - 1) / SPACING + threadIdx.x;
             sample * SPACING < first + len; sample += THREADS)
            samples[sample] = shared.key(sample * SPACING - first);
    }
};

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    merge_sort_tiles(Columns input, u64 len, Output output) {
    auto& shared = dynamic_shared<SharedRuns>();
    const u64 first = u64(blockIdx.x) * TILE;
    const u32 tile_len = length_within(len, first, TILE), own = threadIdx.x * ITEMS;
    fill(shared, tile_len, [&](u32 index) { return input.from(first).load(index, output.order); });

    Item items[ITEMS];
#pragma unroll
    for (u32 i = 0; i < ITEMS; ++i) items[i] = shared.get(own + i);
    sort_registers(items, length_within(tile_len, own, ITEMS));
    share(shared, items);

    for (u32 threads = 1; threads * ITEMS < tile_len; threads *= 2) {
        const u32 run_len = threads * ITEMS, start = (threadIdx.x & ~(2 * threads - 1)) * ITEMS;
        const auto run = [&](u32 at) { return Run{at, length_within(tile_len, at, run_len)}; };
        merge_items(shared, run(start), run(start + run_len), own - start, items);
        share(shared, items);
    }
    output.store(shared, first, tile_len);
}
EXPORT_KERNEL(merge_sort_tiles, THREADS, sizeof(SharedRuns))

extern "C" __global__ void __launch_bounds__(WAYS* WARP)
    merge_find_splits(const Key* keys, const Key* samples, Pass pass, Split* splits) {
    __shared__ u32 ranks[WAYS][WARP];
    await_previous_kernel();
    find_splits(keys, samples, pass, splits, ranks);
}
EXPORT_KERNEL(merge_find_splits, WAYS* WARP, 0)

// A block's part of each run. In shared memory each starts at a thread's first item, so that no
// thread's items straddle two merges.
struct Parts {
    u64 sources[WAYS], target;
    // Running totals, of threads and of keys.
    u32 threads[WAYS + 1], keys[WAYS + 1];

    // The first warp calls it, a lane for each run. A comparator that is no order leaves splits
    // that are out of order or were never written, so each is held within its run and within the
    // block.
    DEVICE void locate(Pass pass, const Split* splits) {
        const u32 run = lane_index(), group = blockIdx.x / pass.tiles_per_group;
        const bool is_last =
            (blockIdx.x + 1) % pass.tiles_per_group == 0 || blockIdx.x + 1 == gridDim.x;
        const u64 run_len = pass.length_of(group, run);
        const auto taken = [&](u32 tile) {
            return run < WAYS ? smaller(splits[tile].taken[run], run_len) : 0;
        };
        const u64 begin = taken(blockIdx.x), end = is_last ? run_len : taken(blockIdx.x + 1);
        u32 len = length_within(end, begin, TILE);
        if (warp_sum((len + ITEMS - 1) / ITEMS) > THREADS) len = 0;

        const u32 threads_so_far = warp_inclusive_sum((len + ITEMS - 1) / ITEMS);
        const u32 keys_so_far = warp_inclusive_sum(len);
        const u64 before = warp_sum(begin);
        if (run == 0) threads[0] = keys[0] = 0, target = pass.run_start(group, 0) + before;
        if (run >= WAYS) return;
        sources[run] = pass.run_start(group, run) + begin;
        threads[run + 1] = threads_so_far, keys[run + 1] = keys_so_far;
    }

    // The parts from `run` on, once `count` of them are merged.
    DEVICE Run merged(u32 run, u32 count) const {
        return {threads[run] * ITEMS, keys[run + count] - keys[run]};
    }
};

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    merge_runs(Columns input, Pass pass, const Split* splits, Output output) {
    __shared__ Parts parts;
    auto& shared = dynamic_shared<SharedRuns>();
    if (warp_index() == 0) parts.locate(pass, splits);
    __syncthreads();

    u32 own_run = 0;
    for (u32 run = 0; run < pass.ways; ++run) {
        const Run part = parts.merged(run, 1);
        const Columns from = input.from(parts.sources[run]);
        for (u32 index = threadIdx.x; index < part.len; index += THREADS) {
            start_copy(shared.key_at(part.first + index), from.keys + index);
            if constexpr (HAS_VALUES)
                start_copy(shared.value_at(part.first + index), from.values + index);
        }
        if (threadIdx.x * ITEMS >= part.first) own_run = run;
    }
    finish_copies();
    __syncthreads();

    Item items[ITEMS] = {};
    for (u32 count = 1; count < pass.ways; count *= 2) {
        const u32 run = own_run & ~(2 * count - 1);
        const Run a = parts.merged(run, count), b = parts.merged(run + count, count);
        merge_items(shared, a, b, threadIdx.x * ITEMS - a.first, items);
        share(shared, items);
    }
    output.store(shared, parts.target, parts.keys[WAYS]);
}
EXPORT_KERNEL(merge_runs, THREADS, sizeof(SharedRuns))
