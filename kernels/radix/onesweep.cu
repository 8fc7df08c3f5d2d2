// Least-significant-digit radix sort, tuned. Against radix/textbook.cu:
//
//   - One kernel counts every digit of every pass, since totals do not depend on the keys' order.
//   - A pass is one kernel, which reads and writes each key once: look-back replaces the scan.
//   - A tile is ordered by all 8 bits at once, with warp ballots, not by 8 splits.
//
// After Adinets and Merrill, "Onesweep: a faster least significant digit radix sort for GPUs"
// (2022). The host defines BLOCKS_PER_SM, the histogram's COPIES, and what sweep_tile.cuh needs.
#include "radix/sweep_tile.cuh"

constexpr u32 HISTOGRAM_THREADS = 1024;

extern "C" __global__ void __launch_bounds__(HISTOGRAM_THREADS, 1)
    onesweep_histogram(const Key* keys, u64 len, KeyOrder order, SortedBits bits, SweepState* state,
                       Position* look_back) {
    auto& counter = dynamic_shared<DigitCounter<COPIES>>();
    await_previous_kernel();
    counter.clear();
    counter.count(keys, len, blockIdx.x, gridDim.x, order, bits);
    counter.add_to(state->totals);
    clear_look_back(look_back, len, blockIdx.x, gridDim.x);
}
EXPORT_KERNEL(onesweep_histogram, HISTOGRAM_THREADS, sizeof(DigitCounter<COPIES>))

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    onesweep_pass(Columns in, Columns out, u64 len, KeyOrder order, SortedBits bits, u32 pass,
                  SweepState* state, Position* look_back, Position* next_look_back) {
    __shared__ u32 tile;
    await_previous_kernel();
    if (threadIdx.x == 0) tile = atomicAdd(&state->tickets[pass], 1u);
    __syncthreads();
    const bool last = pass == bits.passes() - 1;
    const auto current = [&] {
        return Pass{in,
                    out,
                    bits.digit(pass),
                    pass == 0,
                    last,
                    state->totals[pass],
                    look_back,
                    next_look_back,
                    tile};
    };
    dynamic_shared<TileSweeper>().sweep(current, len, order);
}
EXPORT_KERNEL(onesweep_pass, THREADS, sizeof(TileSweeper))
