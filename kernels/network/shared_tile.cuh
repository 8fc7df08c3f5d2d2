// A tile of 2^TILE_BITS keys in shared memory, with one thread for each comparator of a step.
#pragma once
#include "network/comparator.cuh"

constexpr u32 TILE = 1 << TILE_BITS;
constexpr u32 TILE_THREADS = TILE / 2;

struct SharedTile {
    SharedItems<TILE> items;

    // Neighbouring threads read neighbouring keys, so the loads are coalesced.
    DEVICE void load(Columns data, u64 len, KeyOrder order) {
        const u64 first = u64(blockIdx.x) * TILE;
        for (u32 i = threadIdx.x; i < TILE; i += TILE_THREADS)
            items.put(i, first + i < len ? data.load(first + i, order) : padding());
        __syncthreads();
    }

    DEVICE void store(Columns data, u64 len, KeyOrder order) const {
        const u64 first = u64(blockIdx.x) * TILE;
        for (u32 i = threadIdx.x; i < TILE; i += TILE_THREADS)
            if (first + i < len) data.store(first + i, items.get(i), order);
    }

    // The same comparators as those of `bitonic_step`. A barrier takes the place of a new launch.
    DEVICE void step(u32 bit, bool mirror) {
        const u32 distance = 1 << bit;
        const u32 low = 2 * threadIdx.x - (threadIdx.x & (distance - 1));
        const u32 high = low ^ (mirror ? 2 * distance - 1 : distance);
        Item a = items.get(low), b = items.get(high);
        compare_exchange(a, b);
        items.put(low, a);
        items.put(high, b);
        __syncthreads();
    }
};
