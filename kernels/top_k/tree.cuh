// Top-k: the first k keys of a stable sort, for little more than one read of the keys.
//
// That read builds a *tree of minima*. Each node of the lowest level above the keys has the
// smallest code of a few neighbouring keys, and each higher node the smallest of a few neighbouring
// nodes. The first k keys lie under the first k nodes of any level, since each of those nodes has a
// key that goes before every key under the other nodes. So one block can walk down from the top,
// and look only at the children of about k nodes on each level.
//
//   minima.cu      builds one level of the tree
//   descend.cu     walks down it for each segment, and sorts the keys that are left
//   select.cuh     keeps the first k nodes of a level
//   guess.cu       for a large k, guesses the k-th key from a sample
//   sift.cu        lists the keys within that guess during the read, which usually spares the walk
//
// The tree is over the whole array, and takes no notice of segments.
#pragma once
#include "common/extent.cuh"
#include "common/intrinsics.cuh"
#include "common/stream_keys.cuh"
#include "common/ties.cuh"

// A thread reads a *piece* of this many neighbouring nodes, with aligned loads of 16 bytes.
constexpr u32 PIECE = smaller(16, 64 / KEY_BYTES);
using Piece = Word[PIECE];

// A bit for each node of the piece at `start` that lies from `from` up to `to`.
DEVICE u32 bits_of_piece(u32 start, u32 from, u32 to) {
    const auto before = [&](u32 node) {
        return (1u << smaller(larger(node, start) - start, PIECE)) - 1;
    };
    return before(to) - before(from);
}

// Ties keep the order of the codes, so only the least code needs them. A range of bits does not, so
// each key is then compared in full.
#ifdef BIT_RANGE
DEVICE Key code_of(Key key, TiedOrder order) { return order.compared_key(key); }
DEVICE Key compared_least(Key code) { return code; }
#else
DEVICE Key code_of(Key key, TiedOrder order) { return order.encode(key); }
DEVICE Key compared_least(Key code) { return tied(code); }
#endif

// The least code of so many neighbouring `lanes`, a power of two.
DEVICE Word least_of_lanes(Word least, u32 lanes) {
    for (u32 apart = 1; apart < lanes; apart *= 2)
        least = smaller(least, __shfl_xor_sync(ALL_LANES, least, apart));
    return least;
}

// One level of the tree. The nodes of level 0 are the keys, and the others are compared codes.
struct Level {
    // Aligned. The level's nodes are those from `first` up to `end`, so keys need not be aligned.
    const Key* nodes;
    u32 first, end;
    bool has_keys;

    DEVICE static Level of(const Key* nodes, u32 len, bool has_keys) {
        const u32 before = u64(nodes) % sizeof(KeyVector) / KEY_BYTES;
        return {nodes - before, before, before + len, has_keys};
    }

    // Loads the piece at `start`, which lies within the level.
    DEVICE void load_inside(Piece& piece, u32 start) const {
#pragma unroll
        for (u32 i = 0; i < PIECE; i += KeyVector::WIDTH) {
            const KeyVector vector = *reinterpret_cast<const KeyVector*>(nodes + start + i);
#pragma unroll
            for (u32 j = 0; j < KeyVector::WIDTH; ++j) piece[i + j] = vector.keys[j];
        }
    }

    // Loads any piece. Where that sticks out of the level, it repeats the nearest node.
    DEVICE void load(Piece& piece, u32 start) const {
        if (start >= first && start + PIECE <= end) return load_inside(piece, start);
#pragma unroll
        for (u32 i = 0; i < PIECE; ++i)
            piece[i] = nodes[smaller(larger(start + i, first), end - 1)];
    }
};

// The twin of `Tree` in crates/top-k.
struct Tree {
    static constexpr u32 MOST_LEVELS = 6;
    Key* nodes[MOST_LEVELS];
    u32 lens[MOST_LEVELS];
    // A node of each level has 2 to the power of this many keys under it.
    u32 key_bits[MOST_LEVELS];
    u64 top;

    DEVICE Level level(u32 height) const {
        return Level::of(nodes[height], lens[height], height == 0);
    }
};
