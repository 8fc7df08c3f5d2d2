// Ordering one tile by way, in shared memory: a counting sort. Where splitters are common keys
// (COMMON_SPLITTERS in ways.cuh), the keys that equal one are counted apart, and go after all the
// others.
//
// Equal keys cannot be told apart, so it need not be stable. One shared atomic then finds a key's
// position, where radix/rank.cuh needs eight ballots.
//
// The host defines THREADS and MOST_WAYS, which are powers of two, and ITEMS, a multiple of four.
#pragma once
#include "common/scan.cuh"
#include "radix/offsets.cuh"
#include "radix/sample_sort/ways.cuh"

// More counters would spare a few bank conflicts, but their room is better left to the L1 cache.
constexpr u32 COUNTERS_PER_THREAD = 4;
constexpr u32 TILE = THREADS * ITEMS, COUNTERS = THREADS * COUNTERS_PER_THREAD;
static_assert(MOST_WAYS <= THREADS, "a thread's counters all belong to one way");
static_assert(TILE < 1 << 16 && 4 * (COUNTERS + THREADS) <= 1 << 16, "two fit in a register");

using TileCodes = Key[ITEMS];

template <class Step>
DEVICE void for_each_in_tile(u32 len, Step step) {
    for_each_item<ITEMS, THREADS>(threadIdx.x, len, len == TILE, step);
}

using CounterOffsets = PackedOffsets<ITEMS>;

// What the scan tells a thread.
struct TileWay {
    // Whether this thread looks after way `number`. If so, `run` is that way's.
    bool is_own;
    u32 number;
    Run run;
    // The whole tile's keys that equal no splitter.
    u32 between;
};

// Lives in shared memory. Every thread calls `clear`, `count`, `scan_counters` and `scatter`, with
// a barrier after each.
struct TilePartition {
    Key ordered[spaced(TILE)];
    // `counters` has three sections. In the first, each way has a counter for each of up to 32
    // lanes, which avoids bank conflicts whatever a warp's keys are. The other two both count the
    // keys that equal a splitter: one by thread, to give those keys positions in the tile, and one
    // by way.
    static constexpr u32 FIRST_EQUAL = COUNTERS + THREADS;
    alignas(16) u32 counters[FIRST_EQUAL + MOST_WAYS];
    Splitters splitters;
    BlockScan<u32> scan;

    DEVICE static u32 copies(u32 ways) { return smaller(WARP, COUNTERS / power_of_two_from(ways)); }
    DEVICE u32& equal(u32 way) { return counters[FIRST_EQUAL + way]; }

    // Clears the first two sections of `counters`. The caller clears the third, through `equal`.
    DEVICE void clear() {
        reinterpret_cast<uint4*>(counters)[threadIdx.x] = {};
        counters[COUNTERS + threadIdx.x] = 0;
    }

    // Turns the loaded keys into codes, and counts each in its way. Says whether this thread may
    // have one that equals no splitter.
    DEVICE bool count(TileCodes& codes, KeyOrder order, u32 len, Split split,
                      CounterOffsets& offsets) {
#pragma unroll
        for (Key& code : codes) code = order.encode(code);
        const u32 way_bytes = 4 * copies(split.ways),
                  lane_bytes = 4 * threadIdx.x & (way_bytes - 1);
        if (split.map == Map::RULER) {
            for_each_in_tile(len, [&](u32 i, u32) {
                const u32 offset = split.ruler.nearest_mark(codes[i]) * way_bytes + lane_bytes;
                atomicAdd(&at_byte(counters, offset), 1u);
                offsets.set(i, offset);
            });
            return true;
        }

        // Searching for four keys at once hides the latency of each step, and spills no registers.
        constexpr u32 BATCH = 4;
        const u32 own_bytes = 4 * (COUNTERS + threadIdx.x);
        u32 own_equal = 0;
#pragma unroll
        for (u32 first = 0; first < ITEMS; first += BATCH) {
            if (first * THREADS >= len) break;
            Way ways[BATCH];
            splitters.search(codes + first, split, splitters, ways);
            const bool is_full = (first + BATCH) * THREADS <= len;
            for_each_item<BATCH, THREADS>(
                first * THREADS + threadIdx.x, len, is_full, [&](u32 i, u32) {
                    const auto [way, is_equal] = ways[i];
                    const u32 offset = way * way_bytes + lane_bytes;
                    atomicAdd(&at_byte(counters, is_equal ? 4 * (FIRST_EQUAL + way) : offset), 1u);
                    offsets.set(first + i, is_equal ? own_bytes : offset);
                    own_equal += is_equal;
                });
        }
        at_byte(counters, own_bytes) = own_equal;
        // Whether this thread holds more keys than those.
        return own_equal * THREADS + threadIdx.x < len;
    }

    // Replaces each counter by the number of keys before its own.
    DEVICE TileWay scan_counters(u32 ways) {
        uint4& own = reinterpret_cast<uint4*>(counters)[threadIdx.x];
        u32& own_equal = counters[COUNTERS + threadIdx.x];
        const uint4 four = own;
        const u32 sum = four.x + four.y + four.z + four.w;

        // One scan serves both kinds of key: those that equal a splitter in the upper half.
        const u32 before = scan.exclusive_sum(own_equal << 16 | sum);
        const u32 start = before & 0xffff, next = start + sum, between = scan.total() & 0xffff;
        own = {start, start + four.x, start + four.x + four.y, next - four.w};
        own_equal = between + (before >> 16);

        // A way's counters are those of one thread, or of a few neighbours.
        const u32 threads = copies(ways) / COUNTERS_PER_THREAD,
                  way = threadIdx.x >> (__ffs(threads) - 1);
        const u32 end = __shfl_down_sync(ALL_LANES, next, threads - 1);
        return {way * threads == threadIdx.x && way < ways, way, Run::of(start, end - start),
                between};
    }

    DEVICE void scatter(const TileCodes& codes, u32 len, const CounterOffsets& offsets) {
        for_each_in_tile(len, [&](u32 i, u32) {
            ordered[spaced(atomicAdd(&at_byte(counters, offsets[i]), 1u))] = codes[i];
        });
    }

    // Writes the first `len` ordered keys, each as `finish` gives it. The threads take turns from
    // an aligned address on, so that nearly every warp writes whole sectors.
    template <class Finish>
    DEVICE void store(Key* to, u32 len, Finish finish) const {
        const u32 first = (threadIdx.x - u64(to) / KEY_BYTES % WARP) % THREADS;
        for_each_item<ITEMS, THREADS>(first, len, len == TILE, [&](u32 i, u32 index) {
            to[index] = finish(ordered[spaced(first) + spaced(i * THREADS)]);
        });
    }
};
