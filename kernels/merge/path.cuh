// Merging two sorted runs in shared memory, a block at a time (Green, McColl and Bader, "GPU merge
// path", 2012). The host defines THREADS, and ITEMS, which is odd so that threads that each write
// ITEMS neighbours meet in no bank.
//
// A binary search tells each thread how many keys of either run come before its part of the output,
// and it merges serially from there. Every index is bounded by the runs' lengths alone, so a
// comparator that is no order cannot lead one astray.
#pragma once
#include "merge/order.cuh"

constexpr u32 TILE = THREADS * ITEMS;

// A thread whose runs end early reads on past them, and uses nothing that it finds there.
using SharedRuns = SharedItems<TILE + ITEMS + 1>;

struct Run {
    u32 first, len;
};

// This thread's ITEMS of the merge of `a` and `b`, after the first `skipped`. Ties go to `a`.
DEVICE void merge_items(const SharedRuns& shared, Run a, Run b, u32 skipped, Item (&items)[ITEMS]) {
    if (skipped >= a.len + b.len) return;
    u32 low = a.first + skipped - smaller(skipped, b.len), high = a.first + smaller(skipped, a.len);
    const u32 diagonal = a.first + b.first + skipped;
    while (low < high) {
        const u32 middle = (low + high) / 2;
        if (goes_before(shared.key(diagonal - 1 - middle), shared.key(middle)))
            high = middle;
        else
            low = middle + 1;
    }

    const u32 a_end = a.first + a.len, b_end = b.first + b.len;
    u32 in_a = low, in_b = diagonal - low;
    Item of_a = shared.get(in_a), of_b = shared.get(in_b);
#pragma unroll
    for (u32 i = 0; i < ITEMS; ++i) {
        const bool takes_b = in_b < b_end && (in_a >= a_end || goes_before(of_b.key, of_a.key));
        items[i] = takes_b ? of_b : of_a;
        in_b += takes_b, in_a += !takes_b;
        const Item next = shared.get(takes_b ? in_b : in_a);
        of_a = takes_b ? of_a : next;
        of_b = takes_b ? next : of_b;
    }
}

// Every thread puts its items side by side, once all have finished reading.
DEVICE void share(SharedRuns& shared, const Item (&items)[ITEMS]) {
    __syncthreads();
#pragma unroll
    for (u32 i = 0; i < ITEMS; ++i) shared.put(threadIdx.x * ITEMS + i, items[i]);
    __syncthreads();
}

// Fills the first `len` places with what `load` gives for each. All loads are in flight at once.
template <class Load>
DEVICE void fill(SharedRuns& shared, u32 len, Load load) {
    Item items[ITEMS];
    for_each_item<ITEMS, THREADS>(threadIdx.x, len, len == TILE,
                                  [&](u32 i, u32 index) { items[i] = load(index); });
    for_each_item<ITEMS, THREADS>(threadIdx.x, len, len == TILE,
                                  [&](u32 i, u32 index) { shared.put(index, items[i]); });
    __syncthreads();
}
