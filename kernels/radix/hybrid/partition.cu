// The hybrid sort's third kernel: moves keys towards their buckets. With many buckets it runs
// twice, first to groups of buckets and then within each group, so that a tile's runs stay long.
//
// Against a one-sweep pass: one shared atomic ranks a key, where a stable pass needs eight ballots;
// and one global atomic finds room for a run, where a stable pass needs look-back.
//
// The host defines THREADS, ITEMS, BLOCKS_PER_SM and COUNTERS_PER_THREAD, a power of two.
#include "common/scan.cuh"
#include "radix/hybrid/plan.cuh"

constexpr u32 TILE = THREADS * ITEMS, COUNTERS = THREADS * COUNTERS_PER_THREAD;
static_assert(TILE <= 1 << 16 && COUNTERS <= 1 << 16, "a counter and a rank share a register");

// The input is `segments` stretches. Each is split `digits` ways, by bucket numbers shifted right
// by `shift`. Neither number is above THREADS.
struct Level {
    u32* cursors; // how many keys each digit of each segment has been given; zero at first
    u32 segments, digits, shift, is_first;
};

struct Shared {
    Key staged[spaced(TILE)];
    // Each digit has several, for different lanes. Atomics on one counter take turns, and in nearly
    // sorted input a whole warp has one digit.
    u32 counters[COUNTERS];
    u32 tile_to_output[THREADS];
    u32 segment_start[THREADS + 1], first_tile[THREADS + 1];
    BlockScan<u32> scan;
    Curve curve;
};

// Walks through this block's tiles. No tile spans two segments.
struct TileWalk {
    const Shared& shared;
    Level level;
    u32 number, segment, first, len;

    DEVICE static TileWalk start(Shared& shared, Level level, const u32* starts, u32 all_keys) {
        const u32 own = smaller(threadIdx.x, level.segments - 1);
        const u32 begin = level.is_first ? 0 : starts[own * level.digits];
        const u32 end = level.is_first ? all_keys : starts[(own + 1) * level.digits];
        const u32 tiles = own == threadIdx.x ? (end - begin + TILE - 1) / TILE : 0;
        const u32 before = level.is_first ? 0 : shared.scan.exclusive_sum(tiles);
        if (threadIdx.x == 0) shared.segment_start[0] = shared.first_tile[0] = 0;
        if (own == threadIdx.x)
            shared.segment_start[own + 1] = end, shared.first_tile[own + 1] = before + tiles;
        __syncthreads();
        TileWalk walk{shared, level, blockIdx.x - gridDim.x, 0, 0, 0};
        walk.advance();
        return walk;
    }

    // After the last tile, `len` is 0.
    DEVICE void advance() {
        const u32 tiles = shared.first_tile[level.segments];
        number += gridDim.x;
        len = 0;
        if (number >= tiles) return;
        while (shared.first_tile[segment + 1] <= number) ++segment;
        // Counting has just left the end of the input in the L2, so the first level starts there.
        const u32 within =
            level.is_first ? tiles - 1 - number : number - shared.first_tile[segment];
        first = shared.segment_start[segment] + within * TILE;
        len = smaller(TILE, shared.segment_start[segment + 1] - first);
    }
};

template <class Step>
DEVICE void for_each_in_tile(u32 len, Step step) {
    for_each_item<ITEMS, THREADS>(threadIdx.x, len, len == TILE, step);
}

// The order of a digit's counters does not matter, so each thread starts at another of its own,
// and a warp's accesses fall in different banks.
DEVICE u32 own_counter(u32 i) {
    return threadIdx.x * COUNTERS_PER_THREAD + (i ^ (lane_index() * COUNTERS_PER_THREAD / WARP));
}

struct Span {
    u32 start, end;
};

