// Batcher's other network, odd-even merge sort ("Sorting networks and their applications", 1968).
//
// Stage s merges pairs of sorted runs into runs of 2^s keys. Its first step compares each key of a
// run's first half with the same key of its second half. Each later step halves the distance d, and
// compares each key whose index has the bit d *set* with the key d positions later, unless that is
// in the next run. Every comparator puts the smaller key first, so any length can be sorted.
//
// The textbook form makes one trip to global memory for each step. This one runs several steps in
// shared memory for each trip. That is harder than for the bitonic network, because these steps do
// not divide the keys into closed groups: if a tile ends within a run, comparators cross its edge.
// So the tiles overlap. A block loads a *margin* (a halo) at each end of its tile, runs the steps,
// and stores only the middle, which the missing comparators cannot have affected. It stores to a
// second array, since other blocks still need the old keys for their margins.
//
// The host defines THREADS and ITEMS.
#include "common/intrinsics.cuh"
#include "network/comparator.cuh"

constexpr u32 TILE = THREADS * ITEMS;

// One launch: the steps of `stage` on the index bits from `low_bit + steps - 1` down to `low_bit`.
// These steps compare only keys that are a multiple of 2^low_bit apart. So a tile is made of rows
// that start 2^low_bit apart, each of 2^column_bits neighbouring keys so that accesses are
// coalesced.
struct Pass {
    u32 stage, low_bit, steps, column_bits;
    // The number of items at each end of the tile that are loaded but not stored.
    u32 margin;
};

struct Tile {
    SharedItems<TILE> items;

    // Runs the step on `bit` of the tile's own indices. Think of the tile as a stretch, from
    // `first` on, of an array that has only this block's columns. In that array the stage makes
    // runs of 2^run_bits keys.
    DEVICE void step(u32 bit, u32 run_bits, u64 first) {
        // A stage's first step pairs keys from the start of a run. Later ones skip `distance` keys.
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

    // `array_index` maps an index in the tile to one in the array. Anything from `len` on is
    // padding. All of a thread's loads come before its stores, so that they are in flight together.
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

    // Stores the tile without its margins.
    template <class ArrayIndex>
    DEVICE void store(Columns to, u64 len, KeyOrder order, u32 margin,
                      ArrayIndex array_index) const {
        __syncthreads();
        for (u32 index = margin + threadIdx.x; index < TILE - margin; index += THREADS)
            if (const u64 at = array_index(index); at < len) to.store(at, items.get(index), order);
    }
};

// Runs the first `stages` stages. Their runs fit in a tile, so they need no margins.
extern "C" __global__ void __launch_bounds__(THREADS)
    odd_even_merge_tiles(Columns from, Columns to, u64 len, KeyOrder order, u32 stages) {
    auto& tile = dynamic_shared<Tile>();
    const auto array_index = [](u32 index) { return u64(blockIdx.x) * TILE + index; };

    // Load, run the stages, store.
    tile.load(from, len, order, array_index);
    for (u32 stage = 1; stage <= stages; ++stage)
        for (u32 bit = stage; bit-- > 0;) tile.step(bit, stage, 0);
    tile.store(to, len, order, 0, array_index);
}
EXPORT_KERNEL(odd_even_merge_tiles, THREADS, sizeof(Tile))

// Runs one pass of a later stage.
extern "C" __global__ void __launch_bounds__(THREADS)
    odd_even_merge_steps(Columns from, Columns to, u64 len, KeyOrder order, Pass pass) {
    auto& tile = dynamic_shared<Tile>();

    // Locate the tile. The low `gap_bits` bits of the block's number choose its columns, and the
    // others its rows. The first tiles' margins lie before the array: those indices wrap around to
    // huge numbers, and so count as padding.
    const u32 gap_bits = pass.low_bit - pass.column_bits, column_mask = (1 << pass.column_bits) - 1;
    const u64 first = u64(blockIdx.x >> gap_bits) * (TILE - 2 * pass.margin) - pass.margin;
    const u64 column = u64(blockIdx.x & ((1u << gap_bits) - 1)) << pass.column_bits;
    const u64 corner = (first << gap_bits) + column;
    const auto array_index = [&](u32 index) {
        return corner + (u64(index & ~column_mask) << gap_bits) + (index & column_mask);
    };

    // Load, run the steps, and store the middle.
    await_previous_kernel();
    tile.load(from, len, order, array_index);
    for (u32 bit = pass.column_bits + pass.steps; bit-- > pass.column_bits;)
        tile.step(bit, pass.stage - gap_bits, first);
    tile.store(to, len, order, pass.margin, array_index);
}
EXPORT_KERNEL(odd_even_merge_steps, THREADS, sizeof(Tile))
