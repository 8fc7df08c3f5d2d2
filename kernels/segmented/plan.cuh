// The segmented sort, which sorts many independent segments of one array. It has three kernels:
//
//   classify.cu       cuts the segments into *pieces* of at most a tile, and lists them by length
//   pieces.cu         sorts every piece with a bitonic network
//   merge_pieces.cu   merges the pieces of each segment that has more than one
//
// A block for each segment would leave most threads idle on short segments, so short pieces share a
// block. A piece's *class* is the number of stages that the network needs for it. Pieces of one
// class are each padded to 2^class keys, and are packed into tiles.
//
// Segments that are long enough go to the stable sample sort of radix/stable/ instead, which runs
// first. They come here only if it gives up.
//
// This header has the work lists that the kernels share. The host defines TILE_BITS and
// SMALLEST_CLASS.
#pragma once
#include "common/segments.cuh"

constexpr u32 PIECE = 1 << TILE_BITS, CLASSES = TILE_BITS + 1;

// The number of passes that merge the pieces of a segment of `len` keys. Each pass moves the
// segment to the other array, and it must end in the input. So if this number is odd, its sorted
// pieces go to the spare array.
DEVICE u32 merge_passes(u64 len) { return len <= PIECE ? 0 : 64 - __clzll((len - 1) / PIECE); }

// A piece's start, its length, and the array that it goes to once sorted. They are packed into one
// word, because a thread loads a Piece for each of its keys.
struct Piece {
    u64 word;

    // The piece is part of a segment of `segment_len` keys.
    DEVICE static Piece of(u64 first, u32 len, u64 segment_len) {
        return {first << 18 | u32(len < segment_len) << 17 | merge_passes(segment_len) % 2 << 16 |
                len};
    }
    DEVICE u64 first() const { return word >> 18; }
    DEVICE bool is_whole_segment() const { return !(u32(word) >> 17 & 1); }
    DEVICE u32 len() const { return u32(word) & 0xffff; }
    DEVICE bool goes_to_spare() const { return u32(word) >> 16 & 1; }
};
static_assert(PIECE <= 0xffff, "a piece's length has 16 bits");

// One block's work in a merge pass: up to PIECE keys of the output, from `offset` in a long
// segment.
struct Chunk {
    u64 segment_start, segment_len, offset;
};

struct Lists {
    // The length of each class's list of pieces, and then that of `chunks`. The host zeroes them.
    u64* counts;
    Chunk* chunks;
    Piece* pieces[CLASSES];
};
