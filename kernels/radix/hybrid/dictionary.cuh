// The distinct codes of an input that has few: a hash table from code to rank.
#pragma once
#include "common/items.cuh"

struct Dictionary {
    static constexpr u32 CAPACITY = 256, SLOT_BITS = 11, SLOTS = 1 << SLOT_BITS;
    static constexpr u32 ABSENT = CAPACITY;

    // Any code could be a key, so the smallest, whose rank is known to be 0, marks a free slot.
    Key smallest;
    u32 size;
    Key slots[SLOTS];
    u8 ranks[SLOTS];
    Key by_rank[CAPACITY];

    DEVICE static u32 home(Key code) {
        return (u32(code) ^ u32(u64(code) >> 32) * 0x85EBCA6Bu) * 0x9E3779B1u >> (32 - SLOT_BITS);
    }

    DEVICE u32 rank_of(Key code) const {
        const Key free = smallest;
        for (u32 slot = home(code);; slot = (slot + 1) % SLOTS) {
            const Key found = slots[slot];
            if (found == free) return code == free ? 0 : ABSENT;
            if (found == code) return ranks[slot];
        }
    }

    // A block builds it in shared memory from each thread's `codes`, whose minimum is `lowest`.
    // False if there are too many.
    template <u32 COUNT>
    DEVICE bool build(const Key (&codes)[COUNT], Key lowest) {
        __shared__ Key unranked[CAPACITY];
        for (u32 slot = threadIdx.x; slot < SLOTS; slot += blockDim.x) slots[slot] = lowest;
        if (threadIdx.x == 0) smallest = by_rank[0] = lowest, size = 1;
        __syncthreads();

        // A round adds a code a thread at most, so the table never fills.
#pragma unroll
        for (u32 i = 0; i < COUNT; ++i) {
            bool overflows = false;
            for (u32 slot = home(codes[i]); codes[i] != lowest; slot = (slot + 1) % SLOTS) {
                const Key found = atomicCAS(&slots[slot], lowest, codes[i]);
                if (found == lowest) {
                    const u32 index = atomicAdd(&size, 1u);
                    overflows = index >= CAPACITY;
                    if (!overflows) unranked[index] = codes[i];
                }
                if (found == lowest || found == codes[i]) break;
            }
            if (__syncthreads_or(overflows)) return false;
        }

        for (u32 slot = threadIdx.x; slot < SLOTS; slot += blockDim.x) {
            if (slots[slot] == lowest) continue;
            u32 rank = 1;
            for (u32 other = 1; other < size; ++other) rank += unranked[other] < slots[slot];
            ranks[slot] = rank;
            by_rank[rank] = slots[slot];
        }
        __syncthreads();
        return true;
    }
};
