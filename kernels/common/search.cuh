// Searches for the first index that `holds` is false for, given that it is true up to there.
// Whatever `holds` says, the answer is from `low` to `high`.
#pragma once
#include "common/base.cuh"

template <class Index, class Holds>
DEVICE Index binary_search(Index low, Index high, Holds holds) {
    while (low < high) {
        const Index middle = low + (high - low) / 2;
        if (holds(middle))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// What is left to search when each lane of a warp tries an index, which narrows it 32-fold a round.
template <class Index>
struct Interval {
    Index low, high;

    DEVICE Index step() const { return (high - low + WARP - 1) / WARP; }
    DEVICE Index probe() const { return low + step() * lane_index(); }
    DEVICE bool has_probe() const { return probe() < high; }

    // A whole warp calls it, with each lane's verdict on its probe.
    DEVICE void narrow(bool holds) {
        const Index stride = step();
        const u32 held = __popc(__ballot_sync(ALL_LANES, has_probe() && holds));
        high = smaller(high, low + stride * held);
        low += held ? stride * (held - 1) + 1 : 0;
    }
};

// By a whole warp, for when a binary search's chain of loads would take too long.
template <class Index, class Holds>
DEVICE Index warp_search(Index low, Index high, Holds holds) {
    Interval<Index> remaining{low, high};
    while (remaining.low < remaining.high)
        remaining.narrow(remaining.has_probe() && holds(remaining.probe()));
    return remaining.low;
}
