// Sorting up to CAPACITY keys in one block, stably and with their values.
//
// Each key becomes one word: its code above, and its index in the bucket below. The words are
// distinct, and word_sort.cuh sorts them about as fast as bare keys. The sorted indices
// then say where to fetch each value from.
//
// There is room for the index because a bucket's keys lie close together, and a word holds only a
// code's distance from the smallest. If even that is too long, its lowest bits are set aside.
//
// The host defines OUT_VALUE_BYTES, and what the headers need.
#pragma once
#include "common/numbering.cuh"
#include "common/ties.cuh"
#include "radix/stable/word_sort.cuh"

using OutValue = Unsigned<OUT_VALUE_BYTES>;

// Where a sorted bucket goes: from index `start` of the arrays on.
struct Output {
    Key* keys;
    OutValue* values;
    u32 start;
    bool keeps_keys;

    DEVICE static Output of(Columns arrays, Numbering numbering, u32 start) {
        return {arrays.keys, reinterpret_cast<OutValue*>(arrays.values), start,
                numbering.keeps_keys != 0};
    }
};

// How the codes of one bucket fit into words.
struct Packing {
    Word low;
    // How far a code's distance from `low` is moved up.
    u32 shift;

    DEVICE static Packing of(Extent extent) {
        const u32 room = __clzll((extent.high - extent.low) | 1) - (64 - WORD_BITS);
        return {extent.low, smaller(room, INDEX_BITS)};
    }

    // Whether the indices take no bits from the codes.
    DEVICE bool is_exact() const { return shift == INDEX_BITS; }
    DEVICE Word raise(Word code) const { return (code - low) << shift; }
    DEVICE Word lower(Word raised) const { return low + (raised >> shift); }
};

// Lives in shared memory. Every thread calls each function.
struct StableSorter {
    union {
        WordSorter sorter;
        // Once the sorted words are in registers, their room takes what travels with them.
        Value values[HAS_VALUES ? CAPACITY : 1];
        Key keys[HAS_TIES ? CAPACITY : 1];
    };
    DroppedBits dropped;
    BlockExtent extent;
    // It waits here during the sort, which needs the registers.
    Packing kept_packing;

    // Sorts `len` keys, which may lie where they go to. `source(own_row, first)` gives the index in
    // `from_keys` and `from_values` of this lane's key, as Gather::source does. With
    // MAKES_POSITIONS, no values are read, and the keys are numbered from `first_position`.
    template <bool IS_RARE = false, class Stored, class Source>
    DEVICE void sort(const Key* from_keys, const Stored* from_values, Source source, u32 len,
                     u32 first_position, KeyOrder order, Output to) {
        // Load the keys, and find their extent.
        const Stretch stretch = Stretch::of(len);
        Held held;
        stretch.for_each(
            [&](u32 i, u32 first) { held[i] = from_keys[source(stretch.start, first)]; });
        bool is_altered = false;
        Extent codes = Extent::empty();
        stretch.for_each([&](u32 i, u32) {
            const Key code = order.encode(held[i]);
            held[i] = tied(code), is_altered |= held[i] != code;
            codes.include(held[i]);
        });
        codes = extent.combine(codes);

        // Make the words, and sort them.
        const Packing packing = Packing::of(codes);
        if (threadIdx.x == 0) kept_packing = packing;
        const u32 own = stretch.own();
        stretch.for_each([&](u32 i, u32 first) {
            const Word raised = packing.raise(held[i]);
            if (MAY_DROP) (dropped.by_index + own)[first] = raised;
            held[i] = (raised & ~Word(INDEX_MASK)) | (own + first);
        });
        sorter.sort<IS_RARE>(held, len, packing.raise(codes.high), packing.shift, dropped);

        // A word does not tell which of the keys that tie it came from. If there are such keys, the
        // keys are fetched by index, as values are.
        const bool fetches_keys = HAS_TIES && to.keeps_keys && __syncthreads_or(is_altered);
        store(from_keys, from_values, source, Stretch::of(len), first_position, order, to,
              fetches_keys);
    }

    // The second half of `sort`: turns the sorted words back into keys, and fetches their values.
    template <class Stored, class Source>
    DEVICE void store(const Key* from_keys, const Stored* from_values, Source source,
                      Stretch stretch, [[maybe_unused]] u32 first_position, KeyOrder order,
                      Output to, bool fetches_keys) {
        constexpr bool LOADS_VALUES = HAS_VALUES && !MAKES_POSITIONS;
        Held words = {};
        sorter.read(words, stretch);
        const auto index_of = [&](u32 i) { return u32(words[i]) & INDEX_MASK; };
        const u32 own = stretch.own();
        const auto write = [&](auto* column, auto element) {
            column += to.start + own;
            stretch.for_each([&](u32 i, u32 first) { column[first] = element(i); });
        };
        // Starts to fetch a column, once all threads have read what was in its room. Of an 8-byte
        // position it takes the lower half.
        const auto fetch = [&](auto* room, const auto* column) {
            __syncthreads();
            stretch.for_each([&](u32, u32 first) {
                const void* element = column + source(stretch.start, first);
                start_copy(room + own + first,
                           static_cast<decltype(room)>(const_cast<void*>(element)));
            });
        };

        if (fetches_keys) {
            fetch(keys, from_keys);
            finish_copies();
            __syncthreads();
            write(to.keys, [&](u32 i) { return keys[index_of(i)]; });
        }

        // Store the keys while the values arrive.
        if constexpr (LOADS_VALUES) fetch(values, from_values);
        if (to.keeps_keys && !fetches_keys) {
            const Packing packing = kept_packing;
            const auto key_of = [&](Word raised) { return order.decode(packing.lower(raised)); };
            if (!MAY_DROP || packing.is_exact())
                write(to.keys, [&](u32 i) { return key_of(words[i]); });
            else
                write(to.keys, [&](u32 i) { return key_of(dropped.restore(words[i])); });
        }

        if constexpr (LOADS_VALUES) finish_copies(), __syncthreads();
#if VALUE_BYTES
        write(to.values, [&](u32 i) {
            return LOADS_VALUES ? values[index_of(i)] : first_position + index_of(i);
        });
#endif
    }
};

// The `source` of a bucket that lies in one piece, from index `start` on.
struct InOnePiece {
    u32 start;

    DEVICE u32 operator()(u32 own_row, u32 first) const {
        return start + own_row + lane_index() + first;
    }
};
