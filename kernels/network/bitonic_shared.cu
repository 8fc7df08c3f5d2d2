// The second rung of the bitonic ladder. One idea is added to network/bitonic_naive.cu: *shared
// memory*. A step whose comparators each stay within a tile needs no other block's keys. So a block
// loads its tile once, runs all such steps with only a barrier between them, and stores it once.
//
// The steps that span tiles are still one launch of `bitonic_step` each.
#include "network/shared_tile.cuh"

// Runs the steps within tiles of the stages from `first_stage` to `last_stage`.
extern "C" __global__ void __launch_bounds__(TILE_THREADS)
    bitonic_tile_in_shared(Columns data, u64 len, KeyOrder order, u32 first_stage, u32 last_stage) {
    __shared__ SharedTile tile;
    tile.load(data, len, order);
    for (u32 stage = first_stage; stage <= last_stage; ++stage)
        for (int bit = smaller<u32>(stage, TILE_BITS) - 1; bit >= 0; --bit)
            tile.step(bit, bit + 1 == int(stage));
    tile.store(data, len, order);
}
EXPORT_KERNEL(bitonic_tile_in_shared, TILE_THREADS, 0)
