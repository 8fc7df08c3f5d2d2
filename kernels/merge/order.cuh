// The order that the merging kernels go by: the caller's own with OWN_KEY; a built-in one on keys
// as they lie, if the host defines the halves of its KeyOrder; and otherwise that of codes.
#pragma once
#include "common/items.cuh"

#if defined(FLIP_LOW)
DEVICE bool goes_before(Key a, Key b) {
    const KeyOrder order{u64(FLIP_HIGH) << 32 | FLIP_LOW, u64(ROTATE_HIGH) << 32 | ROTATE_LOW};
    return order.encode(a) < order.encode(b);
}
#elif !defined(OWN_KEY)
DEVICE bool goes_before(Key a, Key b) { return a < b; }
#endif

// The same for keys of two different runs. Ties go to the earlier run.
DEVICE bool goes_before(Key a, u32 run_of_a, Key b, u32 run_of_b) {
    return run_of_a < run_of_b ? !goes_before(b, a) : goes_before(a, b);
}
