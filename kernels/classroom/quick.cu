// Quicksort, breadth first (after Cederman and Tsigas, "GPU-Quicksort", 2009).
//
// The textbook's quicksort recurses into one range at a time, and partitions it with a serial loop.
// Here work lists replace the recursion, and each *level* partitions all the long ranges at once,
// from one array into the other. A range is cut into *chunks*, so that many blocks can share it. A
// level is four kernels:
//
//   pick    a block for each range takes the median of a random sample as its pivot
//   count   a block for each chunk counts its keys below and above the pivot
//   plan    a block for each range scans those counts, and lists the range's three parts
//   move    a block for each chunk scatters its keys to their parts, in order
//
// The partition is three-way: keys that equal the pivot are finished at once, so an array of equal
// keys takes one level. The random sample makes sorted keys no worse than others.
// classroom/quick_leaves.cu then sorts the short ranges. The host defines ITEMS.
#include "classroom/quick.cuh"
#include "common/intrinsics.cuh"
#include "common/scan.cuh"

constexpr u32 THREADS = 256, CHUNK = THREADS * ITEMS;
constexpr u32 SAMPLES = 128;

// A range that this level partitions. Its chunks are numbered from `first_chunk` on.
struct Range {
    u64 first, len, first_chunk;
    // The pivot's code, and the numbers of keys below and above it.
    u64 pivot, below, above;

    DEVICE u64 chunks() const { return (len + CHUNK - 1) / CHUNK; }
};

// `quick_count` sets `below` and `above` to the chunk's own counts. `quick_plan` then replaces them
// with their exclusive prefix sums over the range's chunks.
struct Chunk {
    u64 range, below, above;
};

// The lengths of one level's work lists. The host zeroes them, and the previous level adds to them.
struct Totals {
    u64 ranges, chunks;
};

// The arguments of one level's kernels. Odd levels move keys from the input to the spare array, and
// even levels move them back.
struct Level {
    Columns from, to;
    KeyOrder order;
    Range *ranges, *next_ranges;
    Chunk* chunks;
    // `totals[0]` is this level's, and `totals[1]` is the next level's.
    Totals* totals;
    Leaf* leaves;
    u64* leaf_count;
    u32 number, is_last;

    // Stands in for the recursive call. A long range goes on the next level's list, and a short one
    // becomes a leaf, as does any range after the last level. One thread calls it.
    DEVICE void add_range(u64 first, u64 len) const {
        if (len > SHORT && !is_last) {
            Range range{first, len, 0, 0, 0, 0};
            range.first_chunk = atomicAdd(&totals[1].chunks, range.chunks());
            next_ranges[atomicAdd(&totals[1].ranges, 1ull)] = range;
        } else if (len > 0) {
            leaves[atomicAdd(leaf_count, 1ull)] = {first, len, number % 2, false};
        }
    }
};

// Level 0 partitions nothing, and only lists the whole array.
extern "C" __global__ void __launch_bounds__(1) quick_start(Level level, u64 len) {
    level.add_range(0, len);
}
EXPORT_KERNEL(quick_start, 1, 0)

// A hash, which serves as the random numbers of the sample.
DEVICE u64 scramble(u64 word) {
    word = (word ^ word >> 31) * 0xBF58476D1CE4E5B9ull;
    word = (word ^ word >> 29) * 0x94D049BB133111EBull;
    return word ^ word >> 32;
}

extern "C" __global__ void __launch_bounds__(SAMPLES) quick_pick(Level level) {
    __shared__ Key sample[SAMPLES];
    await_previous_kernel();
    if (blockIdx.x >= level.totals->ranges) return;
    Range& range = level.ranges[blockIdx.x];

    // Sample: each thread draws one key of the range.
    const u64 draw = scramble((range.first << 8 | level.number) * SAMPLES + threadIdx.x);
    const Key own = level.order.encode(level.from.keys[range.first + draw % range.len]);
    sample[threadIdx.x] = own;
    __syncthreads();

    // Rank each drawn key among the others, with ties broken by thread. The median is the pivot.
    u32 rank = 0;
    for (u32 i = 0; i < SAMPLES; ++i) rank += i < threadIdx.x ? sample[i] <= own : sample[i] < own;
    if (rank == SAMPLES / 2) range.pivot = own;

    // Tell each of the range's chunks which range it belongs to.
    for (u64 i = threadIdx.x; i < range.chunks(); i += SAMPLES)
        level.chunks[range.first_chunk + i].range = blockIdx.x;
}
EXPORT_KERNEL(quick_pick, SAMPLES, 0)

// This block's chunk, loaded into registers. Each warp holds a contiguous stretch of it, and each
// item is a row of 32 neighbouring keys, so the loads are coalesced. Positions past the end hold
// the pivot, and so count as neither below nor above it.
struct HeldChunk {
    Range range;
    u64 offset;
    u32 len;
    Key keys[ITEMS];

    DEVICE static u32 index(u32 item) {
        return (warp_index() * ITEMS + item) * WARP + lane_index();
    }

    DEVICE explicit HeldChunk(const Level& level)
        : range(level.ranges[level.chunks[blockIdx.x].range]) {
        offset = (blockIdx.x - range.first_chunk) * CHUNK;
        len = length_within(range.len, offset, CHUNK);
        const Key* from = level.from.keys + range.first + offset;
#pragma unroll
        for (u32 i = 0; i < ITEMS; ++i)
            keys[i] = index(i) < len ? level.order.encode(from[index(i)]) : Key(range.pivot);
    }

