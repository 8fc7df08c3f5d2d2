// Decoupled look-back: a prefix sum over tiles, made while the tiles are being sorted.
//
// A tile first publishes its own count of each digit. It then adds up its predecessors' counts,
// nearest first, until it meets one that has published a running total, and publishes its own.
// From Merrill and Garland, "Single-pass parallel prefix scan with decoupled look-back" (2016).
//
// Tiles are numbered in the order in which they start, so a tile only ever waits for one that is
// already running, however the GPU schedules blocks.
#pragma once
#include "common/intrinsics.cuh"

// One digit's column in a table with a row of ROW words for each tile. A word holds a count and two
// flags, so both arrive together; 0 means nothing published yet.
template <class Word, u32 ROW>
struct LookBack {
    static constexpr Word OWN_COUNT = Word(1) << (8 * sizeof(Word) - 2);
    static constexpr Word RUNNING_TOTAL = OWN_COUNT << 1;
    static constexpr Word NUMBER = OWN_COUNT - 1;
    static constexpr u32 WINDOW = 8;

    Word* column;
    u32 tile;

    DEVICE Word* word_of(u32 some_tile) const { return column + u64(some_tile) * ROW; }
    DEVICE void publish_count(Word count) const { store_flag(word_of(tile), OWN_COUNT | count); }
    DEVICE void publish_total(Word total) const {
        store_flag(word_of(tile), RUNNING_TOTAL | total);
    }

    // The running total of the tile before this one. Tile 0 publishes only a total, so the walk
    // ends there at the latest. Several tiles start during one trip to memory: reading WINDOW
    // words a trip lets the walk catch up with them.
    DEVICE Word total_before() const {
        Word sum = 0;
        for (u32 unread = tile;;) {
            Word words[WINDOW];
#pragma unroll
            for (u32 i = 0; i < WINDOW; ++i)
                words[i] = i < unread ? load_flag(word_of(unread - 1 - i)) : 0;
#pragma unroll
            for (u32 i = 0; i < WINDOW; ++i) {
                if (words[i] == 0) break;
                sum += words[i] & NUMBER;
                if (words[i] & RUNNING_TOTAL) return sum;
                --unread;
            }
        }
    }
};
