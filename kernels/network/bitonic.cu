// Bitonic sort, tuned: the network of network/bitonic_naive.cu with far fewer trips to memory.
//
//   - One kernel runs every stage that fits in a tile.
//   - In each later stage, the steps that span tiles run ITEM_BITS at a time, in registers.
//   - One kernel then runs all of that stage's steps that stay within a tile.
//
// The host defines SPAN_THREADS, and what network/tile.cuh needs.
#include "network/tile.cuh"

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    bitonic_sort_tiles(Columns data, u64 len, KeyOrder order) {
    sort_own_tile(data, len, order);
}
EXPORT_KERNEL(bitonic_sort_tiles, THREADS, sizeof(SharedTile))

// Runs `steps` steps, on index bits `bits - 1` and down.
extern "C" __global__ void __launch_bounds__(SPAN_THREADS)
    bitonic_span_tiles(Columns data, u64 len, KeyOrder order, u32 bits, u32 steps, u32 mirror) {
    const PaddedColumns<u64> array{data, len, order};
    const Window<u64> window(grid_thread_index(), bits - ITEM_BITS, mirror);
    await_previous_kernel();
    Registers held;
    held.load(array, window);
    held.run_steps(ITEM_BITS, steps, mirror);
    held.store(array, window);
}
EXPORT_KERNEL(bitonic_span_tiles, SPAN_THREADS, 0)

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    bitonic_finish_tiles(Columns data, u64 len, KeyOrder order) {
    await_previous_kernel();
    Tile(data, len, order, u64(blockIdx.x) * TILE).merge(false);
}
EXPORT_KERNEL(bitonic_finish_tiles, THREADS, sizeof(SharedTile))
