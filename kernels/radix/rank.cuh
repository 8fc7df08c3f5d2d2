// Ordering one tile by one digit, stably. The host defines THREADS and ITEMS.
//
// Each warp holds a contiguous stretch of the tile, a row of 32 keys for each item. A key's place
// is the number of keys with a smaller digit, plus those with its digit in earlier warps, earlier
// rows and lower lanes.
#pragma once
#include "common/intrinsics.cuh"
#include "common/scan.cuh"
#include "radix/digits.cuh"

constexpr u32 TILE = THREADS * ITEMS, WARPS = THREADS / WARP;
static_assert(THREADS >= DIGITS, "one thread looks after each digit");

DEVICE bool has_digit() { return threadIdx.x < DIGITS; }
DEVICE u32 first_item_index() { return warp_index() * WARP * ITEMS + lane_index(); }

// Padding has the last digit in every pass and starts last, so it stays behind every real key.
DEVICE void load_tile(Item (&items)[ITEMS], Columns tile, u32 len, KeyOrder order, bool encode) {
    const Key padding = encode ? order.decode(LAST_CODE) : LAST_CODE;
#pragma unroll
    for (u32 i = 0; i < ITEMS; ++i) items[i] = {padding, {}};
    for_each_item<ITEMS, WARP>(first_item_index(), len, len == TILE,
                               [&](u32 i, u32 index) { items[i].key = tile.keys[index]; });
    if constexpr (HAS_VALUES)
        for_each_item<ITEMS, WARP>(first_item_index(), len, len == TILE,
                                   [&](u32 i, u32 index) { items[i].value = tile.values[index]; });
    if (encode) {
#pragma unroll
        for (u32 i = 0; i < ITEMS; ++i) items[i].key = order.encode(items[i].key);
    }
}

// Lives in shared memory. Every thread calls `count`, then `scatter`; `ordered` is whole after the
// next barrier.
struct TileRanker {
    SharedItems<TILE> ordered;
    // First each warp's count of each digit, then where its next key of that digit goes.
    u32 counters[WARPS][DIGITS];
    BlockScan<u32> scan;
    // Reading the digit back from here makes the compiler work it out again for each key; keeping
    // every key's digit from one step to the next would spill registers.
    Digit counted;

    // Gives thread `d` the tile's number of keys with digit `d`.
    DEVICE u32 count(const Item (&items)[ITEMS], Digit digit) {
        u32* own = counters[warp_index()];
#pragma unroll
        for (u32 row = 0; row < DIGITS; row += WARP) own[row + lane_index()] = 0;
        if (threadIdx.x == 0) counted = digit;
        __syncwarp();
#pragma unroll
        for (u32 i = 0; i < ITEMS; ++i) atomicAdd(&own[digit.of(items[i].key)], 1u);
        __syncthreads();

        u32 total = 0;
        if (has_digit()) {
#pragma unroll
            for (u32 warp = 0; warp < WARPS; ++warp) total += counters[warp][threadIdx.x];
        }
        return total;
    }

    // Takes what `count` gave, and gives thread `d` the place where digit `d` starts.
    DEVICE u32 scatter(const Item (&items)[ITEMS], u32 total) {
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

        const Digit digit = counted;
#pragma unroll
        for (u32 i = 0; i < ITEMS; ++i)
            ordered.put(claim_position(digit.of(items[i].key)), items[i]);
        return start;
    }

    // Gives each lane the next free place of its digit, lower lanes first.
    DEVICE u32 claim_position(u32 digit) {
        u32& counter = counters[warp_index()][digit];
        const u32 peers = lanes_with_digit<DIGIT_BITS>(digit);
        const u32 up_to_me = (2u << lane_index()) - 1;
        const u32 next = counter + __popc(peers & up_to_me);
        __syncwarp();
        if ((peers & ~up_to_me) == 0) counter = next;
        __syncwarp();
        return next - 1;
    }
};
