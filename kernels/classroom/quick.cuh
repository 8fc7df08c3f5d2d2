// The work lists of quicksort, which stand in for its recursion. The host defines TILE_BITS.
#pragma once
#include "common/items.cuh"

// A range longer than this is partitioned, and any other is sorted by one block.
constexpr u32 SHORT = 1 << TILE_BITS;

// A range that needs no further partition.
struct Leaf {
    u64 first, len;
    u32 is_in_spare, is_sorted;
};
