// Decoupled look-back: a prefix sum over tiles, made by the same kernel that sorts the tiles. From
// Merrill and Garland, "Single-pass parallel prefix scan with decoupled look-back" (2016).
//
// A tile first publishes its own count of a digit (the paper's *aggregate*). It then adds up its
// predecessors' counts, nearest first, until it meets one that has published a running total (the
// *inclusive prefix*). Then it publishes its own running total. So a tile waits only for its
// predecessors to count their keys, and not for them to finish their own look-back.
//
// Tiles are numbered in the order in which they start, so a tile only ever waits for one that is
// already running. That rules out deadlock, however the GPU schedules blocks.
#pragma once
#include "common/intrinsics.cuh"

// One tile's view of one digit's column of the look-back table, which has a row of ROW words for
// each tile. A word's top two bits say which kind of number the others hold. Flag and number are
// thus written by one store, and need no fence. A word of 0 means that nothing is published yet.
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

    // Looks back, and returns the sum over all earlier tiles. Tile 0 publishes only a running
    // total, so the walk ends there at the latest. Several new tiles start in the time that one
    // load takes, so a walk of one word at a time would fall behind. This one loads WINDOW at a
    // time.
    DEVICE Word total_before() const {
        Word sum = 0;
        for (u32 unread = tile;;) {
            // Load the nearest words that have not been added yet.
            Word words[WINDOW];
#pragma unroll
            for (u32 i = 0; i < WINDOW; ++i)
                words[i] = i < unread ? load_flag(word_of(unread - 1 - i)) : 0;

            // Add them up. At a word that is not published yet, go round and load it again.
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
