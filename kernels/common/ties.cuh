// NumPy's and PyTorch's ties: the two zeros of a float are equal, and so are all NaNs.
//
// Each key still has a code of its own, so that its bits can be restored. A stable sort compares
// `tied(code)`, and moves the code. For such an order the host defines TIED_NANS, the number of
// NaNs, and NANS_GO_FIRST. They then have the first or the last codes.
#pragma once
#include "common/items.cuh"

#ifdef TIED_NANS
constexpr bool HAS_TIES = true;

constexpr Key NAN_CODES = TIED_NANS, NUMBER_CODES = Key(0 - NAN_CODES);

// The codes that stand for both zeros, and for all NaNs. The zeros lie in the middle of the
// numbers.
constexpr Key TIED_ZERO = (NANS_GO_FIRST ? NAN_CODES : 0) + NUMBER_CODES / 2 - 1;
constexpr Key TIED_NAN = NANS_GO_FIRST ? 0 : LAST_CODE;

// The one code that stands for all those that tie with `code`.
DEVICE Key tied(Key code) {
    if (NANS_GO_FIRST ? code < NAN_CODES : code >= NUMBER_CODES) return TIED_NAN;
    return code - (code == TIED_ZERO + 1);
}
#else
constexpr bool HAS_TIES = false;

DEVICE Key tied(Key code) { return code; }
#endif
