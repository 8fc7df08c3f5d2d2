// The step of a stable counting sort that gives each key of a warp's row its place.
#pragma once
#include "common/intrinsics.cuh"

// Returns this lane's place, from the `counter` that it shares with its `peers`: the lanes with the
// same digit. They take consecutive places in lane order, which keeps a sort stable where atomics
// would not. The highest of them advances the counter. All lanes of the warp must call it.
template <class Counter>
DEVICE u32 claim_place(Counter& counter, u32 peers) {
    const u32 up_to_me = (2u << lane_index()) - 1;
    const u32 next = counter + __popc(peers & up_to_me);
    __syncwarp();
    if ((peers & ~up_to_me) == 0) counter = next;
    __syncwarp();
    return next - 1;
}
