// The last kernel of the quicksort in classroom/quick.cu. Each block sorts one leaf with the
// bitonic network of network/tile.cuh, and leaves it in the caller's array.
#include "classroom/quick.cuh"
#include "network/tile.cuh"

// The fallback for a range that is still longer than a tile after the last level. That takes poor
// pivots at nearly every level, so in practice an input built to defeat the sample. One block runs
// the network of network/bitonic_naive.cu on it in global memory, which is slow but not quadratic.
DEVICE void sort_long_range(Columns data, u64 len, KeyOrder order, u32 stages) {
    for (u32 stage = 1; stage <= stages; ++stage) {
        for (u32 bit = stage; bit-- > 0;) {
            __syncthreads();
            const u64 partner_bits = bit + 1 == stage ? (2ull << bit) - 1 : 1ull << bit;
            for (u64 high = threadIdx.x; high < len; high += THREADS)
                if (high >> bit & 1) compare_exchange(data, high ^ partner_bits, high, order);
        }
    }
}

// The host does not know the number of leaves, so it launches blocks for the worst case.
extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    quick_sort_leaves(Columns input, Columns spare, KeyOrder order, const Leaf* leaves,
                      const u64* leaf_count) {
    await_previous_kernel();
    if (blockIdx.x >= *leaf_count) return;
    const Leaf leaf = leaves[blockIdx.x];
    const Columns from = (leaf.is_in_spare ? spare : input).from(leaf.first),
                  to = input.from(leaf.first);
    const u32 stages = 64 - __clzll(leaf.len - 1);

    // The usual case: load the leaf as one tile, sort it, and store it.
    if (!leaf.is_sorted && leaf.len <= TILE) {
        const PaddedColumns<u32> source{from, u32(leaf.len), order},
            target{to, u32(leaf.len), order};
        return Tile().sort(source, target, stages);
    }

    // Otherwise copy it to the caller's array, and sort it there unless its keys are all equal.
    if (leaf.is_in_spare)
        for (u64 i = threadIdx.x; i < leaf.len; i += THREADS)
            to.store(i, from.load(i, order), order);
    if (!leaf.is_sorted) sort_long_range(to, leaf.len, order, stages);
}
EXPORT_KERNEL(quick_sort_leaves, THREADS, sizeof(SharedTile))
