// Sorting up to CAPACITY codes in one block.
//
// A counting sort into thousands of bins leaves each code within a few places of its own. Two
// sorting networks a thread then do the rest: on its window of ITEMS neighbours, and on the window
// half a step along. A bin of up to HALF + 1 codes lies whole in one of the two.
#pragma once
#include "radix/hybrid/bins.cuh"
#include "radix/hybrid/window.cuh"

static_assert(spaced(HALF - 1) == HALF - 1, "half a window has no gap in it");

// Lives in shared memory. Every thread calls each function.
struct BucketSorter {
    Key codes[spaced(CAPACITY + HALF)];
    Bins bins;

    // Sorts `from`, which holds keys or already their codes, into `to`. They may be the same.
    DEVICE void sort(const Key* from, bool holds_codes, Key* to, u32 len, KeyOrder order) {
        Held held = {};
        for_each_in_bucket(len, [&](u32 i, u32 index) { held[i] = from[index]; });
        bins.clear();
        if (!holds_codes)
            for_each_in_bucket(len, [&](u32 i, u32) { held[i] = order.encode(held[i]); });

        constexpr u32 ROUNDS = 4, MOST_FOR_ROUNDS = ROUNDS * ITEMS;
        const u32 fullest = bins.spread(held, len, codes, MOST_FOR_ROUNDS / 2);
        // Fill the last window, and the half after it.
        if (threadIdx.x < ITEMS + HALF && len + threadIdx.x < CAPACITY + HALF)
            codes[spaced(len + threadIdx.x)] = LAST_CODE;
        const bool crowded = __syncthreads_or(fullest > HALF + 1);

        // Duplicates crowd a bin and yet are in order. Otherwise a few more rounds sort a bin of a
        // few windows. Beyond that comes a merge sort, which is slower but takes any input.
        for (u32 round = 1;; ++round) {
            sort_windows(len, round > ROUNDS);
            if (!crowded || round > ROUNDS || is_sorted(len)) break;
            if (__syncthreads_or(fullest > MOST_FOR_ROUNDS)) round = ROUNDS;
        }
        for_each_in_bucket(len, [&](u32 i, u32 index) {
            to[index] = order.decode(codes[spaced(threadIdx.x) + spaced(i * THREADS)]);
        });
    }

    // Sorts each window; then merges across the windows' edges, or with `completely` merges them
    // all.
    DEVICE void sort_windows(u32 len, bool completely) {
        const u32 first = threadIdx.x * ITEMS;
        const bool active = first < len;
        Window window{};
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
