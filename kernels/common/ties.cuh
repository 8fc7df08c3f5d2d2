// NumPy's and PyTorch's ties: the two zeros of a float are equal, and so are all NaNs.
//
// Each key still has a code of its own, so that its bits can be restored. A stable sort compares
// `tied(code)`, and moves the code. For such an order the host defines TIED_NANS, the number of
// NaNs, and NANS_GO_FIRST. They then have the first or the last codes.
#pragma once
#include "common/items.cuh"

#ifdef TIED_NANS
constexpr bool HAS_TIES = true;

// The one code that stands for all those that tie with `code`.
DEVICE Key tied(Key code) {
    // The zeros lie in the middle of the numbers' codes.
    constexpr Key NANS = TIED_NANS, NUMBERS = Key(0 - NANS);
    constexpr Key SECOND_ZERO = (NANS_GO_FIRST ? NANS : 0) + NUMBERS / 2;
    if (NANS_GO_FIRST ? code < NANS : code >= NUMBERS) return NANS_GO_FIRST ? 0 : LAST_CODE;
    return code - (code == SECOND_ZERO);
}
#else
constexpr bool HAS_TIES = false;

DEVICE Key tied(Key code) { return code; }
#endif
