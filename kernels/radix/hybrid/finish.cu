// The hybrid sort's last kernel: each block sorts whole buckets in shared memory.
//
// The host defines BLOCKS_PER_SM, and what bucket_sort.cuh needs.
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

// `codes` may be `keys`. Buckets are taken last first, since the last are still in the L2.
extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    hybrid_finish(const Key* codes, Key* keys, u32 len, KeyOrder order, const Plan* plan,
                  Buckets buckets, u32 ahead) {
    await_previous_kernel();
    if (plan->path == Path::FEW_KEYS) {
        const Dictionary& dictionary = plan->dictionary;
        return fill_runs(keys, len, buckets.starts, dictionary.size,
                         [&](u32 rank) { return order.decode(dictionary.by_rank[rank]); });
    }
    if (plan->path == Path::SORTED || plan->path == Path::SWEEP) return;

    for (u32 taken = blockIdx.x; taken < buckets.count; taken += gridDim.x) {
        const u32 bucket = buckets.count - 1 - taken;
        const u32 first = buckets.starts[bucket], end = buckets.starts[bucket + 1];
        if (ahead && bucket >= ahead) {
            // Whichever block takes that bucket will not have to wait for memory.
            constexpr u32 LINE = 128 / sizeof(Key);
            const u32 line = buckets.starts[bucket - ahead] + threadIdx.x * LINE;
            if (line < buckets.starts[bucket - ahead + 1]) prefetch(codes + line);
        }
        if (first < end)
            sort_bucket(dynamic_shared<BucketSorter>(), codes + first, keys + first, end - first,
                        order);
    }
}
EXPORT_KERNEL(hybrid_finish, THREADS, sizeof(BucketSorter))
