// What quicksort's two files share: the list of ranges that are left for classroom/quick_leaves.cu
// to finish. The host defines TILE_BITS.
#pragma once
#include "common/items.cuh"

// A range longer than this is partitioned, and any other is sorted by one block.
constexpr u32 SHORT = 1 << TILE_BITS;

// A leaf of the recursion: a range that will not be partitioned again. If it `is_sorted`, its keys
// all equal a pivot, and only have to be copied back from the spare array.
struct Leaf {
    u64 first, len;
    u32 is_in_spare, is_sorted;
};
