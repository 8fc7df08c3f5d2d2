// Sorting one tile by one digit, stably, in shared memory. The host defines THREADS and ITEMS.
//
// radix/textbook.cu does this with one split, and so one block-wide scan, for each bit. Here each
// key's *rank*, its position in the sorted tile, is computed for the whole digit at once.
//
// Each warp holds a contiguous stretch of the tile, and each item is a row of 32 neighbouring keys.
// So a key's rank is the number of keys with a smaller digit, plus the number with the same digit
// in earlier warps, in earlier rows of its warp, and in lower lanes of its row.
#pragma once
#include "common/intrinsics.cuh"
#include "common/numbering.cuh"
#include "common/scan.cuh"
#include "radix/claim.cuh"
#include "radix/digits.cuh"

constexpr u32 TILE = THREADS * ITEMS, WARPS = THREADS / WARP;
static_assert(THREADS >= DIGITS, "one thread looks after each digit");

// Thread `d` does the bookkeeping for digit `d`. A block may have more threads than digits.
DEVICE bool has_digit() { return threadIdx.x < DIGITS; }
DEVICE u32 first_item_index() { return warp_index() * WARP * ITEMS + lane_index(); }

// Loads a tile's keys into registers with coalesced accesses. A short tile is padded with the key
// that has the largest code. The padding starts last, and has the largest digit in every pass, so a
// stable sort keeps it behind every real key.
DEVICE void load_keys(Item (&items)[ITEMS], const Key* tile, u32 len, Key padding) {
#pragma unroll
    for (u32 i = 0; i < ITEMS; ++i) items[i] = {padding, {}};
    for_each_item<ITEMS, WARP>(first_item_index(), len, len == TILE,
                               [&](u32 i, u32 index) { items[i].key = tile[index]; });
}

template <class Stored>
DEVICE void load_values(Item (&items)[ITEMS], const Stored* tile, u32 len) {
    if constexpr (HAS_VALUES)
        for_each_item<ITEMS, WARP>(first_item_index(), len, len == TILE,
                                   [&](u32 i, u32 index) { items[i].value = tile[index]; });
}

DEVICE void number_items(Item (&items)[ITEMS], u64 first_position) {
#pragma unroll
    for (u32 i = 0; i < ITEMS; ++i)
        number(items[i], first_position + first_item_index() + i * WARP);
}

DEVICE void encode_keys(Item (&items)[ITEMS], KeyOrder order) {
#pragma unroll
    for (u32 i = 0; i < ITEMS; ++i) items[i].key = order.encode(items[i].key);
}

// The shared memory for sorting a tile. Every thread calls `count`, and then `scatter`. After the
// next barrier, `ordered` holds the sorted tile.
struct TileRanker {
    SharedItems<TILE> ordered;
    // After `count`, each warp's number of keys with each digit. `scatter` turns that into the
    // position in `ordered` of the warp's next key with the digit.
    u32 counters[WARPS][DIGITS];
    BlockScan<u32> scan;
    // `scatter` reads the digit's shift and mask back from here, which makes the compiler extract
    // each key's digit again. Otherwise it would keep them all from `count`, and spill registers.
    Digit counted;

    // Counts the digits. Returns to thread `d` the tile's number of keys with digit `d`.
    DEVICE u32 count(const Item (&items)[ITEMS], Digit digit) {
        // Each warp clears and fills a histogram of its own.
        u32* own = counters[warp_index()];
#pragma unroll
        for (u32 row = 0; row < DIGITS; row += WARP) own[row + lane_index()] = 0;
        if (threadIdx.x == 0) counted = digit;
        __syncwarp();
#pragma unroll
        for (u32 i = 0; i < ITEMS; ++i) atomicAdd(&own[digit.of(items[i].key)], 1u);
        __syncthreads();

        // Sum each digit's counts over the warps.
        u32 total = 0;
        if (has_digit()) {
#pragma unroll
            for (u32 warp = 0; warp < WARPS; ++warp) total += counters[warp][threadIdx.x];
        }
        return total;
    }

    // Moves the items to their ranks in `ordered`. `total` is what `count` returned. Returns to
    // thread `d` the position in the tile at which digit `d` starts.
    DEVICE u32 scatter(const Item (&items)[ITEMS], u32 total) {
        // Scan the counts: first across the digits, and then across the warps within each digit.
        const u32 start = scan.exclusive_sum(total);
        if (has_digit()) {
            u32 next = start;
#pragma unroll
            for (u32 warp = 0; warp < WARPS; ++warp) {
                const u32 in_warp = counters[warp][threadIdx.x];
                counters[warp][threadIdx.x] = next;
                next += in_warp;
            }
        }
        __syncthreads();

        // Rank and scatter, one row of 32 keys at a time.
        const Digit digit = counted;
#pragma unroll
        for (u32 i = 0; i < ITEMS; ++i) {
            const u32 own = digit.of(items[i].key);
            const u32 peers = lanes_with_digit<DIGIT_BITS>(own);
            ordered.put(claim_place(counters[warp_index()][own], peers), items[i]);
        }
        return start;
    }
};
