// The bitonic network on one tile, which a block holds in registers and shared memory.
//
// Low index bits are stepped in registers, the next few by warp shuffles, and the rest by passing
// the tile through shared memory to move the window. The host defines TILE_BITS and BLOCKS_PER_SM.
#pragma once
#include "common/intrinsics.cuh"
#include "network/fused_steps.cuh"

constexpr u32 TILE = 1 << TILE_BITS, THREADS = TILE / ITEMS;

// A trip through shared memory costs two accesses an item and a shuffle step one.
constexpr u32 SHUFFLE_STEPS = 2;
static_assert(TILE_BITS >= 2 * ITEM_BITS && THREADS >= WARP, "the top window is above the lowest");

// One spare place after each thread's ITEMS keeps a warp's accesses in different banks.
struct SharedTile {
    SharedItems<TILE + THREADS> items;
    // Holds 0. Adding it makes the compiler work out each key's address again for the store;
    // keeping them all from the load would spill registers.
    u32 zero;

    // A 64-bit sum cannot wrap, so a constant offset becomes part of the instruction.
    DEVICE static u64 padded(u32 index) { return index + (index >> ITEM_BITS); }
    DEVICE Item get(u32 base, u32 offset) const { return items.get(padded(base) + padded(offset)); }
    DEVICE void put(u32 base, u32 offset, Item item) {
        items.put(padded(base) + padded(offset), item);
    }
};

// It reads and writes any array that has `get` and `put`, as PaddedColumns does.
class Tile {
  public:
    // After `sort` or `merge`, item `i` is the tile's place `threadIdx.x + i * THREADS`.
    Registers held;

    // The first `stages` stages, which leave sorted runs of 2^stages.
    template <class From, class To>
    DEVICE void sort(const From& from, const To& to, u32 stages) {
        held.load(from, top_window(false));
        held.store(shared, top_window(false));
        __syncthreads();
        held.load(shared, neighbours());
        stages_from<1>(stages);
        write_back(to);
    }

    // The last TILE_BITS steps of a stage. With `mirror` that is a whole stage, which merges the
    // tile's two sorted halves.
    template <class Array>
    DEVICE void merge(const Array& array, bool mirror) {
        top_steps(array, mirror);
        steps_from_shared<TILE_BITS - ITEM_BITS>(false);
        write_back(array);
    }

    // Only the steps on the tile's highest bits: more than ITEM_BITS, and at most twice as many.
    template <class Array>
    DEVICE void highest_steps(const Array& array, u32 steps, bool mirror) {
        const Window<u32> window(threadIdx.x % THREADS, TILE_BITS - 2 * ITEM_BITS, false);
        top_steps(array, mirror);
        __syncthreads();
        held.load(shared, window);
        held.run_steps(ITEM_BITS, steps - ITEM_BITS, false);
        held.store(array, window);
    }

    // `threadIdx.x`, for use after `sort` or `merge`.
    DEVICE u32 thread() const { return threadIdx.x + shared.zero; }

  private:
    SharedTile& shared = dynamic_shared<SharedTile>();

    // Neighbouring threads hold neighbouring places here, as global memory wants.
    DEVICE static Window<u32> top_window(bool mirror) {
        return {threadIdx.x % THREADS, TILE_BITS - ITEM_BITS, mirror};
    }
    // Each thread holds ITEMS neighbours.
    DEVICE static Window<u32> neighbours() { return {threadIdx.x, 0, false}; }

    template <class Array>
    DEVICE void top_steps(const Array& array, bool mirror) {
        held.load(array, top_window(mirror));
        held.run_steps(ITEM_BITS, ITEM_BITS, mirror);
        held.store(shared, top_window(mirror));
    }

    // Each stage begins and ends with the threads holding neighbours.
    template <u32 STAGE>
    DEVICE void stages_from(u32 last) {
        if constexpr (STAGE <= ITEM_BITS + SHUFFLE_STEPS) {
            steps_in_warp<STAGE>(true);
        } else {
            held.store(shared, neighbours());
            steps_from_shared<STAGE>(true);
        }
        if constexpr (STAGE < TILE_BITS) {
            if (STAGE < last) stages_from<STAGE + 1>(last);
        }
    }

    // The steps on bits BITS - 1 and down, of a tile that was just stored to shared memory.
    template <u32 BITS>
    DEVICE void steps_from_shared(bool mirror) {
        __syncthreads();
        if constexpr (BITS <= ITEM_BITS + SHUFFLE_STEPS) {
            held.load(shared, neighbours());
            steps_in_warp<BITS>(mirror);
        } else {
            constexpr u32 STEPS = smaller<u32>(ITEM_BITS, BITS - ITEM_BITS);
            const Window<u32> window(threadIdx.x, BITS - ITEM_BITS, mirror);
            held.load(shared, window);
            held.run_steps(ITEM_BITS, STEPS, mirror);
            held.store(shared, window);
            steps_from_shared<BITS - STEPS>(false);
        }
    }

    template <u32 BITS>
    DEVICE void steps_in_warp(bool mirror) {
        if constexpr (BITS <= ITEM_BITS) {
            held.run_steps(BITS, BITS, mirror);
        } else {
            held.step_across_lanes(BITS - 1 - ITEM_BITS, mirror);
            steps_in_warp<BITS - 1>(false);
        }
    }

    template <class Array>
    DEVICE void write_back(const Array& array) {
        held.store(shared, neighbours());
        if (threadIdx.x == 0) shared.zero = 0;
        __syncthreads();
        held.load(shared, top_window(false));
        held.store(array, Window<u32>(thread() % THREADS, TILE_BITS - ITEM_BITS, false));
    }
};

// The tile of the caller's array that starts at `first`.
DEVICE PaddedColumns<u32> tile_at(Columns data, u64 len, KeyOrder order, u64 first) {
    return {data.from(first), length_within(len, first, TILE), order};
}

// The first kernel of both tuned networks.
DEVICE void sort_own_tile(Columns data, u64 len, KeyOrder order) {
    const auto own = tile_at(data, len, order, u64(blockIdx.x) * TILE);
    await_previous_kernel();
    Tile().sort(own, own, 32 - __clz(own.len - 1));
}
