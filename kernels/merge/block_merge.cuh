// Merging sorted runs in shared memory, a block at a time. The host defines THREADS, and ITEMS,
// which is odd so that threads that each write ITEMS neighbours have no bank conflicts.
#pragma once
#include "common/merge_path.cuh"
#include "merge/order.cuh"

constexpr u32 TILE = THREADS * ITEMS;

// A thread whose runs end early reads on past them, and uses nothing that it finds there.
using SharedRuns = SharedItems<TILE + ITEMS + 1>;

// This thread's ITEMS of the merge of `a` and `b`, after the first `skipped`.
DEVICE void merge_items(const SharedRuns& shared, SortedRun a, SortedRun b, u32 skipped,
                        Item (&items)[ITEMS]) {
    if (skipped >= a.len + b.len) return;
    merge_part(
        items, a, b, skipped, [&](u32 index) { return shared.get(index); },
        [](const Item& one, const Item& other) { return goes_before(one.key, other.key); });
}

// Every thread puts its items side by side, once all have finished reading.
DEVICE void store_to_shared(SharedRuns& shared, const Item (&items)[ITEMS]) {
    __syncthreads();
#pragma unroll
    for (u32 i = 0; i < ITEMS; ++i) shared.put(threadIdx.x * ITEMS + i, items[i]);
    __syncthreads();
}

// Fills the first `len` places with what `load` gives for each. All loads are in flight at once.
template <class Load>
DEVICE void load_to_shared(SharedRuns& shared, u32 len, Load load) {
    Item items[ITEMS];
    for_each_item<ITEMS, THREADS>(threadIdx.x, len, len == TILE,
                                  [&](u32 i, u32 index) { items[i] = load(index); });
    for_each_item<ITEMS, THREADS>(threadIdx.x, len, len == TILE,
                                  [&](u32 i, u32 index) { shared.put(index, items[i]); });
    __syncthreads();
}
