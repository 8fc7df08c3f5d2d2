// Several steps of the bitonic network (see network/bitonic_naive.cu) for one load and one store.
//
// A step joins places that differ in one bit of their index. A thread that holds all ITEMS places
// differing only in a *window* of ITEM_BITS adjacent bits can run the steps of all those bits in
// its registers. The host defines ITEM_BITS.
#pragma once
#include "network/comparator.cuh"

constexpr u32 ITEMS = 1 << ITEM_BITS;

// The caller's array, seen as endless. An index comes as a thread's base plus an item's offset;
// where the offset is a constant it costs no arithmetic.
template <class Index>
struct PaddedColumns {
    Columns data;
    Index len;
    KeyOrder order;

    DEVICE Item get(Index base, Index offset) const {
        return base + offset < len ? data.from(base).load(offset, order) : padding();
    }
    DEVICE void put(Index base, Index offset, Item item) const {
        if (base + offset < len) data.from(base).store(offset, item, order);
    }
};

// The places that one thread holds: its item number fills index bits `low_bit` and up, and its
// thread number the rest. For a mirror step the upper half has the bits below the window inverted,
// so that each place's mirror image is in the same thread.
template <class Index>
struct Window {
    Index lower_half, upper_half;
    u32 low_bit;

    DEVICE Window(Index thread, u32 low_bit, bool mirror) : low_bit(low_bit) {
        const Index below = (Index(1) << low_bit) - 1;
        lower_half = (thread & ~below) << ITEM_BITS | (thread & below);
        upper_half = mirror ? lower_half ^ below : lower_half;
    }

    DEVICE Index base(u32 item) const { return item < ITEMS / 2 ? lower_half : upper_half; }
    DEVICE Index offset(u32 item) const { return Index(item) << low_bit; }
};

struct Registers {
    Item items[ITEMS];

    template <class Array, class Index>
    DEVICE void load(const Array& array, Window<Index> window) {
#pragma unroll
        for (u32 i = 0; i < ITEMS; ++i) items[i] = array.get(window.base(i), window.offset(i));
    }

    template <class Array, class Index>
    DEVICE void store(Array& array, Window<Index> window) const {
#pragma unroll
        for (u32 i = 0; i < ITEMS; ++i) array.put(window.base(i), window.offset(i), items[i]);
    }

    // Runs `count` steps, on item bits `bits - 1` and down. Only the first can be a mirror step.
    DEVICE void run_steps(u32 bits, u32 count, bool mirror) {
#pragma unroll
        for (int bit = ITEM_BITS - 1; bit >= 0; --bit) {
            if (u32(bit) >= bits || u32(bit) + count < bits) continue;
            if (mirror && u32(bit) + 1 == bits)
                step(1 << bit, (2 << bit) - 1);
            else
                step(1 << bit, 1 << bit);
        }
    }

    DEVICE void step(u32 high_bit, u32 partner_bits) {
#pragma unroll
        for (u32 i = 0; i < ITEMS; ++i)
            if (!(i & high_bit)) compare_exchange(items[i], items[i ^ partner_bits]);
    }

    // With the window at bit 0: the step on the bit that is bit `lane_bit` of the thread number.
    DEVICE void step_across_lanes(u32 lane_bit, bool mirror) {
        const u32 lanes = mirror ? (2 << lane_bit) - 1 : 1 << lane_bit;
        const bool keeps_larger = lane_index() >> lane_bit & 1;
#pragma unroll
        for (u32 i = 0; i < ITEMS / 2; ++i) {
            Item &front = items[i], &back = items[ITEMS - 1 - i];
            const Item their_front = from_lane(front, lanes), their_back = from_lane(back, lanes);
            front = min_or_max(front, mirror ? their_back : their_front, keeps_larger);
            back = min_or_max(back, mirror ? their_front : their_back, keeps_larger);
        }
    }

    template <class AnItem>
    DEVICE static AnItem from_lane(AnItem item, u32 lanes) {
        item.key = __shfl_xor_sync(ALL_LANES, item.key, lanes);
        if constexpr (HAS_VALUES) item.value = __shfl_xor_sync(ALL_LANES, item.value, lanes);
        return item;
    }
};
