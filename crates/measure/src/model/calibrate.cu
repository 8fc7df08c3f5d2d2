// The microbenchmarks of `compare calibrate`. Each keeps one resource of the GPU busy for `rounds`
// rounds, and none of them sorts. The host defines THREADS, STEPS and ALL_SHARED_BYTES.
//
// Every word of `memory` starts as 0x01010101. A compiler drops work whose result nothing uses, so
// each kernel leaves its result in `sink`.
#include "common/base.cuh"
#include "common/intrinsics.cuh"

#define BENCHMARK(name)                                                                            \
    extern "C" __global__ void name([[maybe_unused]] u32* memory, [[maybe_unused]] u32 size,       \
                                    [[maybe_unused]] u32 rounds, u32* sink)

// Stores a result only if it is an unlikely one, so that many threads can have one `sink`.
DEVICE void keep(u32 result, u32* sink) {
    if (result == 0x5EEDF00Du) atomicAdd(sink, 1u);
}

// The cost of a launch, and of starting a block.
BENCHMARK(idle) { keep(size, sink); }
EXPORT_KERNEL(idle, THREADS, 0)

// A block takes all of a multiprocessor's shared memory, so the next must wait for its place.
BENCHMARK(idle_alone) { keep(size, sink); }
EXPORT_KERNEL(idle_alone, WARP, ALL_SHARED_BYTES)

// A step is three instructions: a multiply-add, a maximum and an exclusive or. Four of them are
// independent of each other.
BENCHMARK(issue) {
    u32 words[4] = {threadIdx.x, threadIdx.x + size, threadIdx.x * size, threadIdx.x - size};
    for (u32 round = 0; round < rounds; ++round)
#pragma unroll
        for (u32 step = 0; step < STEPS; ++step) {
            u32& word = words[step % 4];
            word = larger(word * word + size, size) ^ rounds;
        }
    keep(words[0] + words[1] + words[2] + words[3], sink);
}
EXPORT_KERNEL(issue, THREADS, 0)

// A step is one multiply-add, which needs the last one's result.
BENCHMARK(depend) {
    u32 word = threadIdx.x;
    for (u32 round = 0; round < rounds; ++round)
#pragma unroll
        for (u32 step = 0; step < STEPS; ++step) word = word * word + size;
    keep(word, sink);
}
EXPORT_KERNEL(depend, WARP, 0)

// A step is one load from shared memory, with no bank conflict.
BENCHMARK(read_shared) {
    __shared__ u32 table[STEPS * WARP];
    for (u32 index = threadIdx.x; index < STEPS * WARP; index += THREADS) table[index] = index;
    __syncthreads();
    const volatile u32* column = table + lane_index();
    u32 sum = 0;
    for (u32 round = 0; round < rounds; ++round)
#pragma unroll
        for (u32 step = 0; step < STEPS; ++step) sum += column[step * WARP];
    keep(sum, sink);
}
EXPORT_KERNEL(read_shared, THREADS, 0)

// A step is one load from shared memory, which gives the offset of the next.
BENCHMARK(chase_shared) {
    __shared__ u32 offsets[WARP];
    offsets[threadIdx.x] = (threadIdx.x + size) % WARP * sizeof(u32);
    __syncthreads();
    u32 offset = threadIdx.x * sizeof(u32);
    for (u32 round = 0; round < rounds; ++round)
#pragma unroll
        for (u32 step = 0; step < STEPS; ++step) offset = at_byte(offsets, offset);
    keep(offset + size, sink);
}
EXPORT_KERNEL(chase_shared, WARP, 0)

// A step is one load that goes past L1, and that gives the distance to the next. `size` is a power
// of two and the distance is odd, so no line of 128 bytes comes again until all `size` have. A
// launch goes on where the last one stopped.
BENCHMARK(chase_global) {
    if (threadIdx.x != 0) return;
    u32 line = sink[1];
    for (u32 step = 0; step < rounds * STEPS; ++step)
        line += load_flag(memory + u64(line & (size - 1)) * WARP);
    sink[1] = line;
}
EXPORT_KERNEL(chase_global, WARP, 0)

// A round copies `size` words of 8 bytes to just behind themselves, past L1. A thread has four
// loads in flight, and `size` is a multiple of a block's share.
BENCHMARK(copy_in_l2) {
    u64* const from = reinterpret_cast<u64*>(memory) + u64(blockIdx.x) * 4 * THREADS + threadIdx.x;
    for (u32 round = 0; round < rounds; ++round) {
        u64 words[4];
#pragma unroll
        for (u32 i = 0; i < 4; ++i) words[i] = load_flag(from + i * THREADS);
#pragma unroll
        for (u32 i = 0; i < 4; ++i) store_flag(from + size + i * THREADS, words[i]);
    }
    keep(size, sink);
}
EXPORT_KERNEL(copy_in_l2, THREADS, 0)

// A round is one store of each thread, to a random one of `size` lines of 128 bytes. `size` is a
// power of two.
BENCHMARK(scatter) {
    for (u32 round = 0; round < rounds; ++round) {
        const u32 line = (u32(grid_thread_index()) + round * 7919) * 0x9E3779B9u >> 7 & (size - 1);
        store_flag(memory + line * WARP + round % WARP, 0x01010101u);
    }
    keep(size, sink);
}
EXPORT_KERNEL(scatter, THREADS, 0)

// A round is one atomic operation of each block, and all are on one word.
BENCHMARK(contend) {
    if (threadIdx.x != 0) return;
    for (u32 round = 0; round < rounds; ++round) atomicAdd(sink, size);
}
EXPORT_KERNEL(contend, WARP, 0)
