// Sorting the words that bucket_sort.cuh makes of a bucket's keys: a code above, an index below.
//
// Usually radix/bucket/bucket_sort.cuh does it. If the indices displaced some bits of the codes, a
// few neighbours then agree in all the other bits, and are put in order by insertion. If the codes
// bunch too much for either step, a radix sort takes over, whose time depends only on their range.
//
// The host defines what the header needs. CAPACITY is a power of two.
#pragma once
#define HELD_IN_ORDER
#include "radix/bucket/bucket_sort.cuh"
#include "radix/claim.cuh"

constexpr u32 INDEX_BITS = bits_below(CAPACITY), INDEX_MASK = CAPACITY - 1;

// Keys of 1 or 2 bytes leave room for any index.
constexpr bool MAY_DROP = KEY_BYTES == WORD_BYTES;

// In shared memory: the lowest 16 bits of each word before its index was put in.
struct DroppedBits {
    u16 by_index[MAY_DROP ? CAPACITY : 1];

    DEVICE u32 of(Word word) const { return by_index[word & INDEX_MASK]; }
    DEVICE Word restore(Word word) const {
        return (word & ~Word(INDEX_MASK)) | (of(word) & INDEX_MASK);
    }
};

// Lives in shared memory. Every thread calls each function.
struct WordSorter {
    static constexpr u32 WARPS = THREADS / WARP;
    static constexpr u32 DIGITS = smaller(THREADS, 256), DIGIT_BITS = bits_below(DIGITS);

    BucketSorter sorter;
    // These wait here, and not in registers, in case the radix sort needs them.
    u32 low_bit, end_bit;

    DEVICE void read(Held& held, Stretch stretch) const {
        const Word* own = sorter.codes + spaced(stretch.own());
        stretch.for_each([&](u32 i, u32 first) { held[i] = own[spaced(first)]; });
    }

    // No word is above `highest`, but for its index. Their codes start at bit `first_bit`. If that
    // is within the index, the rest of them is in `dropped`. A caller that IS_RARE gets only
    // the radix sort, which takes half as long to compile.
    template <bool IS_RARE>
    DEVICE void sort(const Held& held, u32 len, Word highest, u32 first_bit, DroppedBits& dropped) {
        const bool is_exact = !MAY_DROP || first_bit == INDEX_BITS;
        if (threadIdx.x == 0) {
            low_bit = first_bit, end_bit = 64 - __clzll(highest);
            // The padding has the last index.
            if (!is_exact && len < CAPACITY) dropped.by_index[INDEX_MASK] = 0xffff;
        }
        if constexpr (IS_RARE) {
            const Stretch stretch = Stretch::of(len);
            stretch.for_each(
                [&](u32 i, u32 first) { sorter.codes[spaced(stretch.own() + first)] = held[i]; });
            __syncthreads();
            return sort_by_digits(len, dropped);
        }
        bool is_sorted =
            sorter.try_to_sort(held, len, Ruler::over({0, highest | INDEX_MASK}, BINS));

        // A merge sort takes as long as about this many passes of the radix sort.
        constexpr u32 MOST_PASSES = 3;
        if (!is_sorted && end_bit - low_bit > MOST_PASSES * DIGIT_BITS)
            sorter.merge_windows(len), is_sorted = true;
        if (is_sorted && !is_exact) is_sorted = try_to_order_by_dropped(len, dropped);
        if (!is_sorted) sort_by_digits(len, dropped);
    }

