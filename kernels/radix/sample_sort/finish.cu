// The sample sort's last kernel. Each block gathers a bucket from the last level's runs, sorts it
// in shared memory, and writes it to its final place, after the copies of its splitter.
//
// The host defines BLOCKS_PER_SM, the last level's MOST_WAYS, and what the headers need.
#include "radix/bucket/bucket_sort.cuh"
#include "radix/sample_sort/gather.cuh"

// The gather is done before any key is put in a bin, so it can borrow that room.
static_assert(sizeof(Gather) <= sizeof(BucketSorter::codes));

// Counts the group's keys in the ways before `way`. Every thread calls it, and gets its own warp's
// partial sum. The caller adds up the warps' sums.
DEVICE u32 keys_before(const Count* counts, u32 way) {
    u32 sum = 0;
#pragma unroll
    for (u32 first = 0; first < MOST_WAYS; first += THREADS)
        if (first + threadIdx.x < way) sum += counts[first + threadIdx.x].all();
    return warp_sum(sum);
}

// Writes this job's share of `copies` copies of `key`. Each warp writes whole lines of memory.
DEVICE void write_copies(const Job& job, Key* to, u32 copies, Key key) {
    const u32 share = (copies + job.shares - 1) / job.shares;
    const int len = length_within(copies, job.share * share, share);
    to += job.share * share;
    const int misalignment = u64(to) / KEY_BYTES % WARP;
#pragma unroll 4
    for (int i = int(threadIdx.x) - misalignment; i < len; i += THREADS)
        if (i >= 0) to[i] = key;
}

// Copies the bucket to `to`, as keys. Unlike a single gather, it takes any number of keys and runs.
DEVICE void copy_bucket(Gather& gather, Runs runs, const Key* codes, Key* to, KeyOrder order) {
    for (u32 first = 0, done = 0; first < runs.count; first += THREADS) {
        for (int start = 0;; start -= CAPACITY) {
            __syncthreads();
            const u32 end = gather.locate(runs, first, runs[first + threadIdx.x], start);
            const u32 len = smaller(end, CAPACITY);
#pragma unroll 4
            for (u32 row = 0; row + threadIdx.x < len; row += THREADS)
                to[done + row + threadIdx.x] = order.decode(gather.load(codes, row));
            done += len;
            if (end <= CAPACITY) break;
        }
    }
    __syncthreads();
}

// The rare bucket that has too many keys, or more runs than the block has threads, is sorted in its
// place in the output. It gets a bubble sort whose elements are pieces of half the capacity, and
// whose exchange is sorting two neighbouring pieces together. Inlined, its loops would take
// registers from the usual case.
__device__ __noinline__ void sort_oversized(Runs runs, const Key* codes, Key* keys, u32 len,
                                            KeyOrder order) {
    copy_bucket(dynamic_shared<Gather>(), runs, codes, keys, order);
    constexpr u32 PIECE = CAPACITY / 2;
    for (u32 exchanges = larger((len - 1) / PIECE, 1u); exchanges > 0; --exchanges) {
        for (u32 first = 0; first < exchanges * PIECE; first += PIECE) {
            dynamic_shared<BucketSorter>().sort_in_place(keys + first,
                                                         smaller(len - first, CAPACITY), order);
            __syncthreads();
        }
    }
}

// The GPU would idle while a slow bucket ended the kernel, so the first blocks take those that are
// over capacity. Each other block has one job, last first, since the last keys to be partitioned
// are still in the L2. `level` is the plan's last.
extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    finish_buckets(const Key* codes, Key* keys, KeyOrder order, Plan plan, Level level) {
    auto& sorter = dynamic_shared<BucketSorter>();
    auto& gather = dynamic_shared<Gather>();
    __shared__ u32 before[THREADS / WARP];
    await_previous_kernel();
    const Status status = *plan.status;
    const bool goes_early = blockIdx.x < plan.most_early;
    u32 number = gridDim.x - 1 - blockIdx.x;
    // An array that was sorted already has no jobs.
    if (status.gave_up || (goes_early ? blockIdx.x >= status.oversized : number >= status.jobs))
        return;
    if (goes_early) number = plan.early_jobs[blockIdx.x];

    // Find the bucket: its runs, its length, and its place in the output. All three are fetched at
    // once.
    const Job job = plan.jobs[number];
    const Runs runs{&level.run(job.first_tile, job.way), level.tile_stride, job.tiles,
                    job.group_start, level.tile_len};
    const Run own_run = runs[threadIdx.x];
    // Both levels' counts lie in one array, so `first_count` may lead into the second level's.
    const Count* counts = plan.first.counts + job.first_count;
    const Count count = counts[job.way];
    const u32 warp_before = keys_before(counts, job.way);
    if (lane_index() == 0) before[warp_index()] = warp_before;
    gather.locate(runs, 0, own_run, 0);
    const u32 len = job.tiles ? count.between : 0;
    // An early job also comes to its usual block, which quits. Testing that late lets the loads
    // overlap.
    if (job.is_early != goes_early) return;
    const u32 start = job.group_start + count.equal +
                      warp_sum(lane_index() < THREADS / WARP ? before[lane_index()] : 0);

    // Write the copies of the splitter, which is the low end of the bucket's ruler.
    if (count.equal)
        write_copies(job, keys + start - count.equal, count.equal,
                     order.decode(job.ruler.extent.low));

    if (len > CAPACITY || (len && runs.count > THREADS)) {
        sort_oversized(runs, codes, keys + start, len, order);
    } else if (len) {
        // Gather, sort and store.
        Held held;
        for_each_in_bucket(len, [&](u32 i, u32 first) { held[i] = gather.load(codes, first); });
        sorter.sort(held, len, job.ruler);
        sorter.store(keys + start, len, order);
    }
}
EXPORT_KERNEL(finish_buckets, THREADS, sizeof(BucketSorter))
