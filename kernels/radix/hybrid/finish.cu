// The hybrid sort's last kernel: each block sorts a whole bucket in shared memory.
//
// The host defines BLOCKS_PER_SM, and what bins.cuh needs.
#include "radix/hybrid/bucket_sort.cuh"
#include "radix/hybrid/plan.cuh"
#include "radix/runs.cuh"

// A bucket over capacity is a bubble sort whose elements are runs of half the capacity, and whose
// exchange is sorting two neighbouring runs together. count.cu sees that few are, and by little.
DEVICE void sort_bucket(BucketSorter& sorter, const Key* codes, Key* keys, u32 len,
                        KeyOrder order) {
    constexpr u32 RUN = CAPACITY / 2;
    const bool fits = len <= CAPACITY;
    if (!fits) {
        for (u32 i = threadIdx.x; i < len; i += THREADS) keys[i] = order.decode(codes[i]);
        __syncthreads();
    }
    for (u32 exchanges = fits ? 1 : (len - 1) / RUN; exchanges > 0; --exchanges) {
        for (u32 first = 0; first < exchanges * RUN; first += RUN) {
            sorter.sort(fits ? codes : keys + first, fits, keys + first,
                        smaller(len - first, CAPACITY), order);
            __syncthreads();
        }
    }
}

// `codes` may be `keys`. There is a block for each bucket.
extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    hybrid_finish(const Key* codes, Key* keys, u32 len, KeyOrder order, const Plan* plan,
                  Buckets buckets) {
    await_previous_kernel();
    if (plan->path == Path::FEW_KEYS) {
        const Dictionary& dictionary = plan->dictionary;
        return fill_runs(keys, len, buckets.starts, dictionary.size,
                         [&](u32 rank) { return order.decode(dictionary.by_rank[rank]); });
    }
    if (plan->path == Path::SORTED || plan->path == Path::SWEEP) return;

    // The GPU would idle while a slow bucket ended the kernel, so those go first: any over
    // capacity, and the two with the outliers. The rest go last first, since the last are still in
    // the L2.
    const u32 own = blockIdx.x ? buckets.count - blockIdx.x : 0;
    for (u32 turn = blockIdx.x < plan->oversized ? 0 : 1; turn < 2; ++turn) {
        const u32 bucket = turn ? own : buckets.oversized[blockIdx.x];
        const u32 first = buckets.starts[bucket], count = buckets.starts[bucket + 1] - first;
        if (count == 0 || (turn && count > CAPACITY)) return;
        sort_bucket(dynamic_shared<BucketSorter>(), codes + first, keys + first, count, order);
    }
}
EXPORT_KERNEL(hybrid_finish, THREADS, sizeof(BucketSorter))

// For a caller who wants the result in the spare array. The paths that skip the kernel above leave
// it in the input.
extern "C" __global__ void __launch_bounds__(THREADS)
    hybrid_bring_over(const Key* input, Key* spare, u32 len, const Plan* plan) {
    await_previous_kernel();
    if (plan->path != Path::SORTED && plan->path != Path::SWEEP) return;
#pragma unroll 8
    for (u32 i = grid_thread_index(); i < len; i += gridDim.x * THREADS) spare[i] = input[i];
}
EXPORT_KERNEL(hybrid_bring_over, THREADS, 0)
