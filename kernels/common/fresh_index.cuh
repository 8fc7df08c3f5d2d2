// Makes the compiler take each use of `threadIdx.x` for a new value. A kernel includes it first,
// and has blocks of THREADS threads in one dimension.
//
// A compiler computes once, before a loop, whatever does not change in it. In a long loop that
// holds many keys in registers, that is dozens of addresses that follow from the thread's index.
// They then spill to memory, which costs far more than computing them again.
#pragma once

#ifndef GPUSORT_EMULATOR
__device__ __forceinline__ uint3 fresh_thread_index() {
    unsigned x;
    asm volatile("mov.u32 %0, %%tid.x;" : "=r"(x));
    __builtin_assume(x < THREADS);
    return {x, 0, 0};
}
#define threadIdx fresh_thread_index()
#endif
