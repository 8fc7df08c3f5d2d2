// Batcher's bitonic sort ("Sorting networks and their applications", 1968), with one launch for
// each step of the network. network/bitonic_shared.cu is the next rung of the ladder that ends in
// network/bitonic.cu.
//
// Stage s merges pairs of sorted runs into runs of 2^s keys, in s steps. The first is the *mirror
// step*: it compares the run's first key with its last, its second with its last but one, and so
// on. The later steps compare keys that are 2^(s-2), ..., 2, 1 positions apart.
//
// The network is often drawn with half of its runs descending. With mirror steps, every comparator
// puts the smaller key first. Positions past the end then act as infinitely large keys that never
// move, so an array of any length is sorted in place, with no padding.
#include "network/comparator.cuh"

// Each thread is one comparator. Its two indices differ in `bit`, and in a mirror step they also
// differ in every lower bit.
extern "C" __global__ void __launch_bounds__(THREADS)
    bitonic_step(Columns data, u64 len, KeyOrder order, u32 bit, u32 mirror) {
    const u64 thread = grid_thread_index(), distance = 1ull << bit;
    // Insert a 0 into the thread's number at `bit`.
    const u64 low = 2 * thread - (thread & (distance - 1));
    const u64 high = low ^ (mirror ? 2 * distance - 1 : distance);
    if (high < len) compare_exchange(data, low, high, order);
}
EXPORT_KERNEL(bitonic_step, THREADS, 0)
