// Odd-even transposition, tuned: network/odd_even_naive.cu with sorted runs in place of keys.
//
// A run is half a tile. Comparing two keys becomes merging two neighbouring runs and splitting the
// result, so as many phases as runs suffice (Baudet and Stevenson, "Optimal sorting algorithms for
// parallel computers", 1978). The work is still quadratic, divided by the length of a run.
#include "network/tile.cuh"

constexpr u32 RUN = TILE / 2;

// Sorting whole tiles is also the first, even, phase.
extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    odd_even_sort_tiles(Columns data, u64 len, KeyOrder order) {
    sort_own_tile(data, len, order);
}
EXPORT_KERNEL(odd_even_sort_tiles, THREADS, sizeof(SharedTile))

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    odd_even_merge_split(Columns data, u64 len, KeyOrder order, u32 odd) {
    const u64 first = u64(blockIdx.x) * TILE + odd * RUN, second = first + RUN;
    await_previous_kernel();
    // Runs that already meet in order need no merge. No thread writes before all have read these
    // two keys, as the merge has barriers.
    if (second >= len || order.encode(data.keys[second - 1]) <= order.encode(data.keys[second]))
        return;
    Tile().merge(tile_at(data, len, order, first), true);
}
EXPORT_KERNEL(odd_even_merge_split, THREADS, sizeof(SharedTile))
