// Reductions that find the smallest and the largest code in a warp or a block.
#pragma once
#include "common/items.cuh"

// A code as it is held in a register, where one of 1 or 2 bytes takes 4.
constexpr u32 WORD_BYTES = larger(KEY_BYTES, 4), WORD_BITS = 8 * WORD_BYTES;
using Word = Unsigned<WORD_BYTES>;
constexpr Word LAST_WORD = Word(~0ull);

// The logarithm of a power of two.
DEVICE constexpr int bits_below(u32 power) { return power > 1 ? 1 + bits_below(power / 2) : 0; }

// Returns the warp's smallest `value` to every lane. GPUs before compute capability 8.0 have no
// instruction for this, and take five rounds of shuffles.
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

// The same for 64 bits: find the smallest upper word, and then the smallest lower word among the
// lanes that have it.
DEVICE u64 warp_min(u64 value) {
    const u32 upper = warp_min(u32(value >> 32));
    return u64(upper) << 32 | warp_min(value >> 32 == upper ? u32(value) : ~0u);
}

// The range of codes from `low` to `high`, both included.
struct Extent {
    Word low, high;

    DEVICE static Extent empty() { return {LAST_WORD, 0}; }
    DEVICE void include(Word code) { *this = {smaller(low, code), larger(high, code)}; }
    DEVICE Extent over_warp() const { return {warp_min(low), ~warp_min(~high)}; }
};

// The shared memory of a block-wide reduction. The block must pass a barrier before it uses the
// same one again.
struct BlockExtent {
    Extent of_warp[WARP];

    // Returns the whole block's extent to every thread. Every thread of the block must call it.
    DEVICE Extent combine(Extent own) {
        own = own.over_warp();
        if (lane_index() == 0) of_warp[warp_index()] = own;
        __syncthreads();
        return (lane_index() < blockDim.x / WARP ? of_warp[lane_index()] : Extent::empty())
            .over_warp();
    }
};
