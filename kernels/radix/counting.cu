// Counting sort, for 8- and 16-bit keys without values: count each code, then write the runs. No
// key is moved, so it costs one read and one write.
//
// The host defines POSITION_BYTES and COUNTERS, the number that a block keeps in shared memory.
#include "common/intrinsics.cuh"
#include "radix/runs.cuh"

using Position = Unsigned<POSITION_BYTES>;

constexpr u32 THREADS = 1024, CODES = 1 << KEY_BITS;

// With counters to spare, lanes use different copies and so different banks. With too few, blocks
// share out the codes, and each key is read once for each share.
constexpr u32 OWN_CODES = smaller<u32>(CODES, COUNTERS), SHARES = CODES / OWN_CODES;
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
    for (u32 i = threadIdx.x; i < OWN_CODES * COPIES; i += THREADS) own[i / COPIES][i % COPIES] = 0;
    await_previous_kernel();
    __syncthreads();

    for_each_key(keys, len, blockIdx.x / SHARES, gridDim.x / SHARES, [&](Key bits, Key) {
        const u32 index = order.encode(bits) - first_code;
        if (index < OWN_CODES) atomicAdd(&own[index][threadIdx.x % COPIES], 1u);
    });
    __syncthreads();

    for (u32 i = threadIdx.x; i < OWN_CODES; i += THREADS) {
        Position sum = 0;
        for (u32 copy = 0; copy < COPIES; ++copy) sum += own[i][(threadIdx.x + copy) % COPIES];
        if (sum) atomicAdd(&counts[first_code + i], sum);
    }

    if (!is_last_block(blocks_done)) return;
    find_runs(counts, CODES, [&](u32 code, Position start, Position) { starts[code] = start; });
    if (threadIdx.x == 0) starts[CODES] = len;
}
EXPORT_KERNEL(counting_count, THREADS, sizeof(Shared))

extern "C" __global__ void __launch_bounds__(THREADS)
    counting_fill(Key* keys, u64 len, KeyOrder order, const Position* starts) {
    await_previous_kernel();
    fill_runs(keys, len, starts, CODES, [&](u32 code) { return order.decode(code); });
}
EXPORT_KERNEL(counting_fill, THREADS, 0)