// Replaces each counter by the number of keys before it. Gives the places of this thread's
// counters.
DEVICE Span scan_counters(Shared& shared) {
    u32 counts[COUNTERS_PER_THREAD], sum = 0;
#pragma unroll
    for (u32 i = 0; i < COUNTERS_PER_THREAD; ++i)
        sum += counts[i] = shared.counters[own_counter(i)];
    const u32 start = shared.scan.exclusive_sum(sum);
    u32 next = start;
#pragma unroll
    for (u32 i = 0; i < COUNTERS_PER_THREAD; ++i) {
        shared.counters[own_counter(i)] = next;
        next += counts[i];
    }
    return {start, next};
}

template <class Map>
DEVICE void partition(Shared& shared, TileWalk walk, const Key* in, Key* out, KeyOrder order,
                      const u32* starts, Map bucket_of) {
    const Level level = walk.level;
    u32 copies = WARP;
    while (copies * level.digits > COUNTERS) copies /= 2;
    const u32 threads_per_digit = copies / COUNTERS_PER_THREAD,
              my_digit = threadIdx.x / threads_per_digit;
    const bool has_digit = threadIdx.x % threads_per_digit == 0 && my_digit < level.digits;

    Key keys[ITEMS];
    const auto load_tile = [&] {
        const Key* tile = in + walk.first;
        for_each_in_tile(walk.len, [&](u32 i, u32 index) { keys[i] = tile[index]; });
    };
    for (load_tile(); walk.len;) {
        const u32 len = walk.len, first_digit = walk.segment * level.digits;
        const auto digit_of = [&](Key code) {
            return (bucket_of(code) >> level.shift) - first_digit;
        };
#pragma unroll
        for (u32 i = 0; i < COUNTERS_PER_THREAD; ++i)
            shared.counters[i * THREADS + threadIdx.x] = 0;
        __syncthreads();

        // Rank each key among those that share its counter.
        if (level.is_first)
            for_each_in_tile(len, [&](u32 i, u32) { keys[i] = order.encode(keys[i]); });
        u32 ranks[ITEMS] = {};
        for_each_in_tile(len, [&](u32 i, u32) {
            const u32 counter = digit_of(keys[i]) * copies + (threadIdx.x & (copies - 1));
            ranks[i] = counter << 16 | atomicAdd(&shared.counters[counter], 1u);
        });
        __syncthreads();

        // Reserve room for each digit's run. The answer arrives while the tile is being ordered.
        const Span own = scan_counters(shared);
        const u32 run = __shfl_down_sync(ALL_LANES, own.end, threads_per_digit - 1) - own.start;
        u32 start = 0, earlier = 0;
        if (has_digit && run) {
            start = starts[(first_digit + my_digit) << level.shift];
            earlier = atomicAdd(&level.cursors[first_digit + my_digit], run);
        }
        __syncthreads();
        for_each_in_tile(len, [&](u32 i, u32) {
            shared.staged[spaced(shared.counters[ranks[i] >> 16] + (ranks[i] & 0xffff))] = keys[i];
        });
        if (has_digit) shared.tile_to_output[my_digit] = start + earlier - own.start;

        // The registers are free again, so the next tile loads while this one is stored.
        walk.advance();
        load_tile();
        __syncthreads();
        for_each_in_tile(len, [&](u32 i, u32 index) {
            const Key code = shared.staged[spaced(threadIdx.x) + spaced(i * THREADS)];
            out[shared.tile_to_output[digit_of(code)] + index] = code;
        });
    }
}

// From here on the arrays hold codes.
extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    hybrid_partition(const Key* in, Key* out, u32 len, KeyOrder order, const Plan* plan,
                     Buckets buckets, Level level) {
    auto& shared = dynamic_shared<Shared>();
    await_previous_kernel();
    if (plan->path != Path::EVEN_BUCKETS && plan->path != Path::SHAPED_BUCKETS) return;
    const TileWalk walk = TileWalk::start(shared, level, buckets.starts, len);
    with_map(plan, shared.curve, buckets.count, [&](auto bucket_of) {
        partition(shared, walk, in, out, order, buckets.starts, bucket_of);
    });
}
EXPORT_KERNEL(hybrid_partition, THREADS, sizeof(Shared))
