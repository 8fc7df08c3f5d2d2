// One tile of a merge of several runs. A block fetches its part of every run, and merges the parts
// pairwise in shared memory, so log2(WAYS) levels cost one trip to global memory.
#pragma once
#include "common/intrinsics.cuh"
#include "common/scan.cuh"
#include "merge/splits.cuh"

// Lives in shared memory. Each part starts at a thread's first item, so that no thread's items
// straddle two merges.
struct MultiwayTile {
    Columns sources[WAYS];
    // The keys of the merge that come before this tile.
    u64 output_start;
    // Running totals, of threads and of keys.
    u32 threads_before[WAYS + 1], keys_before[WAYS + 1];

    // The first warp calls it, each lane with a run. A comparator that is no order leaves splits
    // that are out of order or were never written, so each is held within its run and within the
    // block.
    DEVICE void find_parts(Columns source, u64 run_len, const Split* split, bool is_last) {
        const u32 run = lane_index();
        const auto taken = [&](const Split& at) {
            return run < WAYS ? smaller(at.taken[run], run_len) : 0;
        };
        const u64 begin = taken(split[0]), end = is_last ? run_len : taken(split[1]);
        u32 len = length_within(end, begin, TILE);
        if (warp_sum((len + ITEMS - 1) / ITEMS) > THREADS) len = 0;

        const u32 threads_so_far = warp_inclusive_sum((len + ITEMS - 1) / ITEMS);
        const u32 keys_so_far = warp_inclusive_sum(len);
        const u64 all_before = warp_sum(begin);
        if (run == 0) threads_before[0] = keys_before[0] = 0, output_start = all_before;
        if (run >= WAYS) return;
        sources[run] = source.from(begin);
        threads_before[run + 1] = threads_so_far, keys_before[run + 1] = keys_so_far;
    }

    DEVICE u32 len() const { return keys_before[WAYS]; }

    // The parts from `run` on, once `count` of them are merged.
    DEVICE SortedRun merged_run(u32 run, u32 count) const {
        return {threads_before[run] * ITEMS, keys_before[run + count] - keys_before[run]};
    }

    // Every thread calls it. It leaves the tile at the start of `shared`.
    DEVICE void merge(SharedRuns& shared, u32 ways) const {
        __syncthreads();
        u32 own_run = 0;
        for (u32 run = 0; run < ways; ++run) {
            const SortedRun part = merged_run(run, 1);
            const Columns from = sources[run];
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
        for (u32 count = 1; count < ways; count *= 2) {
            const u32 run = own_run & ~(2 * count - 1);
            const SortedRun a = merged_run(run, count), b = merged_run(run + count, count);
            merge_items(shared, a, b, threadIdx.x * ITEMS - a.first, items);
            store_to_shared(shared, items);
        }
    }
};

// Writes `len` items from place `first` of an array on, each key as `finish` gives it. Each warp
// writes whole lines of memory.
template <class Finish>
DEVICE void store_tile(const SharedRuns& shared, Columns array, u64 first, u32 len, Finish finish) {
    const Columns to = array.from(first);
    for (u32 index = threadIdx.x - u32(first % WARP); int(index) < int(len); index += THREADS) {
        if (int(index) < 0) continue;
        const Item item = shared.get(index);
        to.keys[index] = finish(item.key);
        if constexpr (HAS_VALUES) to.values[index] = item.value;
    }
}
