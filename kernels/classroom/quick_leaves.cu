// The end of classroom/quick.cu: each short range is sorted by a block's bitonic network, and
// brought back to the caller's array.
#include "classroom/quick.cuh"
#include "network/tile.cuh"

// A range is still long only if its pivots were poor at nearly every level, which takes an input
// built against the sampler. One block then runs the plain network on it: slow, but not quadratic.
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

// The host gives a block for each leaf that there could be.
extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    quick_sort_leaves(Columns input, Columns spare, KeyOrder order, const Leaf* leaves,
                      const u64* leaf_count) {
    await_previous_kernel();
    if (blockIdx.x >= *leaf_count) return;
    const Leaf leaf = leaves[blockIdx.x];
    const Columns from = (leaf.is_in_spare ? spare : input).from(leaf.first),
                  to = input.from(leaf.first);
    const u32 stages = 64 - __clzll(leaf.len - 1);
    if (!leaf.is_sorted && leaf.len <= TILE) {
        const PaddedColumns<u32> source{from, u32(leaf.len), order},
            target{to, u32(leaf.len), order};
        return Tile().sort(source, target, stages);
    }
    if (leaf.is_in_spare)
        for (u64 i = threadIdx.x; i < leaf.len; i += THREADS)
            to.store(i, from.load(i, order), order);
    if (!leaf.is_sorted) sort_long_range(to, leaf.len, order, stages);
}
EXPORT_KERNEL(quick_sort_leaves, THREADS, sizeof(SharedTile))
