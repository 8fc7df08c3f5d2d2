// The counting sort that brings each code of a bucket near its place.
//
// The host defines THREADS, ITEMS and BINS_PER_THREAD, which is odd so that a warp's accesses to
// its bins fall in different banks.
#pragma once
#include "common/scan.cuh"
#include "radix/hybrid/ruler.cuh"

constexpr u32 CAPACITY = THREADS * ITEMS, BINS = THREADS * BINS_PER_THREAD;

// A thread's codes. Such arrays start as zeros: left partly unset, they would hold their registers
// all the way round a caller's loop.
using Held = Key[ITEMS];

// Like for_each_item, but a bucket is seldom full: whole groups of items take no bounds checks,
// and those past the end no time.
template <u32 FIRST = 0, class Step>
DEVICE void for_each_in_bucket(u32 len, Step step) {
    constexpr u32 GROUP = 4;
    const bool full = (FIRST + GROUP) * THREADS <= len;
    for_each_item<GROUP, THREADS>(FIRST * THREADS + threadIdx.x, len, full,
                                  [&](u32 i, u32 index) { step(FIRST + i, index); });
    if constexpr (FIRST + GROUP < ITEMS)
        if (full) for_each_in_bucket<FIRST + GROUP>(len, step);
}

// Lives in shared memory. Every thread calls each function.
struct Bins {
    u32 slots[BINS];
    u32 before_thread[THREADS + 1];
    BlockScan<u32> scan;
    BlockExtent extent;
    // Read back from here so that the compiler works each bin out again, and spills no registers.
    Ruler ruler;

    // Clear before `spread`. It needs no barrier between.
    DEVICE void clear() {
#pragma unroll
        for (u32 i = 0; i < BINS_PER_THREAD; ++i) slots[i * THREADS + threadIdx.x] = 0;
    }

    // Fills `codes` bin by bin, and gives the count of this thread's fullest bin. If equal bins
    // leave one with more than `bunched`, their counts serve as a distribution function to draw new
    // ones.
    DEVICE u32 spread(const Held& held, u32 len, Key* codes, u32 bunched) {
        Extent own = Extent::empty();
        for_each_in_bucket(len, [&](u32 i, u32) { own.include(held[i]); });
        const Ruler even = Ruler::over(extent.combine(own), BINS);
        if (threadIdx.x == 0) ruler = even;
        u32 fullest = count(held, len, [&](Key code) { return even.mark(code); });
        if (!__syncthreads_or(fullest > bunched)) {
            const Ruler same = ruler;
            scatter(held, len, codes, [&](Key code) { return same.mark(code); });
            return fullest;
        }

        before_thread[threadIdx.x] = slots[threadIdx.x * BINS_PER_THREAD];
        if (threadIdx.x == 0)
            before_thread[THREADS] = len, ruler = Ruler::over(ruler.extent, THREADS << 16);
        __syncthreads();
        clear();
        __syncthreads();
        const u32 scale = ((BINS - 1) << 16) / len;
        const auto shaped = [&](Ruler fine) {
            return [=](Key code) {
                const u32 mark = fine.mark(code), start = before_thread[mark >> 16],
                          end = before_thread[(mark >> 16) + 1];
                return __umulhi((start << 16) + (end - start) * (mark & 0xffff), scale);
            };
        };
        fullest = count(held, len, shaped(ruler));
        __syncthreads();
        scatter(held, len, codes, shaped(ruler));
        return fullest;
    }

    // After the next barrier, each slot says where its bin starts.
    template <class BinOf>
    DEVICE u32 count(const Held& held, u32 len, BinOf bin_of) {
        for_each_in_bucket(len, [&](u32 i, u32) { atomicAdd(&slots[bin_of(held[i])], 1u); });
        __syncthreads();

        u32* own = slots + threadIdx.x * BINS_PER_THREAD;
        u32 counts[BINS_PER_THREAD], sum = 0, fullest = 0;
#pragma unroll
        for (u32 i = 0; i < BINS_PER_THREAD; ++i) {
            sum += counts[i] = own[i];
            fullest = larger(fullest, counts[i]);
        }
        u32 start = scan.exclusive_sum(sum);
#pragma unroll
        for (u32 i = 0; i < BINS_PER_THREAD; ++i) {
            own[i] = start;
            start += counts[i];
        }
        return fullest;
    }

    template <class BinOf>
    DEVICE void scatter(const Held& held, u32 len, Key* codes, BinOf bin_of) {
        for_each_in_bucket(len, [&](u32 i, u32) {
            codes[spaced(atomicAdd(&slots[bin_of(held[i])], 1u))] = held[i];
        });
    }
};
