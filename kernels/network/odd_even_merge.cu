// Batcher's other network, odd-even merge sort ("Sorting networks and their applications", 1968).
//
// Stage s merges sorted runs into runs of 2^s. Its first step compares the run's two halves place
// by place. Each later step halves the distance d, and compares a place whose bit d is *set* with
// the place d after it, within the run. All comparators put the smaller key first, so any length
// sorts.
//
// Unlike the bitonic network's, these steps do not split into closed groups: a key can be handed on
// from place to place. So a block loads a margin on each side of its tile, runs several steps in
// shared memory, and writes only the middle, to another array. The host defines THREADS and ITEMS.
#include "common/intrinsics.cuh"
#include "network/comparator.cuh"

constexpr u32 TILE = THREADS * ITEMS;

// One launch: the steps of `stage` on the bits from `low_bit + steps - 1` down to `low_bit`. These
// join only places that agree below `low_bit`, so a tile is rows of 2^row_bits neighbours that lie
// 2^low_bit apart.
struct Pass {
    u32 stage, low_bit, steps, row_bits;
    // In places of the tile.
    u32 margin;
};

struct Tile {
    SharedItems<TILE> items;

    // The step on the tile's own `bit`. Its runs have 2^run_bits places, and `first` is the number
    // of its first place among them.
    DEVICE void step(u32 bit, u32 run_bits, u64 first) {
        const u32 distance = 1 << bit, skip = bit + 1 == run_bits ? 0 : distance;
        __syncthreads();
#pragma unroll
        for (u32 i = 0; i < ITEMS / 2; ++i) {
            const u32 index = threadIdx.x + i * THREADS;
            const u32 low = 2 * index - (index & (distance - 1)) + skip, high = low + distance;
            const bool leaves_run = ((first + high) & ((1ull << run_bits) - 1)) < distance;
            if (high >= TILE || leaves_run) continue;
            Item a = items.get(low), b = items.get(high);
            compare_exchange(a, b);
            items.put(low, a);
            items.put(high, b);
        }
    }

    // `array_index` maps the tile to the array, where anything from `len` on is padding.
    template <class ArrayIndex>
    DEVICE void load(Columns from, u64 len, KeyOrder order, ArrayIndex array_index) {
        Item own[ITEMS];
#pragma unroll
        for (u32 i = 0; i < ITEMS; ++i) {
            const u64 at = array_index(threadIdx.x + i * THREADS);
            own[i] = at < len ? from.load(at, order) : padding();
        }
#pragma unroll
        for (u32 i = 0; i < ITEMS; ++i) items.put(threadIdx.x + i * THREADS, own[i]);
    }

    template <class ArrayIndex>
    DEVICE void store(Columns to, u64 len, KeyOrder order, u32 margin,
                      ArrayIndex array_index) const {
        __syncthreads();
        for (u32 index = margin + threadIdx.x; index < TILE - margin; index += THREADS)
            if (const u64 at = array_index(index); at < len) to.store(at, items.get(index), order);
    }
};

// Every stage whose runs fit in a tile.
extern "C" __global__ void __launch_bounds__(THREADS)
    odd_even_merge_tiles(Columns from, Columns to, u64 len, KeyOrder order, u32 stages) {
    auto& tile = dynamic_shared<Tile>();
    const auto array_index = [](u32 index) { return u64(blockIdx.x) * TILE + index; };
    tile.load(from, len, order, array_index);
    for (u32 stage = 1; stage <= stages; ++stage)
        for (u32 bit = stage; bit-- > 0;) tile.step(bit, stage, 0);
    tile.store(to, len, order, 0, array_index);
}
EXPORT_KERNEL(odd_even_merge_tiles, THREADS, sizeof(Tile))

extern "C" __global__ void __launch_bounds__(THREADS)
    odd_even_merge_steps(Columns from, Columns to, u64 len, KeyOrder order, Pass pass) {
    auto& tile = dynamic_shared<Tile>();
    // The first block's margin lies before the array. Its places wrap around, to beyond the end.
    const u32 gap_bits = pass.low_bit - pass.row_bits, row_mask = (1 << pass.row_bits) - 1;
    const u64 first = u64(blockIdx.x >> gap_bits) * (TILE - 2 * pass.margin) - pass.margin;
    const u64 column = u64(blockIdx.x & ((1u << gap_bits) - 1)) << pass.row_bits;
    const u64 corner = (first << gap_bits) + column;
    const auto array_index = [&](u32 index) {
        return corner + (u64(index & ~row_mask) << gap_bits) + (index & row_mask);
    };

    await_previous_kernel();
    tile.load(from, len, order, array_index);
    for (u32 bit = pass.row_bits + pass.steps; bit-- > pass.row_bits;)
        tile.step(bit, pass.stage - gap_bits, first);
    tile.store(to, len, order, pass.margin, array_index);
}
EXPORT_KERNEL(odd_even_merge_steps, THREADS, sizeof(Tile))
