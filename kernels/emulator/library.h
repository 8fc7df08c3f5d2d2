// More of CUDA's device functions: those that students' programs commonly use, and that our own
// kernels do not need.
#pragma once

template <class T>
T atomicSub(T* address, emulator::Same<T> value) {
    return emulator::atomic(address, [=](T old) { return old - value; });
}
template <class T>
T atomicExch(T* address, emulator::Same<T> value) {
    return emulator::atomic(address, [=](T) { return value; });
}
template <class T>
T atomicAnd(T* address, emulator::Same<T> value) {
    return emulator::atomic(address, [=](T old) { return old & value; });
}
template <class T>
T atomicXor(T* address, emulator::Same<T> value) {
    return emulator::atomic(address, [=](T old) { return old ^ value; });
}
inline unsigned atomicInc(unsigned* address, unsigned limit) {
    return emulator::atomic(address, [=](unsigned old) { return old >= limit ? 0 : old + 1; });
}
inline unsigned atomicDec(unsigned* address, unsigned limit) {
    return emulator::atomic(
        address, [=](unsigned old) { return old == 0 || old > limit ? limit : old - 1; });
}

#define __syncthreads_and(vote) (__syncthreads_count(!(vote)) == 0)
inline void __threadfence_block() {}

// The shuffles that take a `width`, which divides a warp into groups of that many lanes.
template <class T>
T __shfl_sync(unsigned mask, T value, unsigned source, unsigned width) {
    return emulator::shuffle(mask, value, emulator::lane() / width * width + source % width);
}
template <class T>
T __shfl_up_sync(unsigned mask, T value, unsigned distance, unsigned width) {
    return __shfl_up_sync(mask, value, emulator::lane() % width >= distance ? distance : 0);
}
template <class T>
T __shfl_down_sync(unsigned mask, T value, unsigned distance, unsigned width) {
    return __shfl_down_sync(mask, value,
                            emulator::lane() % width + distance < width ? distance : 0);
}
template <class T>
T __shfl_xor_sync(unsigned mask, T value, unsigned lanes, unsigned width) {
    const unsigned own = emulator::lane();
    return __shfl_xor_sync(mask, value, (own ^ lanes) / width <= own / width ? lanes : 0);
}

template <class T>
T __ldg(const T* address) {
    return *address;
}
inline unsigned __activemask() { return __ballot_sync(~0u, true); }
inline unsigned __brev(unsigned bits) {
    unsigned mirrored = 0;
    for (int bit = 0; bit < 32; bit++) mirrored = mirrored << 1 | (bits >> bit & 1);
    return mirrored;
}
inline int __popcll(emulator::Word bits) { return __builtin_popcountll(bits); }
inline int __ffsll(emulator::Word bits) { return __builtin_ffsll(bits); }

#define SAME_BITS(name, To, From)                                                                  \
    inline To name(From from) {                                                                    \
        To to;                                                                                     \
        return memcpy(&to, &from, sizeof to), to;                                                  \
    }
SAME_BITS(__float_as_uint, unsigned, float)
SAME_BITS(__float_as_int, int, float)
SAME_BITS(__uint_as_float, float, unsigned)
SAME_BITS(__int_as_float, float, int)
#undef SAME_BITS

// `min` and `max` are plain functions, as in CUDA, and not templates. Overload resolution then
// prefers them to std::min and std::max in a program that can see both.
#define EXTREMES(A, B)                                                                             \
    inline decltype(A() + B()) min(A a, B b) { return b < a ? b : a; }                             \
    inline decltype(A() + B()) max(A a, B b) { return a < b ? b : a; }
#define EXTREMES_OF_PAIR(A, B) EXTREMES(A, A) EXTREMES(A, B) EXTREMES(B, A) EXTREMES(B, B)
using ulong = unsigned long;
using uint = unsigned;
namespace emulator {
using SignedWord = long long;
}
EXTREMES_OF_PAIR(int, uint)
EXTREMES_OF_PAIR(long, ulong)
EXTREMES_OF_PAIR(emulator::SignedWord, emulator::Word)
EXTREMES_OF_PAIR(float, double)
#undef EXTREMES_OF_PAIR
#undef EXTREMES

#define VECTORS(name, T)                                                                           \
    struct name##2 { T x, y; };                                                                    \
    inline name##2 make_##name##2(T x, T y) { return {x, y}; }                                     \
    inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
struct int4 {
    int x, y, z, w;
};
struct float4 {
    float x, y, z, w;
};
VECTORS(int, int)
VECTORS(uint, unsigned)
VECTORS(float, float)
#undef VECTORS
