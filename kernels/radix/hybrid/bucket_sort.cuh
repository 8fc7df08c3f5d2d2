// Sorting up to CAPACITY codes in one block.
//
// A counting sort into thousands of bins leaves each code within a few places of its own. Two
// sorting networks a thread then do the rest: on its window of ITEMS neighbours, and on the window
// half a step along. A bin of up to HALF + 1 codes lies whole in one of the two.
//
// The host defines THREADS, ITEMS and BINS_PER_THREAD, which is odd so that a warp's accesses to
// its bins fall in different banks.
#pragma once
#include "common/scan.cuh"
#include "radix/hybrid/window.cuh"

constexpr u32 CAPACITY = THREADS * ITEMS, BINS = THREADS * BINS_PER_THREAD;
static_assert(spaced(HALF - 1) == HALF - 1, "half a window has no gap in it");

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
struct BucketSorter {
    Key codes[spaced(CAPACITY + HALF)];
    u32 bins[BINS];
    BlockScan<u32> scan;
    BlockExtent extent;
    // Read back from here so that the compiler works each bin out again, and spills no registers.
    Ruler counted;

    // Sorts `from`, which holds keys or already their codes, into `to`. They may be the same.
    DEVICE void sort(const Key* from, bool holds_codes, Key* to, u32 len, KeyOrder order) {
        Key held[ITEMS];
        for_each_in_bucket(len, [&](u32 i, u32 index) { held[i] = from[index]; });
#pragma unroll
        for (u32 i = 0; i < BINS_PER_THREAD; ++i) bins[i * THREADS + threadIdx.x] = 0;
        if (!holds_codes)
            for_each_in_bucket(len, [&](u32 i, u32) { held[i] = order.encode(held[i]); });

        const bool crowded = spread_over_bins(held, len);

        // Duplicates crowd a bin and yet are in order. Otherwise a few more rounds may do, before a
        // merge sort, which is several times slower but takes any input.
        constexpr u32 ROUNDS = 4;
        for (u32 round = 1;; ++round) {
            sort_windows(len, round > ROUNDS);
            if (!crowded || round > ROUNDS || is_sorted(len)) break;
        }
        for_each_in_bucket(len, [&](u32 i, u32 index) {
            to[index] = order.decode(codes[spaced(threadIdx.x) + spaced(i * THREADS)]);
        });
    }

    // The counting sort. Says whether some bin is too full for the windows to be sure of it.
    DEVICE bool spread_over_bins(const Key (&held)[ITEMS], u32 len) {
        Extent own = Extent::empty();
        for_each_in_bucket(len, [&](u32 i, u32) { own.include(held[i]); });
        const Ruler ruler = Ruler::over(extent.combine(own), BINS);
        for_each_in_bucket(len, [&](u32 i, u32) { atomicAdd(&bins[ruler.mark(held[i])], 1u); });
        if (threadIdx.x == 0) counted = ruler;
        __syncthreads();

        u32* own_bins = bins + threadIdx.x * BINS_PER_THREAD;
        u32 counts[BINS_PER_THREAD], sum = 0, fullest = 0;
#pragma unroll
        for (u32 i = 0; i < BINS_PER_THREAD; ++i) {
            sum += counts[i] = own_bins[i];
            fullest = larger(fullest, counts[i]);
        }
        u32 start = scan.exclusive_sum(sum);
#pragma unroll
        for (u32 i = 0; i < BINS_PER_THREAD; ++i) {
            own_bins[i] = start;
            start += counts[i];
        }
        const bool crowded = __syncthreads_or(fullest > HALF + 1);

        const Ruler same = counted;
        for_each_in_bucket(len, [&](u32 i, u32) {
            codes[spaced(atomicAdd(&bins[same.mark(held[i])], 1u))] = held[i];
        });
        // Fill the last window, and the half after it.
        if (threadIdx.x < ITEMS + HALF && len + threadIdx.x < CAPACITY + HALF)
            codes[spaced(len + threadIdx.x)] = LAST_CODE;
        __syncthreads();
        return crowded;
    }

    // Sorts each window; then merges across the windows' edges, or with `completely` merges them
    // all.
    DEVICE void sort_windows(u32 len, bool completely) {
        const u32 first = threadIdx.x * ITEMS;
        const bool active = first < len;
        Window window;
        if (active) {
            window.load(codes, first);
            window.sort();
            window.store_half(0, codes, first);
        }
        if (completely) return merge_windows(window, (len + ITEMS - 1) / ITEMS * ITEMS);
        __syncthreads();
        if (active) {
            // The next window's lower half takes the place of this one's. Merging needs only that
            // each half is sorted.
            window.load_half(0, codes, first + ITEMS);
            window.merge_halves();
            window.store(codes, first + HALF);
        }
        __syncthreads();
    }

    DEVICE void merge_windows(Window& window, u32 end) {
        const u32 first = threadIdx.x * ITEMS;
        for (u32 run = ITEMS;; run *= 2) {
            if (first < end) window.store(codes, first);
            __syncthreads();
            if (run >= end) return;
            const u32 left = first & ~(2 * run - 1);
            if (first < end)
                window.take_merged(codes, left, smaller(left + run, end),
                                   smaller(left + 2 * run, end), first - left);
            __syncthreads();
        }
    }

    // After `sort_windows`, only the middles of the windows can be out of order.
    DEVICE bool is_sorted(u32 len) const {
        const u32 middle = threadIdx.x * ITEMS + HALF;
        return !__syncthreads_or(middle < len && codes[spaced(middle - 1)] > codes[spaced(middle)]);
    }
};
