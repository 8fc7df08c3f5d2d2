// The stable path of `radix`: radix/onesweep.cu in a single launch that looks at the data. Sorted
// input is left alone, and a pass whose digit is the same in every key is skipped.
//
// The work is a numbered list: the parts of the histogram, then the tiles of each pass. Blocks draw
// tickets for it in order. A phase starts once all earlier tickets are done, and each of those is
// held by a running block, so nothing depends on how many blocks are resident.
#include "radix/hybrid/path.cuh"
#include "radix/sweep_tile.cuh"

union Shared {
    DigitCounter<COPIES> counter;
    TileSweeper sweeper;
};

// Lives in shared memory. Every thread of the block calls each function.
struct Tickets {
    u32 drawn, unreported;

    DEVICE u32 draw(SweepState* state) {
        __syncthreads();
        if (threadIdx.x == 0) drawn = atomicAdd(&state->tickets[0], 1u);
        __syncthreads();
        return drawn;
    }

    DEVICE void finish() {
        if (threadIdx.x == 0) ++unreported;
    }

    // Reports this block's finished tickets, and waits for all below `first`. It follows a `draw`,
    // whose barrier puts the whole block's writes before the fence.
    DEVICE void await(SweepState* state, u32 first) {
        if (threadIdx.x == 0) {
            __threadfence();
            if (unreported) atomicAdd(&state->tickets_done, unreported);
            unreported = 0;
            while (load_flag(&state->tickets_done) < first) {
            }
            __threadfence();
        }
        __syncthreads();
    }
};

// A mask of the passes to run. Their number has the parity of all the passes', so that the host
// knows where the result will lie: a pass on a constant digit is a copy.
DEVICE u32 passes_needed(const SweepState* state, u64 len, SortedBits bits) {
    const bool stays_in_input = bits.passes() % 2 == 0;
    const u32 all = (1u << bits.passes()) - 1;
    if (!state->descends && stays_in_input) return 0;
    Position totals[MAX_PASSES];
#pragma unroll
    for (u32 pass = 0; pass < MAX_PASSES; ++pass)
        totals[pass] = state->totals[pass][threadIdx.x % DIGITS];
    u32 needed = all;
#pragma unroll
    for (u32 pass = 0; pass < MAX_PASSES; ++pass)
        if (__syncthreads_or(totals[pass] == len)) needed &= ~(1u << pass);
    const u32 skipped = all & ~needed;
    return __popc(skipped) % 2 ? needed | (skipped & -skipped) : needed;
}

// With a `path`, it runs only if the hybrid sort has given up.
extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    adaptive_sweep(Columns input, Columns spare, u64 len, KeyOrder order, SortedBits bits,
                   SweepState* state, Position* even_look_back, Position* odd_look_back,
                   const Path* path) {
    __shared__ Tickets tickets;
    auto& shared = dynamic_shared<Shared>();
    await_previous_kernel();
    if (path && *path != Path::SWEEP) return;
    if (threadIdx.x == 0) tickets.unreported = 0;

    const u32 parts = gridDim.x;
    u32 ticket = tickets.draw(state);
    for (; ticket < parts; ticket = tickets.draw(state)) {
        shared.counter.clear();
        const bool descends = shared.counter.count(input.keys, len, ticket, parts, order, bits);
        if (__syncthreads_or(descends) && threadIdx.x == 0) store_flag(&state->descends, 1u);
        shared.counter.add_to(state->totals);
        clear_look_back(even_look_back, len, ticket, parts);
        tickets.finish();
    }
    tickets.await(state, parts);

    const u32 tiles = tile_count(len);
    u32 remaining = passes_needed(state, len, bits);
    for (u32 done = 0; remaining; ++done) {
        const u32 first = parts + done * tiles, pass = __ffs(remaining) - 1;
        remaining &= remaining - 1;
        if (done) tickets.await(state, first);
        for (; ticket < first + tiles; ticket = tickets.draw(state)) {
            const bool odd = done % 2;
            const Pass own{odd ? spare : input,
                           odd ? input : spare,
                           bits.digit(pass),
                           done == 0,
                           remaining == 0,
                           state->totals[pass],
                           odd ? odd_look_back : even_look_back,
                           odd ? even_look_back : odd_look_back};
            shared.sweeper.sweep(own, ticket - first, len, order);
            tickets.finish();
        }
    }
}
EXPORT_KERNEL(adaptive_sweep, THREADS, sizeof(Shared))
