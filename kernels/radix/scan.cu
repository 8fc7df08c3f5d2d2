// Exclusive prefix sums (a scan) of an array of any length, with work proportional to that length.
//
// Each block scans one tile and reports its total. If there are several tiles, the host scans the
// totals in the same way, and `add_earlier_tiles` adds them back. Within a tile the scan is the
// work-efficient tree of Blelloch, "Prefix sums and their applications" (1990). The host defines
// THREADS, a power of two, and ITEMS.
#include "common/base.cuh"

constexpr u32 TILE = THREADS * ITEMS;

// Replaces `tree`, which has one value for each thread, by its exclusive prefix sums. Each node of
// the tree is stored at the index of its rightmost leaf.
DEVICE void scan_tree(u32* tree) {
    // Upsweep (reduce), from the leaves to the root: each node becomes the sum of its subtree.
    for (u32 span = 1; span < THREADS; span *= 2) {
        __syncthreads();
        const u32 right = (threadIdx.x + 1) * 2 * span - 1;
        if (right < THREADS) tree[right] += tree[right - span];
    }

    // Nothing lies to the left of the root.
    if (threadIdx.x == 0) tree[THREADS - 1] = 0;

    // Downsweep, from the root to the leaves: each node becomes the sum of all leaves to its left.
    // A left child gets its parent's value, and a right child gets that plus the left child's sum.
    for (u32 span = THREADS / 2; span > 0; span /= 2) {
        __syncthreads();
        const u32 right = (threadIdx.x + 1) * 2 * span - 1;
        if (right < THREADS) {
            const u32 left_sum = tree[right - span];
            tree[right - span] = tree[right];
            tree[right] += left_sum;
        }
    }
    __syncthreads();
}

extern "C" __global__ void __launch_bounds__(THREADS)
    scan_tiles(u32* numbers, u64 len, u32* totals) {
    __shared__ u32 tree[THREADS];
    const u64 first = grid_thread_index() * ITEMS;

    // Load. Each thread sums its own ITEMS neighbours serially.
    u32 own[ITEMS], sum = 0;
#pragma unroll
    for (u32 i = 0; i < ITEMS; ++i) {
        own[i] = first + i < len ? numbers[first + i] : 0;
        sum += own[i];
    }

    // Scan the threads' sums.
    tree[threadIdx.x] = sum;
    scan_tree(tree);

    // Store. Each thread scans its own numbers, starting from the sum of all earlier threads'.
    u32 running = tree[threadIdx.x];
#pragma unroll
    for (u32 i = 0; i < ITEMS; ++i) {
        if (first + i < len) numbers[first + i] = running;
        running += own[i];
    }
    if (threadIdx.x == THREADS - 1) totals[blockIdx.x] = running;
}
EXPORT_KERNEL(scan_tiles, THREADS, 0)

// Adds the sum of all earlier tiles to each number of a tile.
extern "C" __global__ void __launch_bounds__(THREADS)
    add_earlier_tiles(u32* numbers, u64 len, const u32* scanned_totals) {
    const u64 first = u64(blockIdx.x) * TILE;
    const u32 tile_len = length_within(len, first, TILE);
    for (u32 i = threadIdx.x; i < tile_len; i += THREADS)
        numbers[first + i] += scanned_totals[blockIdx.x];
}
EXPORT_KERNEL(add_earlier_tiles, THREADS, 0)
