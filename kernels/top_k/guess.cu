// Guesses, from a sample, a code within which a few more than k of a segment's keys lie. A bad
// guess costs only time: descend.cu sees that too few keys or too many were listed, and walks the
// tree instead.
//
// Each thread finds the least code of its own part of the sample. The host picks a `rank` such that
// the minimum of that rank nearly always lies past the k-th key.
#include "common/scan.cuh"
#include "common/segments.cuh"
#include "top_k/shares.cuh"

constexpr u32 THREADS = Shares::LIMITS * WARP;

// The least of `each` keys, from pieces that are spread evenly over the `pieces` from `first` on.
DEVICE Word least_of_sample(Level keys, u32 first, u32 pieces, u32 each, TiedOrder order) {
    const u32 rounds = (each + PIECE - 1) / PIECE, stride = pieces / (rounds * THREADS);
    Word least = LAST_CODE;
#pragma unroll 4
    for (u32 round = 0; round < rounds; ++round) {
        // An uneven offset keeps the sample from meeting only one column of a table.
        const u32 slot = round * THREADS + threadIdx.x;
        Piece piece;
        keys.load_inside(piece,
                         (first + slot * stride + __umulhi(slot * 0x9E3779B9u, stride)) * PIECE);
#pragma unroll
        for (u32 i = 0; i < PIECE; ++i)
            if (round * PIECE + i < each) least = smaller<Word>(least, code_of(piece[i], order));
    }
    return compared_least(least);
}

// Finds by bisection a code that `rank` of the `minima` lie within, and no more unless they tie.
DEVICE Word find_limit(const Word* minima, u32 rank) {
    Word own[THREADS / WARP];
    Extent range = Extent::empty();
#pragma unroll
    for (u32 i = 0; i < THREADS / WARP; ++i)
        range.include(own[i] = minima[i * WARP + lane_index()]);
    for (range = range.over_warp(); range.low < range.high;) {
        const Word middle = range.low + (range.high - range.low) / 2;
        u32 within = 0;
#pragma unroll
        for (const Word code : own) within += code <= middle;
        within = warp_sum(within);
        if (within <= rank) range.low = middle + (within < rank);
        if (within >= rank) range.high = middle;
    }
    return range.high;
}

// A thread samples one key for every `span` keys of the segment.
extern "C" __global__ void __launch_bounds__(THREADS, 4)
    guess(const __grid_constant__ Tree tree, Segments segments, TiedOrder order, u32 span, u32 rank,
          Shares shares) {
    __shared__ Word minima[THREADS];
    await_previous_kernel();
    const Level keys = tree.level(0);
    const u32 first = (keys.first + segments.start(blockIdx.x) + PIECE - 1) / PIECE;
    const u32 pieces =
        larger<u32>((keys.first + segments.start(blockIdx.x + 1)) / PIECE, first) - first;
    const u32 each =
        smaller<u32>((segments.start(blockIdx.x + 1) - segments.start(blockIdx.x)) / span,
                     pieces / THREADS * PIECE);
    minima[threadIdx.x] = each ? least_of_sample(keys, first, pieces, each, order) : LAST_CODE;
    __syncthreads();

    Word limit = find_limit(minima, (rank * (warp_index() + 1) - 1) / Shares::LIMITS + 1);
    // sift.cu takes no notice of ties, so the guess must be the last of the codes that tie with it.
    // Two codes that tie are the zeros. More are NaNs, and then the guess gives up.
    const auto ties_with_next = [](Key code) {
        return compared_least(code) == compared_least(code + 1);
    };
    if (warp_index() == Shares::LIMITS - 1 && ties_with_next(limit))
        limit = ties_with_next(limit + 1) ? LAST_CODE : limit + 1;
    if (lane_index() == 0) shares.limits[blockIdx.x * Shares::LIMITS + warp_index()] = limit;
}
EXPORT_KERNEL(guess, THREADS, 0)
