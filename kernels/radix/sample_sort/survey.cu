// The sample sort's first kernel: draws the first level's sample, checks whether the keys are
// sorted already, and zeroes the counters of the later kernels.
#include "common/ties.cuh"
#include "radix/sample_sort/plan.cuh"

constexpr u32 THREADS = 1024;

// Whether this warp finds a key that is larger than a later one. It stops at the first.
DEVICE bool finds_disorder(const Key* keys, u32 len, KeyOrder order) {
    // A few keys from all over the array give most inputs away, with no need to read on.
    const Key probe = tied(order.encode(keys[u64(len - 1) * lane_index() / (WARP - 1)]));
    if (__any_sync(ALL_LANES, probe > __shfl_down_sync(ALL_LANES, probe, 1))) return true;

    constexpr u32 ROWS = 8;
    const u32 warp = grid_thread_index() / WARP, stride = gridDim.x * THREADS * ROWS;
    for (u32 first = warp * WARP * ROWS; first < len - 1; first += stride) {
        // The last stretch overlaps the one before it, and so needs no bounds checks.
        const Key* own = keys + smaller(first, len - 1 - WARP * ROWS) + lane_index();
        bool descends = false;
#pragma unroll
        for (u32 row = 0; row < ROWS; ++row)
            descends |=
                tied(order.encode(own[row * WARP])) > tied(order.encode(own[row * WARP + 1]));
        if (__any_sync(ALL_LANES, descends)) return true;
    }
    return false;
}

// Each block writes its own word of `disorder`, so that no flag has to be zeroed beforehand.
extern "C" __global__ void __launch_bounds__(THREADS)
    survey_keys(const Key* keys, KeyOrder order, Plan plan, u32* disorder, u32* zeroed,
                u32 zeroed_len) {
    release_next_kernel();

    // Sample one key from each of `samples` equal stretches. Consecutive stretches go to different
    // blocks, so that all multiprocessors share the scattered loads.
    const u32 samples = plan.first.most_samples;
    for (u32 draw = threadIdx.x * gridDim.x + blockIdx.x; draw < samples;
         draw += THREADS * gridDim.x) {
        const u32 start = u64(draw) * plan.len / samples;
        plan.first.samples[draw] =
            tied(order.encode(keys[start + jitter(draw, plan.len / samples)]));
    }

    for (u32 i = grid_thread_index(); i < zeroed_len; i += THREADS * gridDim.x) zeroed[i] = 0;

    const bool found = __syncthreads_or(finds_disorder(keys, plan.len, order));
    if (threadIdx.x == 0) disorder[blockIdx.x] = found;
}
EXPORT_KERNEL(survey_keys, THREADS, 0)
