// Reading a whole array once, in any order, at the memory's full speed.
#pragma once
#include "common/items.cuh"

// Calls `visit` on every key, sharing them among all threads of the grid. Loads are 16 bytes wide
// and several are in flight; the keys before and after the aligned middle are read singly.
template <class Visit>
DEVICE void for_each_key(const Key* keys, u64 len, Visit visit) {
    constexpr u32 WIDTH = 16 / sizeof(Key), IN_FLIGHT = 4;
    struct alignas(16) Vector {
        Key keys[WIDTH];
    };
    const u64 thread = grid_thread_index(), threads = u64(gridDim.x) * blockDim.x;
    const u64 head = smaller<u64>(len, (0 - u64(keys)) % 16 / sizeof(Key));
    const u64 vectors = (len - head) / WIDTH, tail = head + vectors * WIDTH;
    const Vector* middle = reinterpret_cast<const Vector*>(keys + head);

    for (u64 first = thread; first < vectors; first += IN_FLIGHT * threads) {
        Vector loaded[IN_FLIGHT];
#pragma unroll
        for (u32 i = 0; i < IN_FLIGHT; ++i)
            if (first + i * threads < vectors) loaded[i] = middle[first + i * threads];
#pragma unroll
        for (u32 i = 0; i < IN_FLIGHT; ++i) {
            if (first + i * threads >= vectors) break;
#pragma unroll
            for (u32 j = 0; j < WIDTH; ++j) visit(loaded[i].keys[j]);
        }
    }
    if (thread < head) visit(keys[thread]);
    if (tail + thread < len) visit(keys[tail + thread]);
}
