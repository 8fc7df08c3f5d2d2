// The sorted runs of a sharded sort, one from each place. The host defines WAYS, a power of two.
#pragma once
#include "common/search.cuh"
#include "merge/order.cuh"

// Runs past the last place's are empty. Kernels take it as a __grid_constant__, or each thread
// would copy it to index it.
struct Runs {
    Key* keys[WAYS];
    u64 lens[WAYS];
};

// Where the merge path of the first two runs crosses a diagonal: the number of the merge's first
// `outputs` keys that come from run 0. `search` is one of common/search.cuh's.
template <class Search>
DEVICE u64 taken_from_first(const Runs& runs, u64 outputs, Search search) {
    const Key *a = runs.keys[0], *b = runs.keys[1];
    return search(outputs - smaller(outputs, runs.lens[1]), smaller(outputs, runs.lens[0]),
                  [&](u64 index) { return !goes_before(b[outputs - 1 - index], a[index]); });
}
