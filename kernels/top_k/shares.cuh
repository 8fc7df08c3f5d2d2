// What guess.cu and sift.cu leave for descend.cu. Each block of sift.cu has one *share* of a
// segment, and lists those of its keys that lie within the segment's guess.
#pragma once
#include "top_k/tree.cuh"

// The twin of `Shares` in crates/top-k.
struct Shares {
    // Each segment has this many rising codes, the last of which is its guess. They divide the
    // listed keys into about equal parts.
    static constexpr u32 LIMITS = 8;
    Word* limits;
    // How many of each share's keys lie within the guess. They are listed if they fit the `room`.
    u32* counts;
    // The lists. Each is filled up to whole pieces, with keys that have the last code.
    Key* keys;
    u32* indices;
    // How many shares a segment has. With none, nothing was sifted.
    u32 count, room;

    DEVICE Word guess(u32 segment) const { return limits[segment * LIMITS + LIMITS - 1]; }
};
