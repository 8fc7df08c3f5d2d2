// Top-k's last kernel: see tree.cuh. A block walks down the tree for one segment. That leaves k or
// a few more of its keys, in the order of their positions, and a stable sort of those finishes.
// If sift.cu has listed few enough keys already, there is no walk.
//
// The host defines THREADS, BLOCKS_PER_SM, GIVES_POSITIONS, OUT_VALUE_BYTES and one of three
// endings:
//
//   ENUMERATES     up to this many keys each count those that go before them. Several blocks may
//                  share that counting for one segment.
//   ITEMS          radix/stable/bucket_sort.cuh sorts them, and needs BINS_PER_THREAD too
//   neither        there are too many for a block. It writes exactly k, for later kernels to sort.
#define MAKES_POSITIONS 0
#include "common/numbering.cuh"
#include "common/segments.cuh"
#include "top_k/select.cuh"
#include "top_k/shares.cuh"

// Which of a segment's blocks this is.
struct Part {
    u32 index, count;
};

// Each Ending lives in shared memory. Its `sort` calls `put(rank, index)` for the first `k` in
// order of the `len` keys at the `listed` indices. Every thread calls it.
#if defined(ENUMERATES)
constexpr u32 MOST_LISTED = ENUMERATES;

struct Ending {
    Word codes[MOST_LISTED];

    template <class Put>
    DEVICE void sort(const Key* keys, const u32* listed, u32 len, u32 k, TiedOrder order, Part part,
                     Put put) {
#pragma unroll 4
        for (u32 i = threadIdx.x; i < len; i += THREADS)
            codes[i] = order.compared_key(keys[listed[i]]);
        __syncthreads();
        // If a large block has fewer keys than threads, several lanes count for each. Small blocks
        // are many, and gain more from a loop whose stride is known.
        const u32 each = (len + part.count - 1) / part.count;
        const u32 end = smaller((part.index + 1) * each, len);
        const u32 spare_lanes = smaller(larger(THREADS / each, 1u), WARP);
        const u32 lane_bits = THREADS < 512 ? 0 : 31 - __clz(spare_lanes);
        const u32 lanes = 1u << lane_bits, lane = threadIdx.x & (lanes - 1);
#pragma unroll 1
        for (u32 first = part.index * each; first < end; first += THREADS >> lane_bits) {
            const u32 i = first + (threadIdx.x >> lane_bits);
            u32 rank = 0;
            if (i < end) {
                const Word own = codes[i];
#pragma unroll 8
                for (u32 other = lane; other < len; other += lanes)
                    rank += other < i ? codes[other] <= own : codes[other] < own;
            }
            for (u32 apart = 1; apart < lanes; apart *= 2)
                rank += __shfl_xor_sync(ALL_LANES, rank, apart);
            if (i < end && lane == 0 && rank < k) put(rank, listed[i]);
        }
    }
};
#elif defined(ITEMS)
#include "radix/stable/bucket_sort.cuh"
constexpr u32 MOST_LISTED = CAPACITY;

struct Ending {
    StableSorter sorter;

