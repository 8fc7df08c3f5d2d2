// The third rung of the bitonic ladder. One idea is added to network/bitonic_shared.cu: *warp
// shuffles*. The last five steps of a stage compare keys that are under 32 positions apart. With a
// key in each lane, a warp runs those steps in registers. They then need no barrier, and they no
// longer have the two-way bank conflicts that such short distances cause in shared memory.
//
// network/bitonic.cu takes the idea further, with many keys in each thread's registers.
#include "network/shared_tile.cuh"

constexpr int WARP_BITS = 5;

// One step within a warp. Both lanes of a comparator see both keys: the lower lane keeps the
// smaller, and the higher the larger.
DEVICE Item step_in_warp(Item mine, u32 bit, bool mirror) {
    const u32 distance = 1 << bit, flips = mirror ? 2 * distance - 1 : distance;
    return min_or_max(mine, from_lane(mine, flips), lane_index() & distance);
}

// Runs a stage's steps within a warp. In all but the first stages these are the same five, which
// the compiler unrolls into a shuffle and a comparison each.
DEVICE Item steps_in_warp(Item mine, u32 stage) {
    if (stage > WARP_BITS) {
#pragma unroll
        for (int bit = WARP_BITS - 1; bit >= 0; --bit) mine = step_in_warp(mine, bit, false);
    } else {
        for (int bit = stage - 1; bit >= 0; --bit)
            mine = step_in_warp(mine, bit, bit + 1 == int(stage));
    }
    return mine;
}

// Runs the steps within tiles of the stages from `first_stage` to `last_stage`.
extern "C" __global__ void __launch_bounds__(TILE_THREADS)
    bitonic_tile_by_shuffles(Columns data, u64 len, KeyOrder order, u32 first_stage,
                             u32 last_stage) {
    __shared__ SharedTile tile;
    tile.load(data, len, order);
    for (u32 stage = first_stage; stage <= last_stage; ++stage) {
        for (int bit = smaller<u32>(stage, TILE_BITS) - 1; bit >= WARP_BITS; --bit)
            tile.step(bit, bit + 1 == int(stage));
        for (u32 i = threadIdx.x; i < TILE; i += TILE_THREADS)
            tile.items.put(i, steps_in_warp(tile.items.get(i), stage));
        __syncthreads();
    }
    tile.store(data, len, order);
}
EXPORT_KERNEL(bitonic_tile_by_shuffles, TILE_THREADS, 0)
