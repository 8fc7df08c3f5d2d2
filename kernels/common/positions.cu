// Writes 0, 1, 2 and so on: the values that argsort carries. The host defines POSITION_BYTES.
#include "common/base.cuh"

using Position = Choose<POSITION_BYTES == 4, u32, u64>::Type;

constexpr u32 THREADS = 1024;

extern "C" __global__ void __launch_bounds__(THREADS) number(Position* positions, u64 len) {
    for (u64 i = grid_thread_index(); i < len; i += u64(gridDim.x) * THREADS) positions[i] = i;
}
EXPORT_KERNEL(number, THREADS, 0)
