// Top-k's last kernel: see tree.cuh. A block walks down the tree for one segment. That leaves k or
// a few more of its keys, in the order of their positions, and a stable sort of those finishes.
// If sift.cu has listed the right keys, its lists take the place of the tree.
//
// The host defines THREADS, BLOCKS_PER_SM, GIVES_POSITIONS, OUT_VALUE_BYTES and one of three
// endings:
//
//   ENUMERATES     up to this many keys each count those that go before them
//   ITEMS          radix/stable/bucket_sort.cuh sorts them, and needs BINS_PER_THREAD too
//   neither        there are too many for a block. It writes exactly k, for later kernels to sort.
#define MAKES_POSITIONS 0
#include "common/fresh_index.cuh"
#include "common/numbering.cuh"
#include "common/segments.cuh"
#include "top_k/select.cuh"
#include "top_k/shares.cuh"

// A list of nodes also has room for the two edges.
constexpr u32 EDGES = 2;

// Each Ending lives in shared memory. Its `sort` calls `put(rank, index)` for the first `k` in
// order of the `len` keys at the `listed` indices. Every thread calls it.
#if defined(ENUMERATES)
constexpr u32 MOST_LISTED = ENUMERATES;
constexpr bool TAKES_SIFTED = false;

struct Ending {
    Word codes[MOST_LISTED];

    template <class Put>
    DEVICE void sort(const Key* keys, const u32* listed, u32 len, u32 k, TiedOrder order, Put put) {
#pragma unroll 4
        for (u32 i = threadIdx.x; i < len; i += THREADS)
            codes[i] = order.compared_key(keys[listed[i]]);
        __syncthreads();
        // If a large block has fewer keys than threads, several lanes count for each. Small blocks
        // are many, and gain more from a loop whose stride is known.
        const u32 spare_lanes = smaller(larger(THREADS / len, 1u), WARP);
        const u32 lane_bits = THREADS < 512 ? 0 : 31 - __clz(spare_lanes);
        const u32 lanes = 1u << lane_bits, lane = threadIdx.x & (lanes - 1);
#pragma unroll 1
        for (u32 first = 0; first < len; first += THREADS >> lane_bits) {
            const u32 i = first + (threadIdx.x >> lane_bits);
            u32 rank = 0;
            if (i < len) {
                const Word own = codes[i];
#pragma unroll 8
                for (u32 other = lane; other < len; other += lanes)
                    rank += other < i ? codes[other] <= own : codes[other] < own;
            }
            for (u32 apart = 1; apart < lanes; apart *= 2)
                rank += __shfl_xor_sync(ALL_LANES, rank, apart);
            if (i < len && lane == 0 && rank < k) put(rank, listed[i]);
        }
    }
};
#elif defined(ITEMS)
#include "radix/stable/bucket_sort.cuh"
constexpr u32 MOST_LISTED = CAPACITY;
constexpr bool TAKES_SIFTED = true;

struct Ending {
    StableSorter sorter;

    template <class Put>
    DEVICE void sort(const Key* keys, const u32* listed, u32 len, u32 k, TiedOrder order, Put put) {
        const auto source = [&](u32 own_row, u32 first) {
            return listed[own_row + lane_index() + first];
        };
        sorter.sort_words(keys, source, len, order);
#pragma unroll 4
        for (u32 rank = threadIdx.x; rank < k; rank += THREADS)
            put(rank, listed[sorter.index_at(rank)]);
    }
};
#else
constexpr u32 MOST_LISTED = 0;
constexpr bool TAKES_SIFTED = true;

struct Ending {
    template <class Put>
    DEVICE void sort(const Key*, const u32* listed, u32, u32 k, TiedOrder, Put put) {
#pragma unroll 4
        for (u32 i = threadIdx.x; i < k; i += THREADS) put(i, listed[i]);
    }
};
#endif

// The levels take turns with two lists.
struct Shared {
    u32 even_list[MOST_LISTED + EDGES];
    union {
        struct {
            Selector selector;
            u32 odd_list[MOST_LISTED + EDGES];
        } walk;
        Ending ending;
    };
    // This waits here during the walk and the sort, which need the registers.
    struct {
        u64 first;
        // The index that positions count from.
        u32 origin;
        bool is_sifted;
    } output;
};

// Writes the numbers of the pieces of a segment's lists to `pieces`, and returns how many they are.
// It returns 0 if the guess has failed, or if they do not fit the `room`.
DEVICE u32 find_sifted(Shares shares, u32 segment, TiedOrder order, u32 k, u32* pieces, u32 room) {
    Selector& selector = dynamic_shared<Shared>().walk.selector;
    const u32 share = segment * shares.count + threadIdx.x;
    const u32 count = threadIdx.x < shares.count ? shares.counts[share] : 0;
    // A guess of the last code would take in the keys that fill up the lists.
    const bool fails = count > shares.room || shares.guess(segment) >= order.compared(LAST_CODE);
    if (selector.sum(count) < k) return 0;

    const u32 own = (count + PIECE - 1) / PIECE, place = selector.scan.exclusive_sum(own);
    const u32 all = selector.scan.total();
    for (u32 i = 0; i < own && all <= room; ++i)
        pieces[place + i] = share * (shares.room / PIECE) + i;
    return __syncthreads_or(fails || all > room) ? 0 : all;
}

