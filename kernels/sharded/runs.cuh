// The sorted runs of a sharded sort, one from each place. The host defines WAYS, a power of two.
#pragma once
#include "common/merge_path.cuh"
#include "merge/order.cuh"

// Runs past the last place's are empty. Kernels take it as a __grid_constant__, or each thread
// would copy it to index it.
struct Runs {
    Key* keys[WAYS];
    u64 lens[WAYS];
};

// How many of the first `outputs` keys of the merge of runs 0 and 1 come from run 0.
template <bool BY_WARP>
DEVICE u64 taken_from_first(const Runs& runs, u64 outputs) {
    const Key *a = runs.keys[0], *b = runs.keys[1];
    return taken_from_a<BY_WARP>(runs.lens[0], runs.lens[1], outputs,
                                 [&](u64 in_a, u64 in_b) { return goes_before(b[in_b], a[in_a]); });
}