    template <class Put>
    DEVICE void sort(const Key* keys, const u32* listed, u32 len, u32 k, TiedOrder order, Part,
                     Put put) {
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

struct Ending {
    template <class Put>
    DEVICE void sort(const Key*, const u32* listed, u32, u32 k, TiedOrder, Part, Put put) {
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
        Joiner joiner;
        Ending ending;
    };
};

// Walks from `height` down to the keys from `start` up to `end`, which may be those that are
// `picked`. The two lists each have `room` and the edges. Leaves the first k keys or more in the
// first list, and returns their number.
DEVICE u32 walk_down(const Tree& tree, u32 height, u32 start, u32 end, const u32* picked,
                     TiedOrder order, u32 k, u32* even_list, u32* odd_list, u32 room) {
    Selector& selector = dynamic_shared<Shared>().walk.selector;
    Candidates candidates{};
    candidates.order = order, candidates.picked = picked;
    Bound bound{LAST_WORD, Bound::ALL_TIES};
#pragma unroll 1
    for (u32 count = 0;; --height) {
        candidates.move_to(tree, height, start, end, count);
        const u32 spare = height ? EDGES : 0;

        // A few more than k are cheaper to carry along than to weed out. Below the top, the bound
        // of the level above is usually tight enough already.
        const u32 most = smaller(k + k / 4 + 16, room);
        u32* kept = height % 2 ? odd_list : even_list;
        bool tightens = !candidates.parents && candidates.last - candidates.first >= most + spare;
#pragma unroll 1
        for (bound.ties = Bound::ALL_TIES;; tightens = true) {
            if (tightens) bound = selector.find_bound(candidates, bound.code, k, most);
            count = selector.keep(candidates, bound, kept, room + spare);
            if (count <= room + spare) break;
        }
        if (height == 0) return count;
        candidates.parents = kept;
    }
}

// Segment `i` has `parts` blocks, and gets the `k` places of the output from `i * k` on. If it is
// shorter, the rest get zeros, and positions of all ones. With no room for them in a block, `lists`
// has each segment's two, and the second is twice as long.
extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    descend(const __grid_constant__ Tree tree, Segments segments,
            [[maybe_unused]] Numbering numbering, [[maybe_unused]] const void* values,
            TiedOrder order, u32 k, Shares shares, u32 parts, u32* lists, Columns to) {
    using OutValue = Unsigned<OUT_VALUE_BYTES>;
    auto& shared = dynamic_shared<Shared>();
    const Level keys = tree.level(0);
    const u32 segment = blockIdx.x / parts;
    const Part part{blockIdx.x % parts, parts};
    u32* even_list = MOST_LISTED ? shared.even_list : lists + u64(segment) * 3 * (k + EDGES);
    u32* odd_list = MOST_LISTED ? shared.walk.odd_list : even_list + k + EDGES;
    await_previous_kernel();
    const u32 start = keys.first + segments.start(segment);
    const u32 end = keys.first + segments.start(segment + 1);

    const u64 out = u64(segment) * k;
    [[maybe_unused]] OutValue* out_values = reinterpret_cast<OutValue*>(to.values);
    const auto put = [&](u32 rank, u32 index) {
        to.keys[out + rank] = keys.nodes[index];
#if GIVES_POSITIONS
        out_values[out + rank] = index - (numbering.is_per_segment ? start : keys.first);
#elif OUT_VALUE_BYTES
        out_values[out + rank] = static_cast<const OutValue*>(values)[index - keys.first];
#endif
    };
    const u32 filled = smaller(k, end - start);
    if (filled) {
        // An ending takes the sifted keys as they are. Without one, k are still to be picked out.
        u32* sifted = MOST_LISTED ? even_list : odd_list;
        const u32 room = MOST_LISTED ? MOST_LISTED : smaller(2 * k, Shares::TOO_MANY - 1);
        u32 len = shares.count ? shared.joiner.join(shares, segment, sifted, room) : ~0u;
        const bool picks = !MOST_LISTED && len <= room;
        if (picks || len > room)
            len = walk_down(tree, picks ? 0 : tree.top, picks ? 0 : start, picks ? len : end,
                            picks ? sifted : nullptr, order, k, even_list, odd_list,
                            MOST_LISTED ? MOST_LISTED : k);
        shared.ending.sort(keys.nodes, even_list, len, filled, order, part, put);
    }
    for (u32 rank = filled + part.index * THREADS + threadIdx.x; rank < k;
         rank += parts * THREADS) {
        to.keys[out + rank] = 0;
#if OUT_VALUE_BYTES
        out_values[out + rank] = GIVES_POSITIONS ? ~OutValue(0) : 0;
#endif
    }
}
EXPORT_KERNEL(descend, THREADS, sizeof(Shared))
