// What an argsort adds to a sort of keys and values. The values are then positions, which the
// first kernel to move a key makes for it. The host defines MAKES_POSITIONS.
#pragma once
#include "common/items.cuh"

// The twin of Numbering in crates/core.
struct Numbering {
    // Where the keys are read. In an argsort, or a sort *out of place*, it can be an array that
    // must stay as it is. The sort's own array of keys then starts out empty.
    const Key* source;
    // The position of the first key.
    u32 first;
    // Whether the caller wants the sorted keys too.
    u16 keeps_keys;
    // Whether each segment's positions count from its own start.
    u16 is_per_segment;
};

#if MAKES_POSITIONS
DEVICE void number(Item& item, u64 position) { item.value = position; }
#else
DEVICE void number(Item&, u64) {}
#endif
