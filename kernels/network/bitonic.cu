// Bitonic sort, tuned: the network of network/bitonic_naive.cu with far fewer trips to memory.
//
//   - One kernel runs every stage that fits in a tile.
//   - In each later stage, the steps that span tiles run ITEM_BITS at a time in registers, or twice
//     as many with one trip through shared memory.
//   - One kernel then runs all of that stage's steps that stay within a tile.
//
// The host defines SPAN_THREADS, and what network/tile.cuh needs.
#include "network/tile.cuh"

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    bitonic_sort_tiles(Columns data, u64 len, KeyOrder order) {
    sort_own_tile(data, len, order);
}
EXPORT_KERNEL(bitonic_sort_tiles, THREADS, sizeof(SharedTile))

// The `steps` steps on index bits `bits - 1` and down. Every other kernel goes through the array
// `backwards`, and so starts on what the one before left in the L2.
struct Pass {
    u32 bits, steps, mirror, backwards;

    DEVICE u64 block() const { return backwards ? gridDim.x - 1 - blockIdx.x : blockIdx.x; }
};

extern "C" __global__ void __launch_bounds__(SPAN_THREADS)
    bitonic_span_in_registers(Columns data, u64 len, KeyOrder order, Pass pass) {
    const PaddedColumns<u64> array{data, len, order};
    const Window<u64> window(pass.block() * SPAN_THREADS + threadIdx.x, pass.bits - ITEM_BITS,
                             pass.mirror);
    await_previous_kernel();
    Registers held;
    held.load(array, window);
    held.run_steps(ITEM_BITS, pass.steps, pass.mirror);
    held.store(array, window);
}
EXPORT_KERNEL(bitonic_span_in_registers, SPAN_THREADS, 0)

// A tile whose highest bits are those of a pass: rows of neighbours, far apart in the array. For a
// mirror step its upper half lies in the mirror image of the lower half's columns.
struct SpreadTile {
    PaddedColumns<u64> array;
    u64 lower_half, upper_half;
    u32 row_mask, gap_bits;

    DEVICE SpreadTile(PaddedColumns<u64> array, Pass pass) : array(array) {
        const u32 row_bits = TILE_BITS - pass.steps;
        row_mask = (1 << row_bits) - 1, gap_bits = pass.bits - TILE_BITS;
        const u64 gap_mask = (1ull << gap_bits) - 1;
        lower_half = pass.block() >> gap_bits << pass.bits | (pass.block() & gap_mask) << row_bits;
        upper_half = pass.mirror ? lower_half ^ gap_mask << row_bits : lower_half;
    }

    DEVICE u64 spread(u32 index) const {
        return u64(index & ~row_mask) << gap_bits | (index & row_mask);
    }
    DEVICE u64 start(u32 base, u32 offset) const {
        return ((base | offset) & TILE / 2 ? upper_half : lower_half) + spread(base);
    }
    DEVICE Item get(u32 base, u32 offset) const {
        return array.get(start(base, offset), spread(offset));
    }
    DEVICE void put(u32 base, u32 offset, Item item) const {
        array.put(start(base, offset), spread(offset), item);
    }
};

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    bitonic_span_in_shared(Columns data, u64 len, KeyOrder order, Pass pass) {
    await_previous_kernel();
    Tile().highest_steps(SpreadTile({data, len, order}, pass), pass.steps, pass.mirror);
}
EXPORT_KERNEL(bitonic_span_in_shared, THREADS, sizeof(SharedTile))

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    bitonic_finish_tiles(Columns data, u64 len, KeyOrder order, Pass pass) {
    await_previous_kernel();
    Tile().merge(tile_at(data, len, order, pass.block() * TILE), false);
}
EXPORT_KERNEL(bitonic_finish_tiles, THREADS, sizeof(SharedTile))
