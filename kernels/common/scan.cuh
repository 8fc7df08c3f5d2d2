// Prefix sums (scans) over a warp and over a block, made with warp shuffles. radix/scan.cu has the
// textbook's scan, with a tree in shared memory.
#pragma once
#include "common/base.cuh"

// Returns the sum of `value` over this lane and those before it. Each of the five steps doubles the
// number of lanes that a sum covers.
template <class T>
DEVICE T warp_inclusive_sum(T value) {
#pragma unroll
    for (u32 distance = 1; distance < WARP; distance *= 2) {
        const T earlier = __shfl_up_sync(ALL_LANES, value, distance);
        if (lane_index() >= distance) value += earlier;
    }
    return value;
}

// Returns the sum of `value` over the warp to every lane.
template <class T>
DEVICE T warp_sum(T value) {
#if defined(GPUSORT_EMULATOR) || __CUDA_ARCH__ >= 800
    if constexpr (sizeof(T) == 4)
        return __reduce_add_sync(ALL_LANES, value);
    else
#endif
        return __shfl_sync(ALL_LANES, warp_inclusive_sum(value), WARP - 1);
}

// The shared memory of a block-wide scan. Each warp scans its own values, and then adds the totals
// of the warps before it. The block must pass a barrier before it uses the same one again.
template <class T>
struct BlockScan {
    T warp_totals[WARP];

    // Returns the sum of `value` over the threads before this one. It contains a barrier, so every
    // thread of the block must call it.
    DEVICE T exclusive_sum(T value) {
        const T inclusive = warp_inclusive_sum(value);
        if (lane_index() == WARP - 1) warp_totals[warp_index()] = inclusive;
        __syncthreads();
        return inclusive - value + sum_of_warps(warp_index());
    }

    // After `exclusive_sum`, returns the sum over the block. All lanes of a warp must call it.
    DEVICE T total() const { return sum_of_warps(blockDim.x / WARP); }

    // The same for only the first `warps` warps.
    DEVICE T sum_of_warps(u32 warps) const {
        return warp_sum(lane_index() < warps ? warp_totals[lane_index()] : T(0));
    }
};
