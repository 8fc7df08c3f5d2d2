// A search by a whole warp, for when a binary search's chain of loads would take too long.
#pragma once
#include "common/base.cuh"

// The first index from `low` to `high` that `holds` is false for, given that it is true up to
// there. Each round narrows the range 32-fold. Whatever `holds` says, the answer is within the
// range.
template <class Index, class Holds>
DEVICE Index warp_search(Index low, Index high, Holds holds) {
    while (low < high) {
        const Index step = (high - low + WARP - 1) / WARP, probe = low + step * lane_index();
        const u32 held = __popc(__ballot_sync(ALL_LANES, probe < high && holds(probe)));
        high = smaller(high, low + step * held);
        low += held ? step * (held - 1) + 1 : 0;
    }
    return low;
}
