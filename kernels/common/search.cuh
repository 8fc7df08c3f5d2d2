// Searches for a partition point. The predicate `holds` is true up to some index and false from
// there on, and a search returns that index, or `high` if `holds` is always true. Even if the
// predicate does not behave so, the result lies between `low` and `high`.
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

// The indices that a warp still has to search. In each round the 32 lanes test 32 evenly spaced
// indices, their *probes*, which makes the interval 32 times shorter.
template <class Index>
struct Interval {
    Index low, high;

    DEVICE Index step() const { return (high - low + WARP - 1) / WARP; }
    DEVICE Index probe() const { return low + step() * lane_index(); }
    DEVICE bool has_probe() const { return probe() < high; }

    // Keeps the indices between the last probe that held and the first that did not. All lanes of
    // the warp must call it, each with the predicate's value at its own probe.
    DEVICE void narrow(bool holds) {
        const Index stride = step();
        const u32 held = __popc(__ballot_sync(ALL_LANES, has_probe() && holds));
        high = smaller(high, low + stride * held);
        low += held ? stride * (held - 1) + 1 : 0;
    }
};

// A search by all the lanes of a warp. Each round of a search must wait for a load, and this takes
// a fifth as many rounds as a binary search, which matters when the keys are in global memory.
template <class Index, class Holds>
DEVICE Index warp_search(Index low, Index high, Holds holds) {
    Interval<Index> remaining{low, high};
    while (remaining.low < remaining.high)
        remaining.narrow(remaining.has_probe() && holds(remaining.probe()));
    return remaining.low;
}
