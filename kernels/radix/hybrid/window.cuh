// Sorting neighbours of a shared array in one thread's registers. The host defines ITEMS, a power
// of two.
#pragma once
#include "radix/hybrid/ruler.cuh"

constexpr u32 HALF = ITEMS / 2;

// ITEMS codes, and Batcher's odd-even merge network on them. Every index is a constant once the
// templates are expanded, so the codes stay in registers.
struct Window {
    Key codes[ITEMS];

    template <u32 FIRST = 0, u32 SIZE = ITEMS>
    DEVICE void sort() {
        if constexpr (SIZE > 1) {
            sort<FIRST, SIZE / 2>();
            sort<FIRST + SIZE / 2, SIZE / 2>();
            merge_halves<FIRST, SIZE>();
        }
    }

    // Merges the even places and the odd places apart; neighbours then need one exchange.
    template <u32 FIRST = 0, u32 SIZE = ITEMS, u32 STRIDE = 1>
    DEVICE void merge_halves() {
        if constexpr (2 * STRIDE >= SIZE) {
            exchange(FIRST, FIRST + STRIDE);
        } else {
            merge_halves<FIRST, SIZE, 2 * STRIDE>();
            merge_halves<FIRST + STRIDE, SIZE, 2 * STRIDE>();
#pragma unroll
            for (u32 i = STRIDE; i + STRIDE < SIZE; i += 2 * STRIDE)
                exchange(FIRST + i, FIRST + i + STRIDE);
        }
    }

    DEVICE void exchange(u32 low, u32 high) {
        const Key a = codes[low], b = codes[high];
        const bool swaps = b < a;
        codes[low] = swaps ? b : a;
        codes[high] = swaps ? a : b;
    }

    // Half a window, from or to `array` at `first`, which is a multiple of HALF.
    DEVICE void load_half(u32 half, const Key* array, u32 first) {
#pragma unroll
        for (u32 i = 0; i < HALF; ++i) codes[half * HALF + i] = array[spaced(first) + i];
    }

    DEVICE void store_half(u32 half, Key* array, u32 first) const {
#pragma unroll
        for (u32 i = 0; i < HALF; ++i) array[spaced(first) + i] = codes[half * HALF + i];
    }

    DEVICE void load(const Key* array, u32 first) {
        load_half(0, array, first);
        load_half(1, array, first + HALF);
    }

    DEVICE void store(Key* array, u32 first) const {
        store_half(0, array, first);
        store_half(1, array, first + HALF);
    }

    // Takes ITEMS codes of the merge of two sorted runs, from output place `skipped` on. The runs
    // are `array` from `left` to `right`, and from there to `end`. A binary search finds how many
    // of the skipped codes are the left run's: the "merge path" of Odeh and others (2012).
    DEVICE void take_merged(const Key* array, u32 left, u32 right, u32 end, u32 skipped) {
        u32 low = skipped - smaller(skipped, end - right), high = smaller(skipped, right - left);
        while (low < high) {
            const u32 middle = (low + high) / 2;
            if (array[spaced(left + middle)] <= array[spaced(right + skipped - 1 - middle)])
                low = middle + 1;
            else
                high = middle;
        }
        // A spent run offers the last code. If that is taken, all that is left equals it.
        const auto peek = [&](u32 index, u32 limit) {
            return index < limit ? array[spaced(index)] : LAST_CODE;
        };
        u32 from_left = left + low, from_right = right + skipped - low;
        Key a = peek(from_left, right), b = peek(from_right, end);
#pragma unroll
        for (u32 i = 0; i < ITEMS; ++i) {
            const bool left_next = a <= b;
            codes[i] = left_next ? a : b;
            const Key next = peek(left_next ? ++from_left : ++from_right, left_next ? right : end);
            a = left_next ? next : a;
            b = left_next ? b : next;
        }
    }
};
