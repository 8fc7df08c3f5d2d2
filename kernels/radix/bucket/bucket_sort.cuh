// Sorting up to CAPACITY codes in one block.
//
// A counting sort into thousands of bins leaves each code within a few places of its sorted
// position. Each thread then runs two sorting networks: on its *window* of ITEMS neighbouring
// codes, and on the window that starts HALF a window later. Any bin of up to HALF + 1 codes lies
// wholly within a window of one kind or the other, and so ends up sorted.
#pragma once
#include "common/merge_path.cuh"
#include "radix/bucket/bins.cuh"
#include "radix/bucket/window.cuh"

static_assert(spaced(HALF - 1) == HALF - 1, "half a window has no gap in it");

// Lives in shared memory. Every thread calls each function.
struct BucketSorter {
    alignas(16) Word codes[spaced(CAPACITY + HALF)];
    Bins bins;

    // Sorts the block's `len` held codes into `codes`. If their extent is `known`, that ruler
    // divides it into BINS marks.
    DEVICE void sort(const Held& held, u32 len, Ruler known = {}) {
        if (!try_to_sort(held, len, known)) merge_windows(len);
    }

    // The same, but it returns false if the codes bunch too much, and leaves sorted windows.
    DEVICE bool try_to_sort(const Held& held, u32 len, Ruler known) {
        // Spread the codes over the bins. Pad the last window, and the half after it.
        const Crowding crowding = bins.spread(held, len, codes, known);
        if (threadIdx.x < ITEMS + HALF && len + threadIdx.x < CAPACITY + HALF)
            codes[spaced(len + threadIdx.x)] = LAST_WORD;
        const bool has_long_bin = __syncthreads_or(crowding.fullest > SHORT_BIN);

        // Sort within the bins.
        if (crowding.is_exact) return true;
        sort_windows(len);
        return !has_long_bin || sort_long_bins(len);
    }

    // Loads, sorts and stores. The two arrays may be the same.
    DEVICE void sort_array(const Word* from, Word* to, u32 len, KeyOrder order) {
        Held held = {};
        load_bucket(held, from, len);
        for_each_in_bucket(len, [&](u32 i, u32) { held[i] = order.encode(held[i]); });
        sort(held, len);
        store(to, len, order);
    }

    DEVICE void store(Word* keys, u32 len, KeyOrder order) const {
        for_each_in_bucket(len, [&](u32, u32 first) {
            (keys + threadIdx.x)[first] = order.decode(codes[spaced(threadIdx.x) + spaced(first)]);
        });
    }

    // Sorts each window, and then merges across the windows' edges.
    DEVICE void sort_windows(u32 len) {
        const u32 first = threadIdx.x * ITEMS;
        const bool active = first < len;
        Window window{};
        if (active) {
            window.load(codes, first);
            window.sort();
            window.store_half(0, codes, first);
        }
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

    // Goes on merging neighbouring halves where they are out of order, as an odd-even sort would. A
    // long bin of duplicates needs no step. Each step moves a code by HALF places at most, so it
    // gives up, and returns false, if codes are far from home.
    DEVICE bool sort_long_bins(u32 len) {
        // Beyond these, the steps would take longer than the merge sort.
        constexpr u32 FAR = HALF * HALF, MOST_STEPS = ITEMS;
        const auto descends = [&](u32 from, u32 to) {
            return to < len && codes[spaced(from)] > codes[spaced(to)];
        };
        for (u32 step = 0;; ++step) {
            const u32 start = threadIdx.x * ITEMS + step % 2 * HALF, middle = start + HALF;
            const bool changes = descends(middle - 1, middle);
            if (!__syncthreads_or(changes)) return true;
            const bool is_far = step == 0 && __syncthreads_or(descends(middle - 1, middle + FAR));
            if (changes) {
                Window window;
                window.load(codes, start);
                window.merge_halves();
                window.store(codes, start);
            }
            __syncthreads();
            // After an even step every window is sorted, which the merge sort needs.
            if (is_far || step == MOST_STEPS) return false;
        }
    }

    // A merge sort of the sorted windows, which is slower but takes any input. The bins are in
    // order already, so a merge changes only the bin where its two runs meet, and the threads of
    // all other windows sit it out.
    DEVICE void merge_windows(u32 len) {
        const u32 first = threadIdx.x * ITEMS, end = (len + ITEMS - 1) / ITEMS * ITEMS;
        for (u32 run = ITEMS; run < end; run *= 2) {
            const u32 left = first & ~(2 * run - 1), right = left + run;
            const bool changes =
                larger(first, right) < end && codes[spaced(smaller(first + ITEMS, right) - 1)] >
                                                  codes[spaced(larger(first, right))];
            Window window{};
            if (changes)
                merge_part(
                    window.codes, {left, run}, {right, smaller(run, end - right)}, first - left,
                    [&](u32 index) { return codes[spaced(index)]; },
                    [](Word one, Word other) { return one < other; });
            if (!__syncthreads_or(changes)) continue;
            if (changes) window.store(codes, first);
            __syncthreads();
        }
    }
};
