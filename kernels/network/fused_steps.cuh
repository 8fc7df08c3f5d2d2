// Running several steps of the bitonic network (see network/bitonic_naive.cu) in registers, between
// one load and one store.
//
// A step compares keys whose indices differ in one bit. Take a *window* of ITEM_BITS adjacent index
// bits, and give one thread all the ITEMS keys whose indices differ only inside that window. The
// thread can then run the steps on all of those bits without any other thread's keys. The host
// defines ITEM_BITS.
#pragma once
#include "network/comparator.cuh"

constexpr u32 ITEMS = 1 << ITEM_BITS;

// An array in global memory that seems to go on for ever: loads past its end give padding, and
// stores there are dropped. An index is passed as the thread's `base` plus the item's `offset`, so
// that a constant offset can become part of the load or store instruction.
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

// Says which indices one thread holds. The item's number fills the ITEM_BITS index bits from
// `low_bit` up, and the thread's number fills the bits above and below them.
//
// A mirror step pairs indices whose lower bits are all inverted. So for a mirror step, the upper
// half of the items has the bits below the window inverted, which puts each pair in one thread.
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

// One thread's items. Every index is a constant once the loops are unrolled, which is what lets the
// compiler keep the array in registers.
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

    // Runs `count` steps, on bit `bits - 1` of the item number and the bits below it. With
    // `mirror`, the first of them is a mirror step.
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

    // One step: each item whose number lacks `high_bit` is compared with the item whose number
    // differs from its own in `partner_bits`.
    DEVICE void step(u32 high_bit, u32 partner_bits) {
#pragma unroll
        for (u32 i = 0; i < ITEMS; ++i)
            if (!(i & high_bit)) compare_exchange(items[i], items[i ^ partner_bits]);
    }

    // One step between the threads of a warp, by shuffles. The window must be at bit 0, so the step
    // is on index bit `ITEM_BITS + lane_bit`. Both lanes of a pair make the comparison: the lower
    // lane keeps the smaller key, and the upper lane the larger.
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
};
