// The counting sort that brings each code of a bucket near its place.
//
// The host defines THREADS, ITEMS and BINS_PER_THREAD, which is odd so that a warp's accesses to
// its bins fall in different banks.
#pragma once
#include "common/intrinsics.cuh"
#include "common/scan.cuh"
#include "radix/bucket/ruler.cuh"
#include "radix/offsets.cuh"

constexpr u32 CAPACITY = THREADS * ITEMS, BINS = THREADS * BINS_PER_THREAD;

// The sorting networks of bucket_sort.cuh put a bin of up to this many codes in order.
constexpr u32 SHORT_BIN = ITEMS / 2 + 1;

using Held = Word[ITEMS];

// Neighbouring threads hold neighbouring codes, in rows. Usually a row spans the block. For a
// stable sort it spans a warp, and each warp holds one stretch of the bucket.
#ifdef HELD_IN_ORDER
constexpr bool IN_ORDER = true;
#else
constexpr bool IN_ORDER = false;
#endif
constexpr u32 ROW_LEN = IN_ORDER ? WARP : THREADS;

// The part of a bucket that this thread's rows cover.
struct Stretch {
    // A bucket is seldom full, and checking each item against its length would be slow. So the
    // items go in groups: a group that is full in every thread needs no checks, and the keys after
    // the last such group are held in the last items, which are checked.
    static constexpr u32 GROUP = 4, GROUP_LEN = GROUP * ROW_LEN, REST = ITEMS - GROUP;

    u32 start, len;

    // The warps share out whole groups, so that only the last needs checks.
    DEVICE static Stretch of(u32 bucket_len) {
        if (!IN_ORDER) return {0, bucket_len};
        const u32 groups = (bucket_len + GROUP_LEN - 1) / GROUP_LEN, warp = uniform_warp_index();
        const auto start_of = [&](u32 some) {
            return some * groups / (THREADS / WARP) * GROUP_LEN;
        };
        return {start_of(warp), smaller(start_of(warp + 1), bucket_len) - start_of(warp)};
    }

    // This thread's first key.
    DEVICE u32 own() const { return IN_ORDER ? start + lane_index() : threadIdx.x; }

    // Calls `step(i, first)` for each code that this thread holds, where `held[i]` is the bucket's
    // key number `own() + first`. With IN_ORDER, it goes from first to last.
    template <class Step>
    DEVICE void for_each(Step step) const {
        const u32 rest = smaller(len / GROUP_LEN * GROUP, REST) * ROW_LEN;
        const auto last_group = [&] {
            const u32 column = IN_ORDER ? lane_index() : threadIdx.x;
#pragma unroll
            for (u32 i = 0; i < GROUP; ++i)
                if (rest + i * ROW_LEN + column < len) step(REST + i, rest + i * ROW_LEN);
        };
        if (!IN_ORDER) last_group();
#pragma unroll
        for (u32 first = 0; first < REST; first += GROUP) {
            if (first * ROW_LEN >= rest) break;
#pragma unroll
            for (u32 i = first; i < first + GROUP; ++i) step(i, i * ROW_LEN);
        }
        if (IN_ORDER && rest < len) last_group();
    }
};

template <class Step>
DEVICE void for_each_in_bucket(u32 len, Step step) {
    Stretch::of(len).for_each(step);
}

DEVICE void load_bucket(Held& held, const Word* codes, u32 len) {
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
    DEVICE Crowding spread(const Held& held, u32 len, Word* codes, Ruler known) {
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
        const bool keeps_order = IN_ORDER && __syncthreads_or(fullest > SHORT_BIN);
        if ((IN_ORDER && !keeps_order) || !__syncthreads_or(fullest > BUNCHED && !is_exact)) {
            scatter(held, len, codes, keeps_order,
                    [&](const Ruler& same, u32 i) { return 4 * same.mark(held[i]); });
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
        scatter(held, len, codes, __syncthreads_or(IN_ORDER && fullest > SHORT_BIN),
                [&](const Ruler&, u32 i) { return offsets[i]; });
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
    //
    // With `keeps_order`, the warps take turns, and so a bin gets its codes row by row. A long bin
    // of one key's copies then needs no more sorting than a short one. Only the speed depends on
    // that, and on the order in which the atomics serve the lanes of a row.
    template <class SlotOf>
    DEVICE void scatter(const Held& held, u32 len, Word* codes, bool keeps_order, SlotOf slot_of) {
        const Stretch stretch = Stretch::of(len);
        const Ruler same = ruler;
        const auto claim = [&](u32 slot) { return atomicAdd(&at_byte(slots, slot), 1u); };
        if (!IN_ORDER || !keeps_order)
            return stretch.for_each(
                [&](u32 i, u32) { codes[spaced(claim(slot_of(same, i)))] = held[i]; });

        // The other warps wait during a turn, so it has nothing but the atomics.
        u32 places[ITEMS] = {};
        stretch.for_each([&](u32 i, u32) { places[i] = slot_of(same, i); });
        const u32 own_turn = uniform_warp_index();
#pragma unroll 1
        for (u32 turn = 0; turn < THREADS / WARP; ++turn) {
            if (turn == own_turn)
                stretch.for_each([&](u32 i, u32) { places[i] = claim(places[i]); });
            __syncthreads();
        }
        stretch.for_each([&](u32 i, u32) { codes[spaced(places[i])] = held[i]; });
    }
};
