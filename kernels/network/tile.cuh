// The bitonic network on one tile, which a block holds in registers and shared memory.
//
// Every comparison is made in registers, as network/fused_steps.cuh explains. How a thread gets the
// other key depends on the index bit that the step is on:
//
//   - For the lowest ITEM_BITS bits, the thread holds both keys already.
//   - For the next SHUFFLE_STEPS bits, a warp shuffle can fetch the key from another lane. That is
//     used where no higher step comes first.
//   - For higher bits, the block stores the tile to shared memory, and loads it back with each
//     thread's window on those bits. One such exchange serves up to ITEM_BITS steps.
//
// The host defines TILE_BITS, ITEM_BITS and BLOCKS_PER_SM.
#pragma once
#include "common/intrinsics.cuh"
#include "network/fused_steps.cuh"

constexpr u32 TILE = 1 << TILE_BITS, THREADS = TILE / ITEMS;

// A step by shuffles moves each item once. An exchange through shared memory moves it twice, with a
// store and a load, so it pays only if it replaces more than two such steps.
constexpr u32 SHUFFLE_STEPS = 2;
static_assert(TILE_BITS >= 2 * ITEM_BITS && THREADS >= WARP, "the top window is above the lowest");

// The tile in shared memory. One unused slot follows every ITEMS items, which avoids bank conflicts
// when each thread of a warp accesses its own ITEMS neighbours.
struct SharedTile {
    SharedItems<TILE + THREADS> items;
    // Always 0, but the compiler cannot know that. Adding it to the thread's index makes the
    // compiler compute the addresses of the final store afresh. Otherwise it would keep them from
    // the first load, and run out of registers.
    u32 zero;

    // The result has 64 bits so that the sums below cannot wrap around. Only then can the compiler
    // make a constant offset part of the instruction.
    DEVICE static u64 padded(u32 index) { return index + (index >> ITEM_BITS); }
    DEVICE Item get(u32 base, u32 offset) const { return items.get(padded(base) + padded(offset)); }
    DEVICE void put(u32 base, u32 offset, Item item) {
        items.put(padded(base) + padded(offset), item);
    }
};

// The block's tile and the steps on it. It loads from and stores to any array that has `get` and
// `put`, as PaddedColumns does. Every thread of the block must call each method.
class Tile {
  public:
    // After `sort` or `merge`, item `i` is the tile's key number `threadIdx.x + i * THREADS`.
    Registers held;

    // Runs the network's first `stages` stages, which leave sorted runs of 2^stages keys.
    template <class From, class To>
    DEVICE void sort(const From& from, const To& to, u32 stages) {
        // Load with coalesced accesses, and transpose so that each thread holds neighbours.
        held.load(from, top_window(false));
        held.store(shared, top_window(false));
        __syncthreads();
        held.load(shared, neighbours());

        // Sort, and store.
        stages_from<1>(stages);
        write_back(to);
    }

    // Runs the last TILE_BITS steps of a stage. With `mirror` those are a whole stage, which merges
    // the tile's two sorted halves.
    template <class Array>
    DEVICE void merge(const Array& array, bool mirror) {
        top_steps(array, mirror);
        steps_from_shared<TILE_BITS - ITEM_BITS>(false);
        write_back(array);
    }

    // Runs only the steps on the tile's `steps` highest bits, with one exchange through shared
    // memory. `steps` must be more than ITEM_BITS, and at most twice that.
    template <class Array>
    DEVICE void highest_steps(const Array& array, u32 steps, bool mirror) {
        // The remainder changes nothing, but tells the compiler which bits of an index can be set.
        const Window<u32> window(threadIdx.x % THREADS, TILE_BITS - 2 * ITEM_BITS, false);
        top_steps(array, mirror);
        __syncthreads();
        held.load(shared, window);
        held.run_steps(ITEM_BITS, steps - ITEM_BITS, false);
        held.store(array, window);
    }

    // Returns `threadIdx.x` in a form that saves registers: see SharedTile::zero. It is valid only
    // after `sort` or `merge`.
    DEVICE u32 thread() const { return threadIdx.x + shared.zero; }

  private:
    SharedTile& shared = dynamic_shared<SharedTile>();

    // The striped arrangement: neighbouring threads hold neighbouring keys, so their accesses to
    // global memory are coalesced.
    DEVICE static Window<u32> top_window(bool mirror) {
        return {threadIdx.x % THREADS, TILE_BITS - ITEM_BITS, mirror};
    }
    // The blocked arrangement: each thread holds ITEMS neighbouring keys.
    DEVICE static Window<u32> neighbours() { return {threadIdx.x, 0, false}; }

    // Loads the tile, runs the steps on its ITEM_BITS highest bits, and leaves it in shared memory.
    template <class Array>
    DEVICE void top_steps(const Array& array, bool mirror) {
        held.load(array, top_window(mirror));
        held.run_steps(ITEM_BITS, ITEM_BITS, mirror);
        held.store(shared, top_window(mirror));
    }

    // Runs the stages from STAGE to `last`. Each begins and ends in the blocked arrangement.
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

    // Runs the steps on bit BITS - 1 and all lower bits, of a tile that was just stored to shared
    // memory. It ends with the tile in registers, in the blocked arrangement.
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

    // Runs the steps on bit BITS - 1 and all lower bits, with shuffles and no barrier.
    template <u32 BITS>
    DEVICE void steps_in_warp(bool mirror) {
        if constexpr (BITS <= ITEM_BITS) {
            held.run_steps(BITS, BITS, mirror);
        } else {
            held.step_across_lanes(BITS - 1 - ITEM_BITS, mirror);
            steps_in_warp<BITS - 1>(false);
        }
    }

    // Transposes the tile from the blocked arrangement to the striped, and stores it.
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

// Sorts this block's tile, with only as many stages as its length needs. This is the first kernel
// of both network/bitonic.cu and network/odd_even.cu.
DEVICE void sort_own_tile(Columns data, u64 len, KeyOrder order) {
    const auto own = tile_at(data, len, order, u64(blockIdx.x) * TILE);
    await_previous_kernel();
    Tile().sort(own, own, 32 - __clz(own.len - 1));
}
