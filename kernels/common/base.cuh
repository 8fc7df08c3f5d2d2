// What every kernel starts from: short names for the integers, a thread's indices, a few small
// helpers, and the macro that exports a kernel to the host.
#pragma once

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned int;
using u64 = unsigned long long;

#define DEVICE __device__ __forceinline__

constexpr u32 WARP = 32;
constexpr u32 ALL_LANES = 0xffffffffu;

DEVICE u32 lane_index() { return threadIdx.x % WARP; }
DEVICE u32 warp_index() { return threadIdx.x / WARP; }
DEVICE u64 grid_thread_index() { return u64(blockIdx.x) * blockDim.x + threadIdx.x; }

template <class T>
DEVICE constexpr T smaller(T a, T b) {
    return b < a ? b : a;
}
template <class T>
DEVICE constexpr T larger(T a, T b) {
    return b < a ? a : b;
}

// The length of the tile that starts at `first` in an array of `len` elements: `size` for a full
// tile, less for the last one, and 0 for one past the end.
DEVICE u32 length_within(u64 len, u64 first, u32 size) {
    return first < len ? u32(smaller<u64>(len - first, size)) : 0;
}

// Calls `step(i, index)` for each of a thread's COUNT items whose index, `first + i * STRIDE`, is
// below `len`. A `full` tile, the usual case, skips the bounds checks.
template <u32 COUNT, u32 STRIDE, class Step>
DEVICE void for_each_item(u32 first, u32 len, bool full, Step step) {
    if (full) {
#pragma unroll
        for (u32 i = 0; i < COUNT; ++i) step(i, first + i * STRIDE);
    } else {
        // Compare constant offsets with one remaining count. Computing each index would keep COUNT
        // registers live.
        const int remaining = int(len - first);
#pragma unroll
        for (u32 i = 0; i < COUNT; ++i)
            if (int(i * STRIDE) < remaining) step(i, first + i * STRIDE);
    }
}

// The element `offset` bytes into an array. A loop that keeps offsets in bytes saves a
// multiplication at each access.
template <class T>
DEVICE T& at_byte(T* array, u32 offset) {
    return *(T*)((const char*)array + offset);
}

// Picks a type at compile time, like std::conditional. NVRTC has no standard headers.
template <bool CONDITION, class Then, class Else>
struct Choose {
    using Type = Then;
};
template <class Then, class Else>
struct Choose<false, Then, Else> {
    using Type = Else;
};

#ifndef GPUSORT_EMULATOR
#define EMULATOR_ENTRY(name)
#endif

// Makes a kernel launchable from Rust. The host reads the block size and the bytes of dynamic
// shared memory from here, so the two sides cannot disagree.
#define EXPORT_KERNEL(name, threads, shared_bytes)                                                 \
    EMULATOR_ENTRY(name)                                                                           \
    extern "C" {                                                                                   \
    __device__ u32 name##_shape[2] = {threads, shared_bytes};                                      \
    }
