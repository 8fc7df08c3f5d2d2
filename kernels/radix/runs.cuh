// From counts to runs: the second half of the counting sort.
#pragma once
#include "common/scan.cuh"
#include "common/stream_keys.cuh"

// True in the one block that calls this last. That block then sees what all others wrote before.
DEVICE bool is_last_block(u32* blocks_done) {
    __syncthreads();
    bool last = false;
    if (threadIdx.x == 0) {
        __threadfence();
        last = atomicAdd(blocks_done, 1u) == gridDim.x - 1;
        __threadfence();
    }
    return __syncthreads_or(last);
}

// One block scans `runs` counts and calls `found(run, start, count)` for each. `counts` must be
// aligned, and readable up to a multiple of four.
template <class Count, class Found>
DEVICE void find_runs(const Count* counts, u32 runs, Found found) {
    struct alignas(16) Four {
        Count counts[4];
    };
    __shared__ BlockScan<Count> scans[2];
    const auto load = [&](u32 first) {
        return first < runs ? *reinterpret_cast<const Four*>(counts + first) : Four{};
    };
    Four next = load(4 * threadIdx.x);
    Count earlier_rounds = 0;
    for (u32 round = 0; round * 4 * blockDim.x < runs; ++round) {
        const u32 first = 4 * (round * blockDim.x + threadIdx.x);
        const Four own = next;
        next = load(first + 4 * blockDim.x);
        auto& scan = scans[round % 2];
        Count start = earlier_rounds + scan.exclusive_sum(own.counts[0] + own.counts[1] +
                                                          own.counts[2] + own.counts[3]);
        earlier_rounds += scan.total();
#pragma unroll
        for (u32 i = 0; i < 4; ++i) {
            if (first + i < runs) found(first + i, start, own.counts[i]);
            start += own.counts[i];
        }
    }
}

// Follows rising positions through the runs. Run `r` covers `starts[r]` to `starts[r + 1]`.
template <class Count>
struct RunFinder {
    const Count* starts;
    u32 runs, run;
    Count end;

    // The whole warp finds the run of one position, trying 32 runs at a time.
    DEVICE void start_at(Count position) {
        for (u32 candidates = runs; candidates > 1;) {
            candidates = (candidates + WARP - 1) / WARP;
            const u32 tried = run + lane_index() * candidates;
            run +=
                (__popc(__ballot_sync(ALL_LANES, tried < runs && starts[tried] <= position)) - 1) *
                candidates;
        }
    }

    DEVICE void move_to(Count position) {
        if (position < end) return;
        // The run is usually near: gallop past it, then halve the step.
        u32 step = 1;
        for (; run + step < runs && starts[run + step] <= position; step *= 2) run += step;
        while (step /= 2)
            if (run + step < runs && starts[run + step] <= position) run += step;
        end = starts[run + 1];
    }
};

// The whole grid writes `key_of(r)` over each run `r`. Each warp takes one stretch of the array.
template <class Count, class KeyOf>
DEVICE void fill_runs(Key* keys, u64 len, const Count* starts, u32 runs, KeyOf key_of) {
    constexpr u32 WIDTH = KeyVector::WIDTH;
    RunFinder<Count> finder{starts, runs, 0, 0};
    const auto key_at = [&](u64 position) {
        finder.move_to(position);
        return key_of(finder.run);
    };
    const u64 thread = grid_thread_index(), warps = u64(gridDim.x) * blockDim.x / WARP;
    const u64 head = KeyVector::head(keys, len), vectors = (len - head) / WIDTH;
    const u64 stretch = (vectors / (warps * WARP) + 1) * WARP, first = thread / WARP * stretch;

    finder.start_at(smaller(first * WIDTH, len - 1));
    if (thread < head) keys[thread] = key_at(thread);
    for (u64 i = first + lane_index(); i < smaller(first + stretch, vectors); i += WARP) {
        const u64 position = head + i * WIDTH;
        const Key key = key_at(position);
        const bool one_run = position + WIDTH <= finder.end;
        KeyVector vector;
#pragma unroll
        for (u32 j = 0; j < WIDTH; ++j) vector.keys[j] = key;
        if (!one_run) {
#pragma unroll
            for (u32 j = 1; j < WIDTH; ++j) vector.keys[j] = key_at(position + j);
        }
        *reinterpret_cast<KeyVector*>(keys + position) = vector;
    }
    const u64 in_tail = head + vectors * WIDTH + thread;
    if (in_tail < len) keys[in_tail] = key_at(in_tail);
}
