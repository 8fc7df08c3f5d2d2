// The stable path of `radix`: radix/onesweep.cu in a single launch that looks at the data. Sorted
// input is left alone, and a pass whose digit is the same in every key is skipped.
//
// The work is a numbered list: the parts of the histogram, then the tiles of each pass. Blocks draw
// tickets for it in order. A phase starts once all earlier tickets are done, and each of those is
// held by a running block, so nothing depends on how many blocks are resident.
#include "radix/sweep_tile.cuh"

union Shared {
    DigitCounter<COPIES> counter;
    TileSweeper sweeper;
};

// Where this block is in the list. It lives in shared memory, and every thread calls each function.
struct Tickets {
    u32 drawn, unreported;
    // The current pass is the lowest bit of `remaining`, and its tickets start at `first`.
    u32 remaining, passes_done, first;

    // Counts the ticket in hand as finished, and draws another.
    DEVICE void draw(SweepState* state, bool finished_one) {
        __syncthreads();
        if (threadIdx.x == 0) {
            drawn = atomicAdd(&state->tickets[0], 1u);
            unreported = finished_one ? unreported + 1 : 0;
        }
        __syncthreads();
    }

    // Reports this block's finished tickets, and waits for all before the next pass's. The barrier
    // puts the whole block's writes before the fence.
    DEVICE void start_pass(SweepState* state, u32 first_ticket, u32 done) {
        __syncthreads();
        if (threadIdx.x == 0) {
            first = first_ticket, passes_done = done;
            if (done) remaining &= remaining - 1;
            __threadfence();
            if (unreported) atomicAdd(&state->tickets_done, unreported);
            unreported = 0;
            while (load_flag(&state->tickets_done) < first_ticket) {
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

// Given `only_if`, it runs only if that flag is set: by a sample sort that has given up.
extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    adaptive_sweep(Columns input, Columns spare, u64 len, KeyOrder order, SortedBits bits,
                   SweepState* state, Position* even_look_back, Position* odd_look_back,
                   const u32* only_if) {
    __shared__ Tickets tickets;
    auto& shared = dynamic_shared<Shared>();
    await_previous_kernel();
    if (only_if && !*only_if) return;

    const u32 parts = gridDim.x;
    for (tickets.draw(state, false); tickets.drawn < parts; tickets.draw(state, true)) {
        shared.counter.clear();
        const bool descends =
            shared.counter.count(input.keys, len, tickets.drawn, parts, order, bits);
        if (__syncthreads_or(descends) && threadIdx.x == 0) store_flag(&state->descends, 1u);
        shared.counter.add_to(state->totals);
        clear_look_back(even_look_back, len, tickets.drawn, parts);
    }
    tickets.start_pass(state, parts, 0);
    const u32 needed = passes_needed(state, len, bits);
    if (!needed) return;
    if (threadIdx.x == 0) tickets.remaining = needed;
    __syncthreads();

    const auto is_last_pass = [&] { return __popc(tickets.remaining) == 1; };
    const auto current = [&] {
        const u32 pass = __ffs(tickets.remaining) - 1;
        const bool odd = tickets.passes_done % 2;
        return Pass{odd ? spare : input,
                    odd ? input : spare,
                    bits.digit(pass),
                    tickets.passes_done == 0,
                    is_last_pass(),
                    state->totals[pass],
                    odd ? odd_look_back : even_look_back,
                    odd ? even_look_back : odd_look_back,
                    tickets.drawn - tickets.first};
    };
    for (const u32 tiles = tile_count(len);;) {
        for (; tickets.drawn < tickets.first + tiles; tickets.draw(state, true))
            shared.sweeper.sweep(current, len, order);
        if (is_last_pass()) return;
        tickets.start_pass(state, tickets.first + tiles, tickets.passes_done + 1);
    }
}
EXPORT_KERNEL(adaptive_sweep, THREADS, sizeof(Shared))
