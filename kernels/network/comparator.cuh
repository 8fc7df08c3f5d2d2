// The one operation of a sorting network: two places, and the smaller key goes to the first.
//
// Equal keys stay where they are. With VALUES_BREAK_TIES they are ordered by their values instead,
// which makes any network stable if the values are the keys' first positions.
#pragma once
#include "common/items.cuh"

#ifdef VALUES_BREAK_TIES
DEVICE bool precedes(Item a, Item b) {
    if constexpr (KEY_BYTES <= 4)
        return (u64(a.key) << 32 | a.value) < (u64(b.key) << 32 | b.value);
    return a.key == b.key ? a.value < b.value : a.key < b.key;
}
#else
DEVICE bool precedes(Item a, Item b) { return a.key < b.key; }
#endif

// Of `mine` and `theirs`, the larger or the smaller. A lone 32-bit key takes one instruction.
DEVICE Item min_or_max(Item mine, Item theirs, bool wants_larger) {
    if constexpr (!HAS_VALUES)
        return {wants_larger ? larger(mine.key, theirs.key) : smaller(mine.key, theirs.key), {}};
    return (wants_larger ? precedes(mine, theirs) : precedes(theirs, mine)) ? theirs : mine;
}

DEVICE void compare_exchange(Item& low, Item& high) {
    const Item a = low, b = high;
    low = min_or_max(a, b, false);
    high = min_or_max(b, a, true);
}

// The same on two places in global memory. It writes only if they are out of order.
DEVICE void compare_exchange(Columns data, u64 low, u64 high, KeyOrder order) {
    if (order.encode(data.keys[low]) <= order.encode(data.keys[high])) return;
    const Item a = data.load(low, order), b = data.load(high, order);
    data.store(low, b, order);
    data.store(high, a, order);
}

// Stands in for places past the end. Comparators leave equal keys alone and put smaller keys first,
// so it never trades places with a real key, even one with the same code.
DEVICE Item padding() { return {LAST_CODE, {}}; }
