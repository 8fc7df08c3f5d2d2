// The second half of the counting sort in radix/counting.cu. In the sorted array, the copies of
// each key form a *run*. A scan of the counts says where each run starts, and the runs are then
// written.
#pragma once
#include "common/scan.cuh"
#include "common/stream_keys.cuh"

// Returns true in the one block of the grid that calls this last. The fences let that block see all
// that the others wrote before their calls, so it can continue their work without another launch.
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

// One block scans `runs` counts, and calls `found(run, start, count)` for each. Threads load four
// counts at a time, so `counts` must be aligned to 16 bytes, and readable up to a multiple of four.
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
        // Load the next round's counts early, so that the scan hides their latency.
        const u32 first = 4 * (round * blockDim.x + threadIdx.x);
        const Four own = next;
        next = load(first + 4 * blockDim.x);

        // Scan. The rounds take turns with two BlockScans, which saves a barrier between them.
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

// Finds the run that holds each of a thread's positions, which must come in rising order. Run `r`
// covers the positions from `starts[r]` up to `starts[r + 1]`. `run` is the current one, and `end`
// is where it ends.
template <class Count>
struct RunFinder {
    const Count* starts;
    u32 runs, run;
    Count end;

    // Finds the run of the warp's first position. All lanes must call it, and test 32 runs at a
    // time.
    DEVICE void start_at(Count position) {
        for (u32 candidates = runs; candidates > 1;) {
            candidates = (candidates + WARP - 1) / WARP;
            const u32 tried = run + lane_index() * candidates;
            run +=
                (__popc(__ballot_sync(ALL_LANES, tried < runs && starts[tried] <= position)) - 1) *
                candidates;
        }
    }

    // Advances to the run that holds `position`.
    DEVICE void move_to(Count position) {
        if (position < end) return;
        // That run is usually near, so gallop: double the step until it overshoots, then halve it.
        u32 step = 1;
        for (; run + step < runs && starts[run + step] <= position; step *= 2) run += step;
        while (step /= 2)
            if (run + step < runs && starts[run + step] <= position) run += step;
        end = starts[run + 1];
    }
};

// Fills each run `r` with the key `key_of(r)`. The whole grid calls it. The work is divided by
// position and not by run, so each warp writes an equal stretch however uneven the runs are.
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

    // Find the warp's first run, and write the keys that come before the first aligned vector.
    finder.start_at(smaller(first * WIDTH, len - 1));
    if (thread < head) keys[thread] = key_at(thread);

    // Write 16-byte vectors, coalesced. Most lie within one run, and so need only one lookup.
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

    // Write the keys that come after the last whole vector.
    const u64 in_tail = head + vectors * WIDTH + thread;
    if (in_tail < len) keys[in_tail] = key_at(in_tail);
}
