// The exact splitters of a sharded sort whose ranks share nothing: the search of sharded/select.cu,
// with collectives between its steps. In each round every rank proposes 32 of its keys for each
// boundary, counts its own keys before every rank's proposals, and gets back the counts for its
// own.
#include "common/search.cuh"
#include "merge/order.cuh"

struct Search {
    const Key* keys;
    // Where each rank's shard starts in the whole array, and where the last ends.
    const u64* starts;
    // For each of those boundaries: where among this rank's keys it may still lie.
    Interval<u64>* intervals;
    u32 rank, ranks;

    DEVICE u64 length_of(u32 some_rank) const { return starts[some_rank + 1] - starts[some_rank]; }
    DEVICE u32 proposals() const { return (ranks + 1) * WARP; }
};

// A block for each boundary. `counts` has every rank's answer to the last round, or is null at
// first. After the last round `cuts` has the number of this rank's keys before each boundary.
extern "C" __global__ void __launch_bounds__(WARP)
    sharded_propose(Search search, const u64* counts, Key* proposed, u64* cuts) {
    const u64 boundary = search.starts[blockIdx.x], own = grid_thread_index();
    const u64 len = search.length_of(search.rank);
    Interval<u64> remaining{0, smaller(len, boundary)};
    if (counts) {
        remaining = search.intervals[blockIdx.x];
        u64 key_rank = remaining.probe();
        for (u32 other = 0; other < search.ranks; ++other)
            key_rank += counts[u64(other) * search.proposals() + own];
        remaining.narrow(key_rank < boundary);
    }
    if (len > 0) proposed[own] = search.keys[remaining.has_probe() ? remaining.probe() : 0];
    if (threadIdx.x == 0)
        search.intervals[blockIdx.x] = remaining, cuts[blockIdx.x] = remaining.low;
}
EXPORT_KERNEL(sharded_propose, WARP, 0)

// A thread for each proposal of each rank.
extern "C" __global__ void __launch_bounds__(WARP)
    sharded_count(Search search, const Key* proposed, u64* counts) {
    const u64 index = grid_thread_index();
    const u32 proposer = index / search.proposals();
    const bool is_asked = proposer != search.rank && search.length_of(proposer) > 0;
    const Key key = proposed[index];
    counts[index] = binary_search(0ull, is_asked ? search.length_of(search.rank) : 0, [&](u64 i) {
        return goes_before(search.keys[i], search.rank, key, proposer);
    });
}
EXPORT_KERNEL(sharded_count, WARP, 0)
