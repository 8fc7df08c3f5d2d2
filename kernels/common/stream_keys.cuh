// Reading a whole array once, in no particular order, at the full bandwidth of global memory. The
// loads are coalesced and 16 bytes wide, and each thread has several in flight to hide their
// latency.
#pragma once
#include "common/items.cuh"

// The keys of one vectorised load or store. 16 bytes is the widest access that a thread can make.
struct alignas(16) KeyVector {
    static constexpr u32 WIDTH = 16 / sizeof(Key);
    Key keys[WIDTH];

    // How many keys come before the first aligned vector of an array.
    DEVICE static u64 head(const Key* keys, u64 len) {
        return smaller<u64>(len, (0 - u64(keys)) % 16 / sizeof(Key));
    }
};

// Calls `visit(key, next)` for this block's share of the keys, where `parts` blocks share the array
// and this one is number `part`. `next` is the following key, or the key itself at the end of the
// array. If `visit` ignores it, the compiler drops its load.
template <class Visit>
DEVICE void for_each_key(const Key* keys, u64 len, u32 part, u32 parts, Visit visit) {
    constexpr u32 WIDTH = KeyVector::WIDTH, IN_FLIGHT = 4;
    const u64 thread = u64(part) * blockDim.x + threadIdx.x, threads = u64(parts) * blockDim.x;
    const u64 head = KeyVector::head(keys, len);
    const u64 vectors = (len - head) / WIDTH, tail = head + vectors * WIDTH;
    const KeyVector* middle = reinterpret_cast<const KeyVector*>(keys + head);
    const auto key_at = [&](u64 index) { return keys[smaller(index, len - 1)]; };

    // The aligned middle of the array: load IN_FLIGHT vectors, and only then visit their keys.
    for (u64 first = thread; first < vectors; first += IN_FLIGHT * threads) {
        KeyVector loaded[IN_FLIGHT];
        Key after[IN_FLIGHT];
#pragma unroll
        for (u32 i = 0; i < IN_FLIGHT; ++i) {
            const u64 vector = smaller(first + i * threads, vectors - 1);
            loaded[i] = middle[vector];
            after[i] = key_at(head + (vector + 1) * WIDTH);
        }
#pragma unroll
        for (u32 i = 0; i < IN_FLIGHT; ++i) {
            if (first + i * threads >= vectors) break;
#pragma unroll
            for (u32 j = 0; j < WIDTH; ++j)
                visit(loaded[i].keys[j], j + 1 < WIDTH ? loaded[i].keys[j + 1] : after[i]);
        }
    }

    // The few keys before the first vector and after the last.
    if (thread < head) visit(keys[thread], key_at(thread + 1));
    if (tail + thread < len) visit(keys[tail + thread], key_at(tail + thread + 1));
}
