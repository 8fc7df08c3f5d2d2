// Counting sort, for 8- and 16-bit keys without values. Such keys have few enough codes to give
// each its own counter. The first kernel makes that histogram and scans it, and the second writes
// each key as many times as it was counted. Nothing is scattered, so the sort costs about one
// coalesced read and one coalesced write of the array.
//
// The host defines POSITION_BYTES, and COUNTERS, the number of counters that fit in shared memory.
#include "common/intrinsics.cuh"
#include "radix/runs.cuh"

using Position = Unsigned<POSITION_BYTES>;

constexpr u32 THREADS = 1024, CODES = 1 << KEY_BITS;

// If a block cannot hold a counter for every code, the codes are divided into SHARES ranges. Each
// block counts only one range, so every key is read SHARES times.
constexpr u32 OWN_CODES = smaller<u32>(CODES, COUNTERS), SHARES = CODES / OWN_CODES;
// If there are counters to spare, each code gets several copies. Neighbouring lanes use different
// copies, which reduces bank conflicts and contention between their atomics.
constexpr u32 COPIES = smaller<u32>(WARP, COUNTERS / OWN_CODES);

struct Shared {
    u32 counts[OWN_CODES][COPIES];
};

// The host zeroes `counts` and `blocks_done`, and launches a multiple of SHARES blocks.
extern "C" __global__ void __launch_bounds__(THREADS)
    counting_count(const Key* keys, u64 len, KeyOrder order, Position* counts, u32* blocks_done,
                   Position* starts) {
    auto& own = dynamic_shared<Shared>().counts;
    const u32 first_code = blockIdx.x % SHARES * OWN_CODES;

    // Clear the block's private histogram.
    for (u32 i = threadIdx.x; i < OWN_CODES * COPIES; i += THREADS) own[i / COPIES][i % COPIES] = 0;
    await_previous_kernel();
    __syncthreads();

    // Count the keys whose codes are in this block's range.
    for_each_key(keys, len, blockIdx.x / SHARES, gridDim.x / SHARES, [&](Key bits, Key) {
        const u32 index = order.encode(bits) - first_code;
        if (index < OWN_CODES) atomicAdd(&own[index][threadIdx.x % COPIES], 1u);
    });
    __syncthreads();

    // Add the private histogram to the global one.
    for (u32 i = threadIdx.x; i < OWN_CODES; i += THREADS) {
        Position sum = 0;
        for (u32 copy = 0; copy < COPIES; ++copy) sum += own[i][(threadIdx.x + copy) % COPIES];
        if (sum) atomicAdd(&counts[first_code + i], sum);
    }

    // Scan. The last block to finish turns the counts into the start of each code's run.
    if (!is_last_block(blocks_done)) return;
    find_runs(counts, CODES, [&](u32 code, Position start, Position) { starts[code] = start; });
    if (threadIdx.x == 0) starts[CODES] = len;
}
EXPORT_KERNEL(counting_count, THREADS, sizeof(Shared))

// Overwrites the array with each code's run of equal keys.
extern "C" __global__ void __launch_bounds__(THREADS)
    counting_fill(Key* keys, u64 len, KeyOrder order, const Position* starts) {
    await_previous_kernel();
    fill_runs(keys, len, starts, CODES, [&](u32 code) { return order.decode(code); });
}
EXPORT_KERNEL(counting_fill, THREADS, 0)
