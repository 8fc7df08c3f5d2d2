// All inline PTX. Each function has a twin for the emulator.
#pragma once
#include "common/base.cuh"

// The block's dynamic shared memory, as the struct whose size EXPORT_KERNEL was given.
template <class Shared>
DEVICE Shared& dynamic_shared() {
#ifdef GPUSORT_EMULATOR
    return *static_cast<Shared*>(emulator::running->dynamic_shared);
#else
    extern __shared__ uint4 dynamic_shared_memory[];
    return *reinterpret_cast<Shared*>(dynamic_shared_memory);
#endif
}

// Reads a word that another running block writes with store_flag. The word arrives whole, but
// promises nothing about other memory.
template <class Word>
DEVICE Word load_flag(const Word* address) {
    Word word;
#ifdef GPUSORT_EMULATOR
    emulator::pause(emulator::POLL);
    word = *address;
#else
    if constexpr (sizeof(Word) == 4)
        asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(word) : "l"(address) : "memory");
    else
        asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(word) : "l"(address) : "memory");
#endif
    return word;
}

template <class Word>
DEVICE void store_flag(Word* address, Word word) {
#ifdef GPUSORT_EMULATOR
    emulator::pause(emulator::ATOMIC);
    *address = word;
#else
    if constexpr (sizeof(Word) == 4)
        asm volatile("st.relaxed.gpu.global.u32 [%0], %1;" ::"l"(address), "r"(word) : "memory");
    else
        asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(address), "l"(word) : "memory");
#endif
}

// The lanes of this warp that hold the same BITS-bit digit. One ballot a bit is faster than the
// hardware's match instruction, which takes a turn for each distinct value.
template <int BITS>
DEVICE u32 lanes_with_digit(u32 digit) {
#ifdef GPUSORT_EMULATOR
    return __match_any_sync(ALL_LANES, digit % (1u << BITS));
#else
    u32 lanes = ALL_LANES;
#pragma unroll
    for (int bit = 0; bit < BITS; ++bit) {
        u32 agree;
        asm volatile("{ .reg .pred set;\n"
                     "  and.b32 %0, %1, %2;\n"
                     "  setp.ne.u32 set, %0, 0;\n"
                     "  vote.sync.ballot.b32 %0, set, 0xffffffff;\n"
                     "  @!set not.b32 %0, %0; }"
                     : "=r"(agree)
                     : "r"(digit), "r"(1u << bit));
        lanes &= agree;
    }
    return lanes;
#endif
}

// Leaves the smaller of two numbers in `low`, and the larger in `high`. For 64 bits the compiler
// would take a minimum and a maximum, and so compare them twice.
template <class Word>
DEVICE void put_in_order(Word& low, Word& high) {
    const Word a = low, b = high;
#ifndef GPUSORT_EMULATOR
    if constexpr (sizeof(Word) == 8)
        asm("{ .reg .pred swaps;\n"
            "  setp.lt.u64 swaps, %3, %2;\n"
            "  selp.b64 %0, %3, %2, swaps;\n"
            "  selp.b64 %1, %2, %3, swaps; }"
            : "=&l"(low), "=&l"(high)
            : "l"(a), "l"(b));
    else
#endif
        low = smaller(a, b), high = larger(a, b);
}

// Asks for the cache line at `address` to be fetched into the L2, and does not wait for it.
DEVICE void prefetch([[maybe_unused]] const void* address) {
#ifndef GPUSORT_EMULATOR
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}

// Copies from global to shared memory. From compute capability 8.0 a word goes there without
// stopping in a register, so any number can be under way; they have arrived after `finish_copies`.
template <class T>
DEVICE void start_copy(T* shared, const T* global) {
#if !defined(GPUSORT_EMULATOR) && __CUDA_ARCH__ >= 800
    if constexpr (sizeof(T) == alignof(T) && sizeof(T) >= 4 && sizeof(T) <= 16)
        asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(
                         u32(__cvta_generic_to_shared(shared))),
                     "l"(global), "n"(sizeof(T))
                     : "memory");
    else
#endif
        *shared = *global;
}

// The same for a small struct. Every thread of the block calls it, and each copies one word.
template <class T>
DEVICE void start_copy_in_block(T* shared, const T* global) {
    if (threadIdx.x < sizeof(T) / 4)
        start_copy(reinterpret_cast<u32*>(shared) + threadIdx.x,
                   reinterpret_cast<const u32*>(global) + threadIdx.x);
}

DEVICE void finish_copies() {
#if !defined(GPUSORT_EMULATOR) && __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

// Lets a kernel that was launched with `launch_chained` after this one start, and wait.
DEVICE void release_next_kernel() {
#if !defined(GPUSORT_EMULATOR) && __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// A kernel launched with `launch_chained` may start while the one before it still runs, which
// hides the launch's latency. It must call this before it touches global memory. From compute
// capability 9.0; elsewhere launches do not overlap and there is nothing to wait for.
DEVICE void await_previous_kernel() {
#if !defined(GPUSORT_EMULATOR) && __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
    release_next_kernel();
}
