// How an array is cut into segments, each of which is sorted on its own.
#pragma once
#include "common/search.cuh"

struct Segments {
    // Where each segment starts. If this is null, the segments are rows of `row_len` keys.
    const u64* offsets;
    u64 count, row_len, len;

    DEVICE u64 start(u64 segment) const {
        return offsets ? offsets[segment] : smaller(segment * row_len, len);
    }
};

// Where the segment starts that has the key at `index`.
DEVICE u64 start_around(Segments segments, u64 index) {
    const auto is_before = [&](u64 segment) { return segments.start(segment + 1) <= index; };
    return segments.start(binary_search(0ull, segments.count, is_before));
}
