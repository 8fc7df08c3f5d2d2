// The work lists of the segmented sort. The host defines TILE_BITS and SMALLEST_CLASS.
//
// A segment is cut into *pieces* of at most a tile. A piece's *class* is the number of stages that
// the bitonic network needs for it; pieces of one class share tiles, each padded to 2^class places.
#pragma once
#include "common/base.cuh"

constexpr u32 PIECE = 1 << TILE_BITS, CLASSES = TILE_BITS + 1;

struct Segments {
    // Null for rows of `row_len`.
    const u64* offsets;
    u64 count, row_len, len;

    DEVICE u64 start(u64 segment) const {
        return offsets ? offsets[segment] : smaller(segment * row_len, len);
    }
};

// Packed into one word, since a thread reads one for each of its keys.
struct Piece {
    u64 word;

    DEVICE static Piece of(u64 first, u32 len, bool to_spare) {
        return {first << 17 | u32(to_spare) << 16 | len};
    }
    DEVICE u64 first() const { return word >> 17; }
    DEVICE u32 len() const { return u32(word) & 0xffff; }
    DEVICE bool goes_to_spare() const { return u32(word) >> 16 & 1; }
};
static_assert(PIECE <= 0xffff, "a piece's length has 16 bits");

// One piece's worth of the output of a long segment's merges.
struct Chunk {
    u64 segment_start, segment_len, offset;
};

// The passes that merge a segment's pieces. Each moves it to the other array, so it starts in the
// spare one if their number is odd.
DEVICE u32 merge_passes(u64 len) { return len <= PIECE ? 0 : 64 - __clzll((len - 1) / PIECE); }

struct Lists {
    // One for each class, and then the chunks'. They start at zero.
    u64* counts;
    Chunk* chunks;
    Piece* pieces[CLASSES];
};
