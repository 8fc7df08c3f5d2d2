// NumPy's ties for bare floats, at nearly the speed of a sort that is not stable.
//
// Such a sort leaves the zeros in one run, and the NaNs in another, but orders each run by its
// keys' bits. Only those two runs can differ from a stable sort's. So where a run's keys are not
// all alike, these kernels fill it again from the unsorted keys, by a stream compaction: each warp
// counts the zeros and NaNs in its own stretch of the input, and then writes them after those of
// the warps before it. Most inputs need none of that, and cost only a few binary searches.
#include "common/intrinsics.cuh"
#include "common/scan.cuh"
#include "common/search.cuh"
#include "common/ties.cuh"

constexpr u32 THREADS = 1024, WARPS = THREADS / WARP;

// The zeros are kind 0, and the NaNs kind 1. A pair of counts is one word, with a half for each.
constexpr u32 KINDS = 2;
DEVICE Key tied_code_of(u32 kind) { return kind ? TIED_NAN : TIED_ZERO; }

// Where one kind lies among the sorted keys. Its length is 0 if it needs no mending.
struct TiedRun {
    u32 start, len;
};

// Calls `visit(kind, key, lanes)` with each 32 keys of this warp's stretch, in order, for each kind
// that needs mending. `lanes` is a mask of those whose key is of that kind.
template <class Visit>
DEVICE void for_each_tie(const Key* keys, u32 len, KeyOrder order, const TiedRun (&runs)[KINDS],
                         Visit visit) {
    constexpr u32 IN_FLIGHT = 8, BATCH = IN_FLIGHT * WARP;
    const u64 batches = (u64(len) + BATCH - 1) / BATCH, warps = gridDim.x * WARPS;
    const u32 warp = grid_thread_index() / WARP, end = batches * (warp + 1) / warps;
    for (u32 batch = batches * warp / warps; batch < end; ++batch) {
        // The bits 1 are neither a zero nor a NaN, so they can pad the last batch.
        Key loaded[IN_FLIGHT];
        const u32 count = length_within(len, u64(batch) * BATCH, BATCH);
#pragma unroll
        for (Key& key : loaded) key = 1;
        for_each_item<IN_FLIGHT, WARP>(lane_index(), count, count == BATCH, [&](u32 i, u32 index) {
            loaded[i] = keys[batch * BATCH + index];
        });

        const auto is_of = [&](u32 kind, Key key) {
            return runs[kind].len && tied(order.encode(key)) == tied_code_of(kind);
        };
        bool has_any = false;
#pragma unroll
        for (const Key key : loaded) has_any |= is_of(0, key) | is_of(1, key);
        if (!__any_sync(ALL_LANES, has_any)) continue;
#pragma unroll
        for (const Key key : loaded)
#pragma unroll
            for (u32 kind = 0; kind < KINDS; ++kind)
                visit(kind, key, __ballot_sync(ALL_LANES, is_of(kind, key)));
    }
}

// Writes the two runs to `found`, and if either needs mending, each warp's counts to `counts`.
extern "C" __global__ void __launch_bounds__(THREADS, 2)
    count_ties(const Key* unsorted, const Key* sorted, u32 len, KeyOrder order, TiedRun* found,
               u64* counts) {
    __shared__ u32 ends[KINDS][2];
    await_previous_kernel();

    // Find the runs: a warp searches for each end of each.
    if (warp_index() < 2 * KINDS) {
        const u32 kind = warp_index() / 2, is_last = warp_index() % 2;
        const u64 end = warp_search<u64>(0, len, [&](u64 index) {
            const Key code = tied(order.encode(sorted[index]));
            return is_last ? code <= tied_code_of(kind) : code < tied_code_of(kind);
        });
        if (lane_index() == 0) ends[kind][is_last] = end;
    }
    __syncthreads();

    // A run is in the order of its bits, so its keys are all alike if the first and the last are.
    TiedRun runs[KINDS];
#pragma unroll
    for (u32 kind = 0; kind < KINDS; ++kind) {
        const u32 start = ends[kind][0], end = ends[kind][1];
        runs[kind] = {start, start < end && sorted[start] != sorted[end - 1] ? end - start : 0};
        if (grid_thread_index() == 0) found[kind] = runs[kind];
    }
    if (!runs[0].len && !runs[1].len) return;

    // Count.
    u64 count = 0;
    for_each_tie(unsorted, len, order, runs,
                 [&](u32 kind, Key, u32 lanes) { count += u64(__popc(lanes)) << 32 * kind; });
    if (lane_index() == 0) counts[grid_thread_index() / WARP] = count;
}
EXPORT_KERNEL(count_ties, THREADS, 0)

// It has as many blocks as `count_ties`.
extern "C" __global__ void __launch_bounds__(THREADS, 2)
    write_ties(const Key* unsorted, Key* sorted, u32 len, KeyOrder order, const TiedRun* found,
               const u64* counts) {
    __shared__ BlockScan<u64> scan;
    await_previous_kernel();
    const TiedRun runs[KINDS] = {found[0], found[1]};
    if (!runs[0].len && !runs[1].len) return;

    // Add up the counts of the earlier blocks' warps, and of this block's earlier warps.
    const u32 first_warp = blockIdx.x * WARPS;
    u64 share = 0;
    for (u32 warp = threadIdx.x; warp < first_warp; warp += THREADS) share += counts[warp];
    scan.exclusive_sum(share);
    u64 before = scan.total();
    before += warp_sum(lane_index() < warp_index() ? counts[first_warp + lane_index()] : 0);
    if (!counts[first_warp + warp_index()]) return;

    // Write each key after those of its kind in earlier lanes.
    for_each_tie(unsorted, len, order, runs, [&](u32 kind, Key key, u32 lanes) {
        const u32 place = u32(before >> 32 * kind) + __popc(lanes & ((1u << lane_index()) - 1));
        if (lanes >> lane_index() & 1) sorted[runs[kind].start + place] = key;
        before += u64(__popc(lanes)) << 32 * kind;
    });
}
EXPORT_KERNEL(write_ties, THREADS, 0)
