// Operations that need inline PTX, NVIDIA's assembly language. Each function also has a plain form,
// which the emulator runs.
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

// The warp's index, in a form that the compiler knows to be the same in all lanes. A branch on it
// then needs no care for divergence, and what follows from it can be held once for the warp and not
// in each thread's registers. All lanes of the warp must call it.
//
// The compiler also takes each call's result for a new value. So it computes the addresses that
// follow from it afresh, where it would otherwise keep them from an earlier use and spill.
DEVICE u32 uniform_warp_index() {
#ifdef GPUSORT_EMULATOR
    return warp_index();
#else
    return __shfl_sync(ALL_LANES, warp_index(), 0);
#endif
}

// Reads a word that another running block writes with `store_flag`. The load is atomic and relaxed:
// it never sees half of a word, but it does not make the writer's other stores visible.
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

// Writes a word that other running blocks read with `load_flag`.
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

// Returns a mask of the warp's lanes whose BITS-bit digit equals this lane's. It takes one ballot
// for each bit, and keeps the lanes that voted as this one did. That is faster than the hardware's
// match instruction, whose time grows with the number of distinct values in the warp.
template <int BITS>
DEVICE u32 lanes_with_digit(u32 digit) {
#ifdef GPUSORT_EMULATOR
    return __match_any_sync(ALL_LANES, digit % (1u << BITS));
#else
    // Four bits at a time, since testing more at once would take every predicate register.
    if constexpr (BITS > 4)
        return lanes_with_digit<4>(digit) & lanes_with_digit<BITS - 4>(digit >> 4);

    // The unit that does logic is the bottleneck. So a ballot is inverted by another unit, as
    // `ballot * -1 + -1`, with a -1 that the compiler cannot see. And one `lop3` ANDs three words.
    const u32 minus_one = -(blockDim.y);
    const auto agreeing = [&](int bit) {
        u32 lanes;
        asm volatile("{ .reg .pred set;\n"
                     "  and.b32 %0, %1, %2;\n"
                     "  setp.ne.u32 set, %0, 0;\n"
                     "  vote.sync.ballot.b32 %0, set, 0xffffffff;\n"
                     "  @!set mad.lo.u32 %0, %0, %3, %3; }"
                     : "=&r"(lanes)
                     : "r"(digit), "r"(1u << bit), "r"(minus_one));
        return lanes;
    };
    u32 lanes = agreeing(0);
#pragma unroll
    for (int bit = 1; bit + 1 < BITS; bit += 2) {
        const u32 one = agreeing(bit), other = agreeing(bit + 1);
        asm("lop3.b32 %0, %0, %1, %2, 0x80;" : "+r"(lanes) : "r"(one), "r"(other));
    }
    return BITS % 2 ? lanes : lanes & agreeing(BITS - 1);
#endif
}

// Compare-exchange: leaves the smaller of two numbers in `low`, and the larger in `high`. For 64
// bits the PTX compares once and selects twice. The compiler's own code would compare twice, for
// the minimum and for the maximum.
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

// Starts an asynchronous copy from global to shared memory, which has arrived once this thread has
// called `finish_copies`. The data does not pass through a register, so a thread can have many
// copies in flight. Before compute capability 8.0, and for types that the instruction does not
// take, it is an ordinary load and store.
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

// Starts to copy a small struct, one word for each thread. Every thread of the block must call it.
template <class T>
DEVICE void start_copy_in_block(T* shared, const T* global) {
    if (threadIdx.x < sizeof(T) / 4)
        start_copy(reinterpret_cast<u32*>(shared) + threadIdx.x,
                   reinterpret_cast<const u32*>(global) + threadIdx.x);
}

// Waits for the copies that this thread has started. Other threads see them after a barrier.
DEVICE void finish_copies() {
#if !defined(GPUSORT_EMULATOR) && __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

// Lets the next kernel start early, if the host launched it with `launch_chained`. That kernel
// still waits in `await_previous_kernel` until this one has finished.
DEVICE void release_next_kernel() {
#if !defined(GPUSORT_EMULATOR) && __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// Waits until the previous kernel has finished. A kernel that the host launches with
// `launch_chained` may start while the previous one still runs, which hides the latency of the
// launch, so it must call this before it touches global memory. CUDA calls this programmatic
// dependent launch. Before compute capability 9.0 launches do not overlap, and this does nothing.
//
// It also lets the next kernel start, so the first of a chain calls it too.
DEVICE void await_previous_kernel() {
#if !defined(GPUSORT_EMULATOR) && __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
    release_next_kernel();
}
