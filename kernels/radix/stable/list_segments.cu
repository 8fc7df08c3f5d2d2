// Lists the segments that the stable sample sort takes, with one thread for each. Atomics decide
// the order within a list, so it varies, but the result does not. The host zeroes the status.
#include "common/segments.cuh"
#include "radix/stable/segments.cuh"

constexpr u32 THREADS = 256;

extern "C" __global__ void __launch_bounds__(THREADS)
    list_segments(Segments segments, SegmentLists lists, Plan plan) {
    release_next_kernel();
    const u64 segment = grid_thread_index();
    if (segment >= segments.count) return;
    const u32 start = segments.start(segment), len = segments.start(segment + 1) - start;
    if (len <= lists.above || len > lists.longest) return;
    if (len <= lists.capacity) {
        lists.buckets[atomicAdd(&plan.status->buckets, 1u)] = {start, len, 0};
    } else {
        const u32 first_tile = atomicAdd(&plan.status->tiles, parts_of(len, plan.second.tile_len));
        lists.groups[atomicAdd(&plan.status->groups, 1u)] = {start, len, first_tile};
    }
}
EXPORT_KERNEL(list_segments, THREADS, 0)
