// One tile's part in one pass of a one-sweep sort. The host defines what radix/rank.cuh needs, and
// POSITION_BYTES, which is 8 for arrays too long for a 4-byte look-back word.
#pragma once
#include "radix/look_back.cuh"
#include "radix/rank.cuh"

using Position = Unsigned<POSITION_BYTES>;

// The sort's own state. All zero at its start.
struct SweepState {
    Position totals[MAX_PASSES][DIGITS];
    u32 tickets[MAX_PASSES];
    u32 tickets_done, descends;
};

DEVICE u32 tile_count(u64 len) { return (len + TILE - 1) / TILE; }

// Clears one part of the first pass's look-back table. Each pass clears the next one's.
DEVICE void clear_look_back(Position* table, u64 len, u32 part, u32 parts) {
    const u64 words = u64(tile_count(len)) * DIGITS;
    for (u64 i = u64(part) * blockDim.x + threadIdx.x; i < words; i += u64(parts) * blockDim.x)
        table[i] = 0;
}

// What a pass works on. Between passes the arrays hold codes: only the first pass encodes, and only
// the last decodes.
struct Pass {
    Columns in, out;
    Digit digit;
    bool first, last;
    const Position* totals;
    Position *look_back, *next_look_back;
};

// Lives in shared memory.
struct TileSweeper {
    TileRanker ranker;
    Position tile_to_output[DIGITS];
    BlockScan<Position> first_tile_scan;

    DEVICE void sweep(const Pass& pass, u32 tile, u64 len, KeyOrder order) {
        const u32 tile_len = length_within(len, u64(tile) * TILE, TILE), my_digit = threadIdx.x;
        const LookBack<Position, DIGITS> chain{pass.look_back + my_digit, tile};
        Item items[ITEMS];
        load_tile(items, pass.in.from(u64(tile) * TILE), tile_len, order, pass.first);

        // Count, and publish the counts before the slow ranking, so that later tiles need not wait.
        const u32 count = ranker.count(items, pass.digit);
        if (has_digit() && tile != 0) chain.publish_count(count);
        if (has_digit() && !pass.last) pass.next_look_back[u64(tile) * DIGITS + my_digit] = 0;

        // The first tile starts each digit's chain at the number of keys with a smaller digit.
        Position before = 0;
        if (tile == 0) {
            before = first_tile_scan.exclusive_sum(has_digit() ? pass.totals[my_digit] : 0);
            if (has_digit()) chain.publish_total(before + count);
        }

        // Order the tile in shared memory, then learn where its run of each digit goes.
        const u32 start = ranker.place(items, count);
        if (has_digit()) {
            if (tile != 0) {
                before = chain.total_before();
                chain.publish_total(before + count);
            }
            tile_to_output[my_digit] = before - start;
        }
        __syncthreads();

        // Store: neighbouring threads write neighbouring places.
        const auto store = [&](auto finish) {
            for_each_item<ITEMS, THREADS>(
                threadIdx.x, tile_len, tile_len == TILE, [&](u32, u32 index) {
                    const Item item = ranker.ordered.get(index);
                    const Position place = tile_to_output[pass.digit.of(item.key)] + index;
                    pass.out.keys[place] = finish(item.key);
                    if constexpr (HAS_VALUES) pass.out.values[place] = item.value;
                });
        };
        if (pass.last)
            store([&](Key code) { return order.decode(code); });
        else
            store([](Key code) { return code; });
    }
};
