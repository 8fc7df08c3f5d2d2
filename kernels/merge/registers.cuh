// The first level of the merge sort: each thread sorts its own ITEMS in registers.
#pragma once
#include "merge/block_merge.cuh"

#if defined(OWN_KEY) || VALUE_BYTES

// Sorts the first `count` items by odd-even transposition. With values or a caller's comparator,
// the order of keys that tie is visible, so the sort must be stable. It is, as only neighbours
// swap.
DEVICE void sort_registers(Item (&items)[ITEMS], u32 count) {
#pragma unroll
    for (u32 phase = 0; phase < ITEMS; ++phase) {
#pragma unroll
        for (u32 i = phase % 2; i + 1 < ITEMS; i += 2) {
            const Item a = items[i], b = items[i + 1];
            const bool swaps = i + 1 < count && goes_before(b.key, a.key);
            items[i] = swaps ? b : a;
            items[i + 1] = swaps ? a : b;
        }
    }
}

#else
#include "network/comparator.cuh"

// Equal keys without values cannot be told apart, so this sort need not be stable. It can use
// Batcher's odd-even merge network (see network/odd_even_merge.cu), which has far fewer
// comparators. Each instance of the template is one step of the stage that merges runs of HALF
// items.
template <u32 HALF = 1, u32 DISTANCE = HALF>
DEVICE void merge_network(Item (&items)[ITEMS]) {
#pragma unroll
    for (u32 low = 0; low + DISTANCE < ITEMS; ++low) {
        const bool in_one_run = low / (2 * HALF) == (low + DISTANCE) / (2 * HALF);
        if (in_one_run && bool(low & DISTANCE) == (DISTANCE < HALF))
            compare_exchange(items[low], items[low + DISTANCE]);
    }
    if constexpr (DISTANCE > 1)
        merge_network<HALF, DISTANCE / 2>(items);
    else if constexpr (2 * HALF < ITEMS)
        merge_network<2 * HALF>(items);
}

// Sorts the first `count` items. The others become padding, which stays at the end.
DEVICE void sort_registers(Item (&items)[ITEMS], u32 count) {
#pragma unroll
    for (u32 i = 0; i < ITEMS; ++i)
        if (i >= count) items[i] = padding();
    merge_network(items);
}

#endif
