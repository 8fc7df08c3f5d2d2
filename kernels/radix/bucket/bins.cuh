// The counting sort that brings each code of a bucket near its place.
//
// The host defines THREADS, ITEMS and BINS_PER_THREAD, which is odd so that a warp's accesses to
// its bins fall in different banks.
#pragma once
#include "common/scan.cuh"
#include "radix/bucket/ruler.cuh"
#include "radix/offsets.cuh"

constexpr u32 CAPACITY = THREADS * ITEMS, BINS = THREADS * BINS_PER_THREAD;

using Held = Key[ITEMS];

// Calls `step(i, first)` for each code that this thread holds, where `held[i]` is the bucket's key
// number `first + threadIdx.x`. A bucket is seldom full, and checking each item against `len` would
// be slow. So the items go in groups of four: a group that is full in every thread needs no checks,
// and the keys after the last such group are held in the last four items, which are checked.
template <class Step>
DEVICE void for_each_in_bucket(u32 len, Step step) {
    constexpr u32 GROUP = 4, REST = ITEMS - GROUP;
    const u32 rest = smaller(len / (GROUP * THREADS) * GROUP, REST) * THREADS;
#pragma unroll
    for (u32 i = 0; i < GROUP; ++i)
        if (rest + i * THREADS + threadIdx.x < len) step(REST + i, rest + i * THREADS);
#pragma unroll
    for (u32 first = 0; first < REST; first += GROUP) {
        if (first * THREADS >= rest) return;
#pragma unroll
        for (u32 i = first; i < first + GROUP; ++i) step(i, i * THREADS);
    }
}

DEVICE void load_bucket(Held& held, const Key* codes, u32 len) {
    for_each_in_bucket(len, [&](u32 i, u32 first) { held[i] = (codes + threadIdx.x)[first]; });
}

DEVICE Extent extent_of(const Held& held, u32 len) {
    Extent extent = Extent::empty();
    for_each_in_bucket(len, [&](u32 i, u32) { extent.include(held[i]); });
    return extent;
}

// Finer bins for keys that bunch. A cell covers BINS_PER_THREAD neighbouring bins of the first
// count, which had equal widths. For the second count it gets a number of bins in proportion to its
// keys, and spreads them over just the range that those keys occupy. `low` and `high` are the ends
// of that range, as Ruler::position gives them.
struct alignas(16) Cell {
    u32 low;
    union {
        u32 high, scale;
    };
    u32 first_bin, last_bin;

    // Gives the cell the bins from `first` up to `end`, and replaces `high` by `scale`. The range
    // comes from only a sample of the keys, so the first bin is kept for keys below `low`.
    DEVICE void set_bins(u32 first, u32 end) {
        constexpr float ALMOST_ALL = 4294967040.0f;
        first_bin = first, last_bin = larger(first + 1, end) - 1;
        const float bins = last_bin - first, span = float(high - low) + 1;
        scale = u32(smaller(__fdividef(bins, span), 1.0f) * ALMOST_ALL);
    }

    DEVICE u32 bin_of(u32 position) const {
        const u32 above_first = position < low ? 0 : __umulhi(position - low, scale) + 1;
        return first_bin + smaller(above_first, last_bin - first_bin);
    }
};

struct Crowding {
    // The count of this thread's fullest bin.
    u32 fullest;
    // Whether no bin can hold two different codes. It is the same in every thread.
    bool is_exact;
};

// Lives in shared memory. Every thread calls each function.
struct Bins {
    u32 slots[BINS];
    Cell cells[THREADS];
    BlockScan<u32> scan;
    BlockExtent extent;
    // Reading the ruler back from here makes the compiler compute each key's bin again. That is
    // quicker than keeping the bins in registers, which the keys need.
    Ruler ruler;
    static_assert(sizeof(slots) <= 1 << 16, "two offsets fit in a register");