    // Counts this thread's keys below the pivot in the low 16 bits, and those above it in the high
    // 16 bits. One scan then sums both counts.
    DEVICE u32 count() const {
        u32 counts = 0;
#pragma unroll
        for (u32 i = 0; i < ITEMS; ++i)
            counts += (keys[i] < Key(range.pivot)) | (keys[i] > Key(range.pivot)) << 16;
        return counts;
    }
};

extern "C" __global__ void __launch_bounds__(THREADS) quick_count(Level level) {
    __shared__ BlockScan<u32> scan;
    await_previous_kernel();
    if (blockIdx.x >= level.totals->chunks) return;

    // Load the chunk, and sum the threads' counts. Only the scan's total is needed.
    scan.exclusive_sum(HeldChunk(level).count());
    const u32 counts = scan.total();
    Chunk& chunk = level.chunks[blockIdx.x];
    if (threadIdx.x == 0) chunk.below = counts & 0xffff, chunk.above = counts >> 16;
}
EXPORT_KERNEL(quick_count, THREADS, 0)

extern "C" __global__ void __launch_bounds__(THREADS) quick_plan(Level level) {
    __shared__ BlockScan<u64> scans[2];
    __shared__ u64 first_leaf;
    await_previous_kernel();
    if (blockIdx.x >= level.totals->ranges) return;
    Range& range = level.ranges[blockIdx.x];

    // Scan the chunks' counts. Each thread sums a stretch of chunks, the block scans those sums,
    // and each thread then writes the prefix sums of its own stretch.
    const u64 each = (range.chunks() + THREADS - 1) / THREADS;
    Chunk* own = level.chunks + range.first_chunk + threadIdx.x * each;
    const u32 count = length_within(range.chunks(), threadIdx.x * each, each);
    u64 below = 0, above = 0;
    for (u32 i = 0; i < count; ++i) below += own[i].below, above += own[i].above;
    below = scans[0].exclusive_sum(below), above = scans[1].exclusive_sum(above);
    for (u32 i = 0; i < count; ++i) {
        const Chunk counted = own[i];
        own[i].below = below, own[i].above = above;
        below += counted.below, above += counted.above;
    }

    // List the parts below and above the pivot for sorting.
    below = scans[0].total(), above = scans[1].total();
    const u64 equal = range.len - below - above;
    const u64 copies = level.number % 2 ? (equal + SHORT - 1) / SHORT : 0;
    if (threadIdx.x == 0) {
        range.below = below, range.above = above;
        first_leaf = atomicAdd(level.leaf_count, copies);
        level.add_range(range.first, below);
        level.add_range(range.first + below + equal, above);
    }
    __syncthreads();

    // The keys that equal the pivot are in their final positions. If this level puts them in the
    // spare array, list them as sorted leaves, so that they are copied back.
    for (u64 i = threadIdx.x; i < copies; i += THREADS)
        level.leaves[first_leaf + i] = {range.first + below + i * SHORT,
                                        length_within(equal, i * SHORT, SHORT), true, true};
}
EXPORT_KERNEL(quick_plan, THREADS, 0)

extern "C" __global__ void __launch_bounds__(THREADS) quick_move(Level level) {
    __shared__ BlockScan<u32> scan;
    await_previous_kernel();
    if (blockIdx.x >= level.totals->chunks) return;

    // Load the chunk and count it again, to learn the counts of the warps before this one.
    const HeldChunk held(level);
    const Range& range = held.range;
    const Chunk earlier = level.chunks[blockIdx.x];
    scan.exclusive_sum(held.count());
    const u32 in_earlier_warps = scan.sum_of_warps(warp_index());

    // Find where this chunk's keys start in each of the range's three parts. `below` and `above`
    // count the chunk's keys of those two parts that come before the warp's current row.
    const u64 below_at = earlier.below, above_at = range.len - range.above + earlier.above;
    const u64 equal_at = range.below + held.offset - earlier.below - earlier.above;
    u32 below = in_earlier_warps & 0xffff, above = in_earlier_warps >> 16;
    const Columns from = level.from.from(range.first + held.offset),
                  to = level.to.from(range.first);
    const u32 lower_lanes = (1u << lane_index()) - 1;
#pragma unroll
    for (u32 i = 0; i < ITEMS; ++i) {
        // Rank: a ballot tells each lane how many lower lanes have a key of the same part.
        const bool is_below = held.keys[i] < Key(range.pivot);
        const bool is_above = held.keys[i] > Key(range.pivot);
        const u32 lanes_below = __ballot_sync(ALL_LANES, is_below);
        const u32 lanes_above = __ballot_sync(ALL_LANES, is_above);
        const u32 nth_below = below + __popc(lanes_below & lower_lanes);
        const u32 nth_above = above + __popc(lanes_above & lower_lanes);
        below += __popc(lanes_below), above += __popc(lanes_above);
        if (held.index(i) >= held.len) continue;

        // Scatter. Any earlier key that is neither below nor above the pivot must equal it.
        Item item{held.keys[i], {}};
        if constexpr (HAS_VALUES) item.value = from.values[held.index(i)];
        const u32 nth_equal = held.index(i) - nth_below - nth_above;
        to.store(is_below   ? below_at + nth_below
                 : is_above ? above_at + nth_above
                            : equal_at + nth_equal,
                 item, level.order);
    }
}
EXPORT_KERNEL(quick_move, THREADS, 0)
