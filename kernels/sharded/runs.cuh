// The sorted runs of a sharded sort. The array lies in *shards*, each on its own *place*: a GPU, or
// a part of one. Each place first sorts its shard, which gives one run for each. docs/sharded.md
// explains the design. The host defines WAYS, the number of runs rounded up to a power of two.
#pragma once
#include "common/merge_path.cuh"
#include "merge/order.cuh"

// Any runs beyond the number of places are empty. Kernels declare this parameter __grid_constant__,
// because otherwise each thread would copy it to local memory in order to index its arrays.
struct Runs {
    Key* keys[WAYS];
    u64 lens[WAYS];
};

// Searches the merge path of runs 0 and 1. Returns how many of the first `outputs` keys of their
// merge come from run 0.
template <bool BY_WARP>
DEVICE u64 taken_from_first(const Runs& runs, u64 outputs) {
    const Key *a = runs.keys[0], *b = runs.keys[1];
    return taken_from_a<BY_WARP>(runs.lens[0], runs.lens[1], outputs,
                                 [&](u64 in_a, u64 in_b) { return goes_before(b[in_b], a[in_a]); });
}
