// Reading one way's runs, which lie in many tiles, as if they were one array. The host defines
// THREADS and ITEMS.
//
// Neighbouring lanes take neighbouring keys, so a warp's load touches only a run or two. To find
// its run without a search, a lane counts the runs that start before it in its row of 32 keys.
//
// Take runs of 20, 5 and 30 keys. Row 0 starts in run 0, and has bits 20 and 25 of `starts` set.
// Lane 22 sees one of those at or below its own bit, so its key is in run 1, at `shifts[1] + 22`.
// Row 1 starts in run 2, and has no bit set.
#pragma once
#include "common/scan.cuh"
#include "radix/sample_sort/plan.cuh"

// Some runs of one way: one in each of `count` tiles, of which the first starts at `first_key`.
struct Runs {
    const Run* runs;
    u32 stride, count, first_key, tile_len;

    DEVICE Run operator[](u32 index) const { return index < count ? runs[index * stride] : Run{}; }
};

// The shared memory of a gather. Think of the runs as joined end to end. This maps a *window* of
// THREADS * ITEMS keys of that sequence to their indices in the array, for THREADS runs at a time.
struct Gather {
    static constexpr int WINDOW = THREADS * ITEMS, ROWS = WINDOW / WARP;
    static_assert(ROWS <= THREADS, "one thread clears each row");
    // One prefix sum counts keys in its low bits, and runs that are not empty in the bits above.
    // The host makes sure that the number of keys fits.
    static constexpr u32 KEY_COUNT_BITS = 22;

    struct alignas(8) Row {
        // The run of the row's first key, as a byte offset into `shifts`, and a bit for each later
        // key that starts a run.
        u32 first_run, starts;
    } rows[ROWS];
    // For each run that is not empty: add this to a key's index in the window to get its index in
    // the array.
    u32 shifts[THREADS];
    BlockScan<u32> scan;

    // Every thread calls it, with its own `run`, which is `runs[first + threadIdx.x]`. Together
    // those start at place `start` of the window, which may be negative. Gives where they end.
    DEVICE int locate(Runs runs, u32 first, Run run, int start) {
        // A row whose first key is not among these runs starts at the run before the first.
        if (threadIdx.x < ROWS) rows[threadIdx.x] = {-4u, 0};
        const u32 before = scan.exclusive_sum(u32(run.len() != 0) << KEY_COUNT_BITS | run.len());
        if (first + warp_index() * WARP < runs.count)
            note(before >> KEY_COUNT_BITS, start + int(before % (1 << KEY_COUNT_BITS)), run.len(),
                 runs.first_key + (first + threadIdx.x) * runs.tile_len + run.start());
        const int end = start + int(scan.total() % (1 << KEY_COUNT_BITS));
        __syncthreads();
        return end;
    }

    // A whole warp calls it. Each lane notes that run `number` has `len` keys from place `start` of
    // the window on, and lies at `source`.
    DEVICE void note(u32 number, int start, u32 len, u32 source) {
        const int first = larger(start, 0), end = smaller<int>(start + len, WINDOW);
        u32 row = 0, end_row = 0;
        if (first < end) {
            shifts[number] = source - start;
            if (first % WARP) atomicOr(&rows[first / WARP].starts, 1u << first % WARP);
            row = (first + WARP - 1) / WARP, end_row = (end + WARP - 1) / WARP;
        }

        // Mark the rows that start in the run. The whole warp helps with a long one.
        constexpr u32 LONG = 16;
        const bool is_long = end_row - row > LONG;
#pragma unroll 1
        for (u32 own = row; !is_long && own < end_row; ++own) rows[own].first_run = 4 * number;
        for (u32 lanes = __ballot_sync(ALL_LANES, is_long); lanes; lanes &= lanes - 1) {
            const auto theirs = [&](u32 own) {
                return __shfl_sync(ALL_LANES, own, __ffs(lanes) - 1);
            };
            const u32 their_number = theirs(number), their_end = theirs(end_row);
#pragma unroll 1
            for (u32 shared = theirs(row) + lane_index(); shared < their_end; shared += WARP)
                rows[shared].first_run = 4 * their_number;
        }
    }

    // The index in the array of this lane's key in the window's row that starts at `own_row +
    // first`. Both are multiples of 32. A constant `first` becomes part of an instruction.
    DEVICE u32 source(u32 own_row, u32 first) const {
        const Row row = (rows + own_row / WARP)[first / WARP];
        const u32 up_to_me = (2u << lane_index()) - 1;
        const u32 shift = at_byte(shifts, row.first_run + 4 * __popc(row.starts & up_to_me));
        return shift + first + (own_row + lane_index());
    }

    // The same for the window's key `first + threadIdx.x`.
    DEVICE u32 source(u32 first) const { return source(warp_index() * WARP, first); }

    // Calls `visit(index, source)` for the keys of the joined runs from number `from` up to `to`,
    // however many keys and runs there are. Every thread calls it. It starts and ends with a
    // barrier.
    template <class Visit>
    DEVICE void for_each(Runs runs, u32 from, u32 to, Visit visit) {
        // The runs before `first` have `before` keys, and the window starts at key `from`.
        for (u32 first = 0, before = 0; first < runs.count && from < to;) {
            __syncthreads();
            const int end = locate(runs, first, runs[first + threadIdx.x], before - from);
            const u32 len = smaller<u32>(smaller(larger(end, 0), int(WINDOW)), to - from);
#pragma unroll 4
            for (u32 row = 0; row + threadIdx.x < len; row += THREADS)
                visit(from + row + threadIdx.x, source(row));
            if (end <= WINDOW) first += THREADS, before = from + end;
            from += len;
        }
        __syncthreads();
    }
};

// The first level's runs that a tile of the second is gathered from.
DEVICE Runs runs_of(const Level& first, const Tile& tile, u32 way) {
    return {&first.run(tile.first_run, way), first.tile_stride, tile.end_run - tile.first_run,
            tile.first_run * first.tile_len, first.tile_len};
}
