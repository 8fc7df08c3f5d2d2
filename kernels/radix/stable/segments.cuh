// The segments that the stable sample sort takes. One that fits a block is a bucket. A longer one
// is a group, and takes the plan's second level: there is no first.
#pragma once
#include "radix/sample_sort/plan.cuh"

struct alignas(16) Segment {
    u32 start, len;
    // Of a group.
    u32 first_tile;
};

// The twin of SegmentLists in crates/radix. The plan's status has the lists' lengths.
struct SegmentLists {
    Segment *buckets, *groups;
    // A bucket has more than `above` keys, and up to `capacity`. A group has more than both, and up
    // to `longest`.
    u32 above, capacity, longest;
};
