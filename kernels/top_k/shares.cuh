// A segment that several blocks sift, each one *share* of it: see sift.cu. It needs THREADS.
#pragma once
#include "common/scan.cuh"

// A list of nodes also has room for the two edges.
constexpr u32 EDGES = 2;

// The twin of `Shares` in crates/top-k.
struct Shares {
    // The number of keys that each share kept, and then `room` places for each one's indices.
    u32 *kept, *lists;
    // How many shares a segment has. With none, nothing was sifted.
    u32 count, room;

    // What a share has `kept` if its keys did not fit. No list is this long, and a block's sum of
    // these does not overflow.
    static constexpr u32 TOO_MANY = 1u << 21;
};

// Lives in shared memory.
struct Joiner {
    BlockScan<u32> scan;
    u32 starts[THREADS + 1];

    // Strings the lists of a segment's shares together in `joined`, and returns their length. If
    // that is more than its `room`, it writes nothing. It ends with a barrier.
    DEVICE u32 join(Shares shares, u32 segment, u32* joined, u32 room) {
        const u32 first = segment * shares.count;
        const u32 own = threadIdx.x < shares.count ? shares.kept[first + threadIdx.x] : 0;
        starts[threadIdx.x + 1] = scan.exclusive_sum(own) + own;
        if (threadIdx.x == 0) starts[0] = 0;
        __syncthreads();
        const u32 len = starts[THREADS];
        // Each share has a group of neighbouring threads.
        const u32 group = THREADS / shares.count, share = threadIdx.x / group;
        if (len <= room && share < shares.count) {
            const u32* list = shares.lists + u64(first + share) * shares.room;
            const u32 start = starts[share], count = starts[share + 1] - start;
#pragma unroll 4
            for (u32 i = threadIdx.x % group; i < count; i += group) joined[start + i] = list[i];
        }
        __syncthreads();
        return len;
    }
};