    // Writes the held codes to `codes`, ordered by bin. They are there after the next barrier. If
    // the caller knows the codes' extent, `known` divides it into BINS marks. Otherwise its scale
    // is 0.
    DEVICE Crowding spread(const Held& held, u32 len, Key* codes, Ruler known) {
        // Sorting a bin of a few windows costs less than counting all the keys again.
        constexpr u32 BUNCHED = 4 * ITEMS;

        // Count the keys in equal bins across their extent.
        clear();
        Ruler even = known;
        if (known.scale)
            __syncthreads();
        else
            even = Ruler::over(extent.combine(extent_of(held, len)), BINS);
        if (threadIdx.x == 0) ruler = even;
        // Does every possible code have a bin of its own? Two bins allow for the ruler's rounding.
        const bool is_exact = even.extent.high - even.extent.low < BINS - 2;
        u32 fullest = count(len, [&](u32 i) { return 4 * even.mark(held[i]); });
        if (!__syncthreads_or(fullest > BUNCHED && !is_exact)) {
            const Ruler same = ruler;
            scatter(held, len, codes, [&](u32 i) { return 4 * same.mark(held[i]); });
            return {fullest, is_exact};
        }

        // The keys bunch in a few bins, so count them again in bins that follow their density.
        fit_cells(held, len);
        const Ruler same = ruler;
        PackedOffsets<ITEMS> offsets;
        fullest = count(len, [&](u32 i) {
            const Cell cell = cells[same.mark(held[i]) / BINS_PER_THREAD];
            const u32 offset = 4 * cell.bin_of(same.position(held[i]));
            offsets.set(i, offset);
            return offset;
        });
        __syncthreads();
        scatter(held, len, codes, [&](u32 i) { return offsets[i]; });
        return {fullest, false};
    }

    DEVICE void clear() {
#pragma unroll
        for (u32 i = 0; i < BINS_PER_THREAD; ++i) slots[i * THREADS + threadIdx.x] = 0;
    }

    // Sets the cells from the equal bins' counts, and clears the bins. Each cell finds the range of
    // its own keys, so clumps are spread out however tight and far apart they are.
    DEVICE void fit_cells(const Held& held, u32 len) {
        const u32 next = (threadIdx.x + 1) * BINS_PER_THREAD;
        const u32 start = slots[next - BINS_PER_THREAD], end = next < BINS ? slots[next] : len;
        Cell& own = cells[threadIdx.x];
        own.low = ~0u, own.high = 0;
        __syncthreads();

        // A clump's keys contend for one cell, so only a sample of them takes part.
        constexpr u32 SAMPLED_ITEMS = 4;
        const Ruler same = ruler;
        for_each_in_bucket(len, [&](u32 i, u32) {
            if (i % (ITEMS / SAMPLED_ITEMS)) return;
            Cell& cell = cells[same.mark(held[i]) / BINS_PER_THREAD];
            atomicMin(&cell.low, same.position(held[i]));
            atomicMax(&cell.high, same.position(held[i]));
        });
        clear();
        __syncthreads();
        own.set_bins(start * (BINS - 1) / len, end * (BINS - 1) / len);
        __syncthreads();
    }

    // `slot_of` gives each item's bin, as a byte offset. After the next barrier, each slot says
    // where its bin starts. Gives the count of this thread's fullest bin.
    template <class SlotOf>
    DEVICE u32 count(u32 len, SlotOf slot_of) {
        for_each_in_bucket(len, [&](u32 i, u32) { atomicAdd(&at_byte(slots, slot_of(i)), 1u); });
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

    // Moves each code to the next free place of its bin.
    template <class SlotOf>
    DEVICE void scatter(const Held& held, u32 len, Key* codes, SlotOf slot_of) {
        for_each_in_bucket(len, [&](u32 i, u32) {
            codes[spaced(atomicAdd(&at_byte(slots, slot_of(i)), 1u))] = held[i];
        });
    }
};
