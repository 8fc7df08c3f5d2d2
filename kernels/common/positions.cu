// Writes 0, 1, 2 and so on in each segment: the values that an argsort carries, for a sort that
// does not make them itself. The host defines POSITION_BYTES.
#include "common/segments.cuh"

using Position = Choose<POSITION_BYTES == 4, u32, u64>::Type;

constexpr u32 THREADS = 1024;

extern "C" __global__ void __launch_bounds__(THREADS)
    number(Position* positions, Segments segments) {
    for (u64 i = grid_thread_index(); i < segments.len; i += u64(gridDim.x) * THREADS)
        positions[i] = segments.count > 1 ? i - start_around(segments, i) : i;
}
EXPORT_KERNEL(number, THREADS, 0)
