// Batcher's bitonic sort ("Sorting networks and their applications", 1968), one launch a step.
//
// Stage s merges sorted runs into runs of 2^s. Its first step compares each place with its mirror
// image in the run; the others compare places 2^(s-2), ..., 2, 1 apart. In this form every
// comparator puts the smaller key first, so places past the end act as infinitely large keys that
// never move: any length sorts in place, with no padding. network/bitonic.cu is the tuned form.
#include "network/comparator.cuh"

// One thread a comparator. The places it joins differ in `bit`, and in every lower bit too if this
// is a mirror step.
extern "C" __global__ void __launch_bounds__(THREADS)
    bitonic_step(Columns data, u64 len, KeyOrder order, u32 bit, u32 mirror) {
    const u64 thread = grid_thread_index(), distance = 1ull << bit;
    const u64 low = 2 * thread - (thread & (distance - 1));
    const u64 high = low ^ (mirror ? 2 * distance - 1 : distance);
    if (high < len) compare_exchange(data, low, high, order);
}
EXPORT_KERNEL(bitonic_step, THREADS, 0)
