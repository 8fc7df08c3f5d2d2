// With a large k, the walk down the tree would take longer than the read. So this kernel reads the
// keys in place of minima.cu. It builds the same lowest level of the tree, and also lists the keys
// that lie within a guess, in the order of their positions. Usually those are a few more than k,
// and the tree is never walked.
#include "common/scan.cuh"
#include "common/segments.cuh"
#include "top_k/shares.cuh"

constexpr u32 THREADS = 256, TILE = THREADS * PIECE;

// A share has so many `tiles`. A segment's first share begins at the node that has its first key.
extern "C" __global__ void __launch_bounds__(THREADS)
    sift(const __grid_constant__ Tree tree, Segments segments, TiedOrder order, u32 tiles,
         Shares shares) {
    // Tiles take turns with these, which saves a barrier.
    __shared__ BlockScan<u32> scans[2];
    const Level keys = tree.level(0);
    const u32 segment = blockIdx.x / shares.count, share = blockIdx.x % shares.count;
    const u32 start = keys.first + segments.start(segment);
    const u32 end = keys.first + segments.start(segment + 1);

    // A segment builds the nodes that begin in it. The first and the last segment also build those
    // that stick out of the array.
    const u32 fan_bits = tree.key_bits[1];
    const u32 built_from = start == keys.first ? 0 : start;
    const u32 built_to = start == end ? 0 : end == keys.end ? tree.lens[1] << fan_bits : end;
    const u32 first = (start >> fan_bits << fan_bits) + share * tiles * TILE;
    const u32 stop = smaller(first + tiles * TILE, tree.top ? built_to : end);

    Key* const listed = shares.keys + blockIdx.x * shares.room;
    u32* const indices = shares.indices + blockIdx.x * shares.room;
    u32 count = 0;
#pragma unroll 1
    for (u32 tile = first; tile < stop; tile += TILE) {
        // guess.cu's launch is not chained, so the keys and the offsets were ready before it began.
        // Only the guess has to be waited for.
        const u32 at = tile + threadIdx.x * PIECE;
        Piece piece;
        keys.load(piece, at);
        await_previous_kernel();
        const Word guess = shares.guess(segment);

        Word least = LAST_WORD;
        u32 within = 0;
#pragma unroll
        for (u32 i = 0; i < PIECE; ++i) {
            const Word code = code_of(piece[i], order);
            least = smaller(least, code);
            if (code <= guess) within |= 1u << i;
        }
        if (tree.top) {
            least = least_of_lanes(compared_least(least), (1u << fan_bits) / PIECE);
            if (at >> fan_bits << fan_bits == at && at >= built_from && at < built_to)
                tree.nodes[1][at >> fan_bits] = least;
        }

        within &= bits_of_piece(at, start, end);
        BlockScan<u32>& scan = scans[tile / TILE % 2];
        u32 place = count + scan.exclusive_sum(__popc(within));
        count += scan.total();
#pragma unroll 1
        for (; within && count <= shares.room; within &= within - 1, ++place) {
            const u32 index = at + __ffs(within) - 1;
            listed[place] = keys.nodes[index], indices[place] = index;
        }
    }

    // A block with no tile has not waited yet.
    await_previous_kernel();
    if (count <= shares.room && threadIdx.x < (0 - count) % PIECE)
        listed[count + threadIdx.x] = order.decode(LAST_CODE);
    if (threadIdx.x == 0) shares.counts[blockIdx.x] = count;
}
EXPORT_KERNEL(sift, THREADS, 0)