    // Finishes the order of the sorted words, where they agree in all but their indices. It gives
    // up, and returns false, if a word has far to go.
    DEVICE bool try_to_order_by_dropped(u32 len, const DroppedBits& dropped) {
        constexpr u32 FAR = 4;
        static_assert(FAR <= HALF, "an insertion across an edge stays within half a window");
        const auto at = [&](u32 place) -> Word& { return sorter.codes[spaced(place)]; };
        const auto agree = [](Word one, Word other) { return (one ^ other) <= INDEX_MASK; };
        // For a word that is the later one so far.
        const auto precedes = [&](Word word, Word earlier) {
            return agree(word, earlier) && dropped.of(word) < dropped.of(earlier);
        };
        const auto descends_at = [&](u32 place) {
            return place < len && precedes(at(place), at(place - 1));
        };
        // One step of an insertion sort, which goes back to `first` at most.
        bool is_far = false;
        const auto insert = [&](u32 from, u32 first) {
            const Word word = at(from);
            u32 place = from;
            for (; place > first && precedes(word, at(place - 1)); --place)
                at(place) = at(place - 1);
            at(place) = word;
            is_far |= from - place >= FAR;
        };

        // Make a bit for each word of this thread's window that agrees with the one before.
        const u32 first = threadIdx.x * ITEMS;
        u32 agreeing = 0;
        if (first < len) {
            Window window;
            window.load(sorter.codes, first);
#pragma unroll
            for (u32 i = 1; i < ITEMS; ++i)
                agreeing |= u32(agree(window.codes[i - 1], window.codes[i])) << i;

            // Many of them are usually copies of a key, which are in order. That is quicker to see.
            if (u32(__popc(agreeing)) > FAR) {
                u32 descending = 0;
#pragma unroll
                for (u32 i = 1; i < ITEMS; ++i)
                    descending |= u32(dropped.of(window.codes[i]) < dropped.of(window.codes[i - 1]))
                                  << i;
                if (!(agreeing & descending)) agreeing = 0;
            }
        }

        // Sort each window, and then across the windows' edges.
        for (; agreeing && !is_far; agreeing &= agreeing - 1)
            insert(first + __ffs(agreeing) - 1, first);
        if (__syncthreads_or(is_far)) return false;
        for (u32 place = first; first && !is_far && descends_at(place); ++place) {
            insert(place, first - HALF);
            is_far |= place + 1 == first + FAR;
        }
        return !__syncthreads_or(is_far);
    }

    // A least-significant-digit radix sort, which ranks as radix/rank.cuh does. Its counters take
    // the room of the bins.
    DEVICE void sort_by_digits(u32 len, const DroppedBits& dropped) {
        using Counters = u32[WARPS][DIGITS];
        static_assert(sizeof(Counters) <= sizeof(Bins::slots) + sizeof(Bins::cells));
        auto& counters = reinterpret_cast<Counters&>(sorter.bins);
        u32* own = counters[uniform_warp_index()];

        // Fill the last row with padding, which stays last.
        const u32 padded = (len + WARP - 1) / WARP * WARP;
        if (len + threadIdx.x < padded) sorter.codes[spaced(len + threadIdx.x)] = LAST_WORD;
        const Stretch stretch = Stretch::of(padded);
        Held held = {};
        const auto load = [&] {
            __syncthreads();
            read(held, stretch);
        };

        // Put the words back in the order of their indices.
        load();
        __syncthreads();
        stretch.for_each([&](u32 i, u32) { sorter.codes[spaced(held[i] & INDEX_MASK)] = held[i]; });

#pragma unroll 1
        for (u32 bit = low_bit; bit < end_bit; bit += DIGIT_BITS) {
            const auto digit_of = [&](Word word) {
                return u32((MAY_DROP && bit < INDEX_BITS ? dropped.restore(word) : word) >> bit) %
                       DIGITS;
            };

            // Count.
            load();
            for (u32 digit = lane_index(); digit < DIGITS; digit += WARP) own[digit] = 0;
            __syncwarp();
            stretch.for_each([&](u32 i, u32) { atomicAdd(&own[digit_of(held[i])], 1u); });
            __syncthreads();

            // Scan. A digit that all words share needs no pass.
            u32 sum = 0;
            for (u32 warp = 0; threadIdx.x < DIGITS && warp < WARPS; ++warp)
                sum += counters[warp][threadIdx.x];
            u32 next = sorter.bins.scan.exclusive_sum(sum);
            for (u32 warp = 0; threadIdx.x < DIGITS && warp < WARPS; ++warp) {
                const u32 in_warp = counters[warp][threadIdx.x];
                counters[warp][threadIdx.x] = next;
                next += in_warp;
            }
            if (__syncthreads_or(sum == (threadIdx.x == DIGITS - 1 ? padded : len))) continue;

            // Rank and scatter.
            stretch.for_each([&](u32 i, u32) {
                const u32 digit = digit_of(held[i]);
                sorter.codes[spaced(claim_place(own[digit], lanes_with_digit<DIGIT_BITS>(digit)))] =
                    held[i];
            });
        }
        __syncthreads();
    }
};
