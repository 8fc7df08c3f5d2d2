// A counting sort visits each key's counter twice: to count the key, and later to scatter it.
// Finding the counter can take a search, so a thread remembers its offset between the two visits.
#pragma once
#include "common/base.cuh"

// A byte offset below 65,536 for each of a thread's COUNT items. Two share a register, since the
// keys need most of the registers.
template <u32 COUNT>
struct PackedOffsets {
    u32 pairs[COUNT / 2];

    // An even `item` must be set before the odd one after it.
    DEVICE void set(u32 item, u32 offset) {
        pairs[item / 2] = item % 2 ? pairs[item / 2] + (offset << 16) : offset;
    }
    DEVICE u32 operator[](u32 item) const {
        return item % 2 ? pairs[item / 2] >> 16 : pairs[item / 2] & 0xffff;
    }
};
