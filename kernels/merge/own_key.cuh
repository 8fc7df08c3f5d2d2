// What a caller's own comparator and struct can count on, on a GPU and on the emulator alike. NVRTC
// has CUDA's mathematical functions built in, and no standard headers.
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
