// Finds where to cut the sorted runs of a sharded sort, when its *ranks* (its participants, as in
// MPI) cannot read each other's memory. It is the search of sharded/select.cu, with messages
// between the steps. Each round has four:
//
//   propose      each rank picks 32 of its keys as probes for each boundary
//   all-gather   every rank receives every rank's probes
//   count        each rank counts its own keys that come before each probe
//   all-to-all   each rank receives the counts for its own probes, which narrow its next search
//
// The two kernels are here, and the host runs the collectives between them.
#include "common/search.cuh"
#include "merge/order.cuh"

struct Search {
    const Key* keys;
    // Where each rank's shard starts in the whole array, and where the last ends.
    const u64* starts;
    // For each of those boundaries, the range of this rank's keys in which its cut may still lie.
    Interval<u64>* intervals;
    u32 rank, ranks;

    DEVICE u64 length_of(u32 some_rank) const { return starts[some_rank + 1] - starts[some_rank]; }
    DEVICE u32 proposals() const { return (ranks + 1) * WARP; }
};

// Each block, of one warp, works on one boundary. `counts` has every rank's answers from the
// previous round, and is null in the first. After the last round, `cuts` has the number of this
// rank's keys that come before each boundary.
extern "C" __global__ void __launch_bounds__(WARP)
    sharded_propose(Search search, const u64* counts, Key* proposed, u64* cuts) {
    const u64 boundary = search.starts[blockIdx.x], own = grid_thread_index();
    const u64 len = search.length_of(search.rank);

    // Narrow the search. A probe's rank among all keys is its index plus the other ranks' counts.
    Interval<u64> remaining{0, smaller(len, boundary)};
    if (counts) {
        remaining = search.intervals[blockIdx.x];
        u64 key_rank = remaining.probe();
        for (u32 other = 0; other < search.ranks; ++other)
            key_rank += counts[u64(other) * search.proposals() + own];
        remaining.narrow(key_rank < boundary);
    }

    // Propose the next probes, and save the search for the next round.
    if (len > 0) proposed[own] = search.keys[remaining.has_probe() ? remaining.probe() : 0];
    if (threadIdx.x == 0)
        search.intervals[blockIdx.x] = remaining, cuts[blockIdx.x] = remaining.low;
}
EXPORT_KERNEL(sharded_propose, WARP, 0)

// Each thread takes one probe, and counts this rank's keys before it by binary search. The count
// for this rank's own probes is 0, because `sharded_propose` adds their index itself.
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
