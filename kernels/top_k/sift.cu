// With a large k and few segments, one block's walk down the tree would leave the GPU idle. So
// several blocks first sift each segment. They all find the same bound on the top level, which k
// keys or more lie within. Each then lists the keys within it in its own share of the segment.
//
// Usually few more than k are listed, and descend.cu only has to sort them. Where ties or bunched
// keys make them too many, it walks the tree after all.
constexpr unsigned THREADS = 1024;
#include "common/segments.cuh"
#include "top_k/select.cuh"
#include "top_k/shares.cuh"

// The most nodes above the keys that a share keeps.
constexpr u32 MOST_NODES = 4096;

// A block reads all of its share's nodes at `height`, which is 0 or 1.
extern "C" __global__ void __launch_bounds__(THREADS)
    sift(const __grid_constant__ Tree tree, Segments segments, TiedOrder order, u32 k,
         Shares shares, u32 height) {
    __shared__ Selector selector;
    __shared__ u32 nodes[MOST_NODES];
    const u32 segment = blockIdx.x / shares.count, share = blockIdx.x % shares.count;
    await_previous_kernel();
    const u32 start = tree.level(0).first + segments.start(segment);
    const u32 len = tree.level(0).first + segments.start(segment + 1) - start;
    const u32 each = (len + shares.count - 1) / shares.count;
    const u32 own_start = start + smaller(share * each, len);
    const u32 own_end = start + smaller((share + 1) * each, len);

    u32 count = 0;
    if (own_start < own_end) {
        Candidates candidates{};
        candidates.order = order;
        candidates.move_to(tree, tree.top, start, start + len, 0);
        Bound bound{LAST_WORD, Bound::ALL_TIES};
        if (candidates.last - candidates.first >= k + EDGES)
            bound.code = selector.find_bound(candidates, LAST_WORD, k, k + k / 4).code;

#pragma unroll 1
        for (;; --height) {
            u32* kept = height ? nodes : shares.lists + u64(blockIdx.x) * shares.room;
            const u32 room = height ? MOST_NODES : shares.room;
            candidates.move_to(tree, height, own_start, own_end, count);
            count = selector.keep(candidates, bound, kept, room);
            if (count > room) count = Shares::TOO_MANY;
            if (count > room || height == 0) break;
            candidates.parents = nodes;
        }
    }
    if (threadIdx.x == 0) shares.kept[blockIdx.x] = count;
}
EXPORT_KERNEL(sift, THREADS, 0)
