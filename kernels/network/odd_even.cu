// Odd-even transposition, tuned. It is network/odd_even_naive.cu with a sorted run of half a tile
// in place of each key (Baudet and Stevenson, "Optimal sorting algorithms for parallel computers",
// 1978).
//
// Compare-exchange becomes *merge-split*: a block merges two neighbouring runs, and the smaller
// half of the keys becomes the first run. The sort then needs only as many phases as there are
// runs. The work is still quadratic, but the launches and the trips to global memory are divided by
// the length of a run.
#include "network/tile.cuh"

constexpr u32 RUN = TILE / 2;

// Sorts each tile. That makes the sorted runs, and also does the work of the first even phase.
extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    odd_even_sort_tiles(Columns data, u64 len, KeyOrder order) {
    sort_own_tile(data, len, order);
}
EXPORT_KERNEL(odd_even_sort_tiles, THREADS, sizeof(SharedTile))

// One phase: each block merges one pair of neighbouring runs.
extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    odd_even_merge_split(Columns data, u64 len, KeyOrder order, u32 odd) {
    const u64 first = u64(blockIdx.x) * TILE + odd * RUN, second = first + RUN;
    await_previous_kernel();

    // Skip runs that are in order already. All threads decide alike, since the merge has a barrier
    // before its stores: no thread can overwrite these two keys before all have read them.
    if (second >= len || order.encode(data.keys[second - 1]) <= order.encode(data.keys[second]))
        return;

    // Merge with one stage of the bitonic network.
    Tile().merge(tile_at(data, len, order, first), true);
}
EXPORT_KERNEL(odd_even_merge_split, THREADS, sizeof(SharedTile))
