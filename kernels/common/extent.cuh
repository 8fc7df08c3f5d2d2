// The smallest and the largest code in a block.
#pragma once
#include "common/items.cuh"

// The smallest `value` in the warp, in every lane.
DEVICE u32 warp_min(u32 value) {
#if !defined(GPUSORT_EMULATOR) && __CUDA_ARCH__ >= 800
    return __reduce_min_sync(ALL_LANES, value);
#else
#pragma unroll
    for (u32 lanes = 1; lanes < WARP; lanes *= 2)
        value = smaller(value, __shfl_xor_sync(ALL_LANES, value, lanes));
    return value;
#endif
}

DEVICE u64 warp_min(u64 value) {
    const u32 upper = warp_min(u32(value >> 32));
    return u64(upper) << 32 | warp_min(value >> 32 == upper ? u32(value) : ~0u);
}

struct Extent {
    Key low, high;

    DEVICE static Extent empty() { return {LAST_CODE, 0}; }
    DEVICE void include(Key code) { *this = {smaller(low, code), larger(high, code)}; }
    DEVICE Extent over_warp() const { return {warp_min(low), ~warp_min(~high)}; }
};

// Lives in shared memory. A second use needs a barrier first.
struct BlockExtent {
    Extent of_warp[WARP];

    // Every thread of the block calls it, and gets the whole block's extent.
    DEVICE Extent combine(Extent own) {
        own = own.over_warp();
        if (lane_index() == 0) of_warp[warp_index()] = own;
        __syncthreads();
        return (lane_index() < blockDim.x / WARP ? of_warp[lane_index()] : Extent::empty())
            .over_warp();
    }
};
