// One tile's part in one pass of a one-sweep sort. The host defines what radix/rank.cuh needs,
// PREFETCH_AHEAD, in tiles, and POSITION_BYTES, which is 8 for arrays too long for a 4-byte
// look-back word.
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

// Whichever block takes that tile will not have to wait for memory.
template <class T>
DEVICE void prefetch_tile(const T* tile) {
    constexpr u32 LINE = 128 / sizeof(T);
    for (u32 i = threadIdx.x * LINE; i < TILE; i += THREADS * LINE) prefetch(tile + i);
}

// One tile of one pass. Between passes the arrays hold codes: only the first pass encodes, and only
// the last decodes.
struct Pass {
    Columns in, out;
    Digit digit;
    bool first, last;
    const Position* totals;
    Position *look_back, *next_look_back;
    u32 tile;

    DEVICE u32 tile_len(u64 len) const { return length_within(len, u64(tile) * TILE, TILE); }
    DEVICE LookBack<Position, DIGITS> chain() const { return {look_back + threadIdx.x, tile}; }
};

// Lives in shared memory. Thread `d` looks after digit `d`.
struct TileSweeper {
    TileRanker ranker;
    Position tile_to_output[DIGITS];
    BlockScan<Position> first_tile_scan;

    // Asking `current` for the Pass again at each step leaves the registers to the keys.
    template <class Current>
    DEVICE void sweep(Current current, u64 len, KeyOrder order) {
        Item items[ITEMS];
        const Pass pass = current();
        load_tile(items, pass.in.from(u64(pass.tile) * TILE), pass.tile_len(len), order,
                  pass.first);
        if (const u64 later = u64(pass.tile + PREFETCH_AHEAD) * TILE;
            PREFETCH_AHEAD && later + TILE <= len) {
            prefetch_tile(pass.in.keys + later);
            if constexpr (HAS_VALUES) prefetch_tile(pass.in.values + later);
        }

        // The counts are published before the slow ranking, so that later tiles need not wait.
        const u32 count = ranker.count(items, pass.digit);
        publish(current(), count);
        const u32 start = ranker.scatter(items, count);
        if (has_digit()) find_output_offset(current(), count, start);
        __syncthreads();
        store(current(), len, order);
    }

    // The first tile starts each digit's chain at the number of keys with a smaller digit.
    DEVICE void publish(const Pass& pass, u32 count) {
        if (pass.tile == 0) {
            const Position before =
                first_tile_scan.exclusive_sum(has_digit() ? pass.totals[threadIdx.x] : 0);
            if (has_digit())
                pass.chain().publish_total(before + count), tile_to_output[threadIdx.x] = before;
        } else if (has_digit()) {
            pass.chain().publish_count(count);
        }
        if (has_digit() && !pass.last)
            pass.next_look_back[u64(pass.tile) * DIGITS + threadIdx.x] = 0;
    }

    // Learns where the run of this thread's digit goes, which lies at `start` in the tile.
    DEVICE void find_output_offset(const Pass& pass, u32 count, u32 start) {
        const Position before =
            pass.tile == 0 ? tile_to_output[threadIdx.x] : pass.chain().total_before();
        if (pass.tile != 0) pass.chain().publish_total(before + count);
        tile_to_output[threadIdx.x] = before - start;
    }

    // Neighbouring threads write neighbouring places.
    DEVICE void store(const Pass& pass, u64 len, KeyOrder order) const {
        const u32 tile_len = pass.tile_len(len);
        const auto store_as = [&](auto finish) {
            for_each_item<ITEMS, THREADS>(
                threadIdx.x, tile_len, tile_len == TILE, [&](u32, u32 index) {
                    const Item item = ranker.ordered.get(index);
                    const Position position = tile_to_output[pass.digit.of(item.key)] + index;
                    pass.out.keys[position] = finish(item.key);
                    if constexpr (HAS_VALUES) pass.out.values[position] = item.value;
                });
        };
        if (pass.last)
            store_as([&](Key code) { return order.decode(code); });
        else
            store_as([](Key code) { return code; });
    }
};
