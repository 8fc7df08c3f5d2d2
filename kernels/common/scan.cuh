// Prefix sums over a warp and over a block.
#pragma once
#include "common/base.cuh"

// The sum of `value` over this lane and those before it.
template <class T>
DEVICE T warp_inclusive_sum(T value) {
#pragma unroll
    for (u32 distance = 1; distance < WARP; distance *= 2) {
        const T earlier = __shfl_up_sync(ALL_LANES, value, distance);
        if (lane_index() >= distance) value += earlier;
    }
    return value;
}

// The sum of `value` over the warp, in every lane.
template <class T>
DEVICE T warp_sum(T value) {
#if defined(GPUSORT_EMULATOR) || __CUDA_ARCH__ >= 800
    if constexpr (sizeof(T) == 4)
        return __reduce_add_sync(ALL_LANES, value);
    else
#endif
        return __shfl_sync(ALL_LANES, warp_inclusive_sum(value), WARP - 1);
}

// Lives in shared memory. A second scan with the same one needs a barrier first.
template <class T>
struct BlockScan {
    T warp_totals[WARP];

    // The sum of `value` over the threads before this one. Every thread of the block calls it.
    DEVICE T exclusive_sum(T value) {
        const T inclusive = warp_inclusive_sum(value);
        if (lane_index() == WARP - 1) warp_totals[warp_index()] = inclusive;
        __syncthreads();
        return inclusive - value + sum_of_warps(warp_index());
    }

    // After exclusive_sum: the sum over the whole block. Whole warps call it.
    DEVICE T total() const { return sum_of_warps(blockDim.x / WARP); }

    DEVICE T sum_of_warps(u32 warps) const {
        return warp_sum(lane_index() < warps ? warp_totals[lane_index()] : T(0));
    }
};
