// The sorted runs of a sharded sort, one from each place. The host defines WAYS, a power of two.
#pragma once
#include "common/search.cuh"
#include "merge/order.cuh"

// Runs past the last place's are empty.
struct Runs {
    Key* keys[WAYS];
    u64 lens[WAYS];
};

// How many of the first `outputs` keys of the merge of two runs come from `a`: a search along one
// diagonal for the merge path. A whole warp calls it.
DEVICE u64 taken_from_first(const Key* a, u64 a_len, const Key* b, u64 b_len, u64 outputs) {
    return warp_search(outputs - smaller(outputs, b_len), smaller(outputs, a_len),
                       [&](u64 index) { return !goes_before(b[outputs - 1 - index], a[index]); });
}
