// Odd-even transposition sort, one launch a phase: bubble sort with all its swaps side by side.
//
// Even phases compare places (0, 1), (2, 3), ...; odd phases (1, 2), (3, 4), .... As many phases as
// keys always suffice. Only neighbours swap, so it is stable. network/odd_even.cu is the tuned
// form.
#include "network/comparator.cuh"

extern "C" __global__ void __launch_bounds__(THREADS)
    odd_even_phase(Columns data, u64 len, KeyOrder order, u32 odd) {
    const u64 low = 2 * grid_thread_index() + odd;
    if (low + 1 < len) compare_exchange(data, low, low + 1, order);
}
EXPORT_KERNEL(odd_even_phase, THREADS, 0)