// Walks from `height` down to the keys from `start` up to `end`. If the `candidates` are the sifted
// keys already, it has only that last level to do. Leaves at least the first k keys within `bound`
// in `even_list`, or all if they are fewer, and returns their number. Each list has `room` places,
// and two for the edges.
DEVICE u32 walk_down(const Tree& tree, u32 height, u32 start, u32 end, Candidates& candidates,
                     Bound bound, u32 k, u32* even_list, u32* odd_list, u32 room) {
    Selector& selector = dynamic_shared<Shared>().walk.selector;
    if (!candidates.parents) candidates.move_to(tree, height, start, end, 0);
#pragma unroll 1
    for (;;) {
        // A few more than k are cheaper to carry along than to weed out. Below the top, the bound
        // of the level above is usually tight enough already.
        const u32 most = smaller(k + k / 4 + 16, room), spare = height ? EDGES : 0;
        u32 *kept = height % 2 ? odd_list : even_list, count;
        bool tightens = !candidates.parents && candidates.last - candidates.first >= most + spare;
#pragma unroll 1
        for (bound.ties = Bound::ALL_TIES;; tightens = true) {
            if (tightens) bound = selector.find_bound(candidates, bound, k, most);
            count = selector.keep(candidates, bound, kept, room + spare);
            if (count <= room + spare) break;
        }
        if (height == 0) return count;
        candidates.parents = kept;
        candidates.move_to(tree, --height, start, end, count);
    }
}

// Segment `i` gets the `k` places of the output from `i * k` on. If it is shorter, the rest get
// zeros, and positions of all ones. A segment may be split among `parts` large blocks, each of
// which takes the sifted keys between two of its limits. Where a block has no room for the walk's
// two lists, they lie in `lists`.
extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    descend(const __grid_constant__ Tree tree, Segments segments,
            [[maybe_unused]] Numbering numbering, [[maybe_unused]] const void* values,
            TiedOrder order, u32 k, Shares shares, u32 parts, u32* lists, Columns to) {
    using OutValue = Unsigned<OUT_VALUE_BYTES>;
    auto& shared = dynamic_shared<Shared>();
    const Level keys = tree.level(0);
    if (THREADS < 1024) parts = 1;
    const u32 segment = blockIdx.x / parts, part = blockIdx.x % parts;
    const u32 room = MOST_LISTED ? MOST_LISTED : k;
    u32* even_list = MOST_LISTED ? shared.even_list : lists + u64(segment) * 2 * (k + EDGES);
    u32* odd_list = MOST_LISTED ? shared.walk.odd_list : even_list + k + EDGES;
    await_previous_kernel();
    const u32 start = keys.first + segments.start(segment);
    const u32 end = keys.first + segments.start(segment + 1);

    Candidates candidates{};
    candidates.order = order;
    Bound bound{0, LAST_WORD, Bound::ALL_TIES};
    // The number of keys in the parts before this one.
    u32 before = 0;
    const u32 pieces =
        TAKES_SIFTED && shares.count ? find_sifted(shares, segment, order, k, odd_list, room) : 0;
    if (pieces) {
        candidates.parents = odd_list;
        candidates.move_to_pieces(shares.keys, pieces);
        const Word* limits = shares.limits + segment * Shares::LIMITS;
        const u32 step = Shares::LIMITS / parts;
        bound.code = limits[(part + 1) * step - 1];
        if (part) {
            bound.low = limits[part * step - 1] + 1;
            candidates.for_each_within({0, bound.low - 1}, [&](Word) { ++before; });
            before = shared.walk.selector.sum(before);
            if (before >= k || bound.low > bound.code) return;
        }
    } else if (part) {
        return;
    }

    const u64 out = u64(segment) * k + before;
    [[maybe_unused]] OutValue* out_values = reinterpret_cast<OutValue*>(to.values);
    for (u32 rank = smaller(k, end - start) + threadIdx.x; rank < k; rank += THREADS) {
        to.keys[out + rank] = 0;
#if OUT_VALUE_BYTES
        out_values[out + rank] = GIVES_POSITIONS ? ~OutValue(0) : 0;
#endif
    }
    if (start == end) return;
    const u32 origin = GIVES_POSITIONS && numbering.is_per_segment ? start : keys.first;
    if (threadIdx.x == 0) shared.output = {out, origin, pieces != 0};

    const u32 len = walk_down(tree, pieces ? 0 : tree.top, start, end, candidates, bound,
                              k - before, even_list, odd_list, room);
    if (len == 0) return;
    const auto found = [&] { return shared.output.is_sifted ? shares.keys : keys.nodes; };
    shared.ending.sort(
        found(), even_list, len, smaller(k - before, len), order, [&](u32 rank, u32 place) {
            const u64 at = shared.output.first + rank;
            to.keys[at] = found()[place];
#if OUT_VALUE_BYTES
            const u32 index =
                (shared.output.is_sifted ? shares.indices[place] : place) - shared.output.origin;
            out_values[at] = GIVES_POSITIONS ? index : static_cast<const OutValue*>(values)[index];
#endif
        });
}
EXPORT_KERNEL(descend, THREADS, sizeof(Shared))
