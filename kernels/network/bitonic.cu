// Bitonic sort, tuned. It runs the network of network/bitonic_naive.cu (Batcher, 1968). That form
// reads the whole array from global memory for every step, so its time is all memory traffic and
// launches. This form fuses many steps into each trip to global memory:
//
//   - The first kernel runs every stage whose runs fit in a tile, in registers and shared memory.
//   - Each later stage starts with steps that compare keys of different tiles. One kernel runs up
//     to ITEM_BITS of those in registers, or up to twice as many with an exchange through shared
//     memory.
//   - One kernel then runs all the remaining steps of the stage, which stay within a tile.
//
// The host defines SPAN_THREADS, and what network/tile.cuh needs.
#include "network/tile.cuh"

// The first TILE_BITS stages: each block sorts one tile.
extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    bitonic_sort_tiles(Columns data, u64 len, KeyOrder order) {
    sort_own_tile(data, len, order);
}
EXPORT_KERNEL(bitonic_sort_tiles, THREADS, sizeof(SharedTile))

// One kernel's share of a stage: `steps` steps, on index bit `bits - 1` and the bits below it.
// `mirror` says that the first of them is the stage's mirror step. Alternate kernels go through the
// array `backwards`, so that each starts on the keys that the previous one left in the L2 cache.
struct Pass {
    u32 bits, steps, mirror, backwards;

    DEVICE u64 block() const { return backwards ? gridDim.x - 1 - blockIdx.x : blockIdx.x; }
};

// Runs up to ITEM_BITS steps that span tiles. Each thread holds all the keys that its comparators
// need, so the threads never communicate. Neighbouring threads hold neighbouring keys, so the loads
// and stores are coalesced.
extern "C" __global__ void __launch_bounds__(SPAN_THREADS)
    bitonic_span_in_registers(Columns data, u64 len, KeyOrder order, Pass pass) {
    const PaddedColumns<u64> array{data, len, order};
    const Window<u64> window(pass.block() * SPAN_THREADS + threadIdx.x, pass.bits - ITEM_BITS,
                             pass.mirror);
    await_previous_kernel();

    // Load, run the steps, store.
    Registers held;
    held.load(array, window);
    held.run_steps(ITEM_BITS, pass.steps, pass.mirror);
    held.store(array, window);
}
EXPORT_KERNEL(bitonic_span_in_registers, SPAN_THREADS, 0)

// A tile that is gathered from all over the array, so that steps on keys far apart become steps
// within the tile. It consists of 2^steps rows of neighbouring keys, which keeps its accesses
// coalesced. From its highest bit to its lowest, an index in the array is made of:
//
//   the block number's high bits | the row | the block number's low `gap_bits` bits | the column
//
// A mirror step pairs indices whose lower bits are all inverted. So for a mirror step, the upper
// half of the rows has the gap bits inverted.
struct SpreadTile {
    PaddedColumns<u64> array;
    u64 lower_half, upper_half;
    u32 column_mask, gap_bits;

    DEVICE SpreadTile(PaddedColumns<u64> array, Pass pass) : array(array) {
        const u32 column_bits = TILE_BITS - pass.steps;
        column_mask = (1 << column_bits) - 1, gap_bits = pass.bits - TILE_BITS;
        const u64 gap_mask = (1ull << gap_bits) - 1;
        const u64 high_bits = pass.block() >> gap_bits << pass.bits;
        lower_half = high_bits | (pass.block() & gap_mask) << column_bits;
        upper_half = pass.mirror ? lower_half ^ gap_mask << column_bits : lower_half;
    }

    // Moves the row number of a tile index up past the gap bits.
    DEVICE u64 spread(u32 index) const {
        return u64(index & ~column_mask) << gap_bits | (index & column_mask);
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

// Runs more than ITEM_BITS steps that span tiles, and at most twice as many.
extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    bitonic_span_in_shared(Columns data, u64 len, KeyOrder order, Pass pass) {
    await_previous_kernel();
    Tile().highest_steps(SpreadTile({data, len, order}, pass), pass.steps, pass.mirror);
}
EXPORT_KERNEL(bitonic_span_in_shared, THREADS, sizeof(SharedTile))

// Runs the last TILE_BITS steps of a stage, which stay within a tile.
extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    bitonic_finish_tiles(Columns data, u64 len, KeyOrder order, Pass pass) {
    await_previous_kernel();
    Tile().merge(tile_at(data, len, order, pass.block() * TILE), false);
}
EXPORT_KERNEL(bitonic_finish_tiles, THREADS, sizeof(SharedTile))
