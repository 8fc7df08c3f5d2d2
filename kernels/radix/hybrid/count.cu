// The hybrid sort's second kernel: counts every bucket exactly. Its last block turns the counts
// into positions, and overrules the sample if that was wrong. No key has moved yet, so giving up
// here wastes only this one read.
//
// The host defines MAX_BUCKETS.
#include "radix/hybrid/plan.cuh"
#include "radix/runs.cuh"

constexpr u32 THREADS = 1024;
static_assert(MAX_BUCKETS > Dictionary::ABSENT, "the dictionary's keys are counted as buckets");

struct Shared {
    u32 counts[MAX_BUCKETS];
    union {
        Curve curve;
        Dictionary dictionary;
    };
};

// Says whether this thread saw that the sample misled.
DEVICE bool count_keys(Shared& shared, const Key* keys, u32 len, KeyOrder order, const Plan* plan,
                       u32 buckets) {
    const auto for_each_code = [&](auto visit) {
        for_each_key(keys, len, blockIdx.x, gridDim.x,
                     [&](Key key, Key next) { visit(order.encode(key), order.encode(next)); });
    };
    bool misled = false;
    if (plan->path == Path::FEW_KEYS) {
        copy_in_block(shared.dictionary, plan->dictionary);
        __syncthreads();
        for_each_code(
            [&](Key code, Key) { atomicAdd(&shared.counts[shared.dictionary.rank_of(code)], 1u); });
        __syncthreads();
        return shared.counts[Dictionary::ABSENT] != 0;
    }
    with_map(plan, shared.curve, buckets, [&](auto bucket_of) {
        if (plan->sample_is_sorted) {
            for_each_code([&](Key code, Key next) {
                atomicAdd(&shared.counts[bucket_of(code)], 1u);
                misled |= code > next;
            });
        } else {
            for_each_code([&](Key code, Key) { atomicAdd(&shared.counts[bucket_of(code)], 1u); });
        }
    });
    return misled;
}

// Sets the starts. Says whether the buckets are too uneven to be worth filling: one over capacity
// is slow to finish, and one over `limit` too slow.
DEVICE bool place_buckets(Plan* plan, Buckets buckets, u32 runs, u32 len, u32 limit) {
    // The share of the keys that may lie in buckets over capacity.
    constexpr u32 SLOW_ONE_IN = 8;
    __shared__ BlockScan<u32> slow_keys;
    u32 slow = 0, largest = 0;
    find_runs(buckets.counts, runs, [&](u32 bucket, u32 start, u32 count) {
        buckets.starts[bucket] = start;
        if (count <= buckets.capacity) return;
        buckets.oversized[atomicAdd(&plan->oversized, 1u)] = bucket;
        slow += count;
        largest = larger(largest, count);
    });
    if (threadIdx.x == 0) buckets.starts[runs] = len;
    slow_keys.exclusive_sum(slow);
    const bool too_many = slow_keys.total() > larger(len / SLOW_ONE_IN, limit);
    return __syncthreads_or(too_many || largest > limit);
}

extern "C" __global__ void __launch_bounds__(THREADS, 1)
    hybrid_count(const Key* keys, u32 len, KeyOrder order, Plan* plan, Buckets buckets, u32 limit) {
    auto& shared = dynamic_shared<Shared>();
    for (u32 i = threadIdx.x; i < larger(buckets.count, Dictionary::ABSENT + 1); i += THREADS)
        shared.counts[i] = 0;
    await_previous_kernel();
    const Path proposed = plan->path;
    if (proposed == Path::SWEEP) return;
    const u32 runs = proposed == Path::FEW_KEYS ? plan->dictionary.size : buckets.count;
    __syncthreads();

    const bool misled = count_keys(shared, keys, len, order, plan, buckets.count);
    if (__syncthreads_or(misled) && threadIdx.x == 0) store_flag(&plan->sample_misled, 1u);
    for (u32 i = threadIdx.x; i < runs; i += THREADS)
        if (shared.counts[i]) atomicAdd(&buckets.counts[i], shared.counts[i]);

    if (!is_last_block(&plan->blocks_counted)) return;
    const bool as_sampled = !plan->sample_misled,
               uneven = place_buckets(plan, buckets, runs, len, limit);
    if (threadIdx.x != 0) return;
    if (proposed == Path::FEW_KEYS)
        plan->path = !as_sampled ? Path::SWEEP : runs == 1 ? Path::SORTED : proposed;
    else if (plan->sample_is_sorted && as_sampled)
        plan->path = Path::SORTED;
    else if (uneven)
        plan->path = Path::SWEEP;
}
EXPORT_KERNEL(hybrid_count, THREADS, sizeof(Shared))
