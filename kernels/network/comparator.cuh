// Compare-exchange, the one operation of a sorting network: of the keys at two positions, the
// smaller goes to the first.
//
// Equal keys stay where they are. With VALUES_BREAK_TIES they are ordered by their values instead,
// which makes any network stable if each value is its key's original position.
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

// Returns the larger or the smaller of two items, and `mine` if they tie. A 32-bit key without a
// value takes a single min or max instruction.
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

// Compare-exchange in global memory. It writes only if the two keys are out of order.
DEVICE void compare_exchange(Columns data, u64 low, u64 high, KeyOrder order) {
    if (order.encode(data.keys[low]) <= order.encode(data.keys[high])) return;
    const Item a = data.load(low, order), b = data.load(high, order);
    data.store(low, b, order);
    data.store(high, a, order);
}

// Returns the item of the lane whose number differs from this one's in the bits `lanes`.
template <class AnItem>
DEVICE AnItem from_lane(AnItem item, u32 lanes) {
    item.key = __shfl_xor_sync(ALL_LANES, item.key, lanes);
    if constexpr (HAS_VALUES) item.value = __shfl_xor_sync(ALL_LANES, item.value, lanes);
    return item;
}

// The item that stands in for positions past the end of the array. It has the largest code, and a
// comparator never swaps equal keys, so it stays behind every real key, even one with that code.
DEVICE Item padding() { return {LAST_CODE, {}}; }
