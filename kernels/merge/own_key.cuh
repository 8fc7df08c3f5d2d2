// The types and functions that a caller's comparator may use, made the same on a GPU and on the
// emulator. NVRTC has CUDA's mathematical functions built in, but lacks the standard headers. The
// emulator's compiler has the headers, but lacks CUDA's functions.
#pragma once

#ifdef GPUSORT_EMULATOR
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

template <class A, class B>
auto min(A a, B b) {
    return b < a ? b : a;
}
template <class A, class B>
auto max(A a, B b) {
    return a < b ? b : a;
}
inline int __popcll(unsigned long long bits) { return __builtin_popcountll(bits); }
#else
using int8_t = signed char;
using int16_t = short;
using int32_t = int;
using int64_t = long long;
using uint8_t = unsigned char;
using uint16_t = unsigned short;
using uint32_t = unsigned int;
using uint64_t = unsigned long long;
#endif

// A float of 16 bits, of which FRACTION_BITS lie below the exponent.
template <int FRACTION_BITS>
struct HalfFloat {
    uint16_t bits;

    __device__ operator float() const {
        constexpr int ONE = 1 << FRACTION_BITS, TOP_EXPONENT = 0x7fff >> FRACTION_BITS;
        const int exponent = (bits & 0x7fff) >> FRACTION_BITS, fraction = bits % ONE;
        const int scale = (exponent ? exponent : 1) - TOP_EXPONENT / 2 - FRACTION_BITS;
        // The top exponent means infinity, or with a fraction a NaN.
        const float magnitude = exponent < TOP_EXPONENT
                                    ? ldexpf(fraction + (exponent ? ONE : 0), scale)
                                : fraction ? nanf("")
                                           : ldexpf(1, 128);
        return bits >> 15 ? -magnitude : magnitude;
    }
};
