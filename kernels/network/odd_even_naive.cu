// Odd-even transposition sort, with one launch for each phase. It is bubble sort with all the swaps
// of a phase made at once. network/odd_even.cu is the tuned form.
//
// Even phases compare the positions (0, 1), (2, 3) and so on, and odd phases (1, 2), (3, 4) and so
// on. Any n keys are sorted after n phases. Only neighbours swap, so the sort is stable.
#include "network/comparator.cuh"

// Each thread compares one pair.
extern "C" __global__ void __launch_bounds__(THREADS)
    odd_even_phase(Columns data, u64 len, KeyOrder order, u32 odd) {
    const u64 low = 2 * grid_thread_index() + odd;
    if (low + 1 < len) compare_exchange(data, low, low + 1, order);
}
EXPORT_KERNEL(odd_even_phase, THREADS, 0)
