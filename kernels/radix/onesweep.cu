// Least-significant-digit radix sort, tuned. Against radix/textbook.cu:
//
//   - One kernel counts every digit of every pass, since totals do not depend on the keys' order.
//   - A pass is one kernel, which reads and writes each key once: look-back replaces the scan.
//   - A tile is ordered by all 8 bits at once, with warp ballots, not by 8 splits.
//
// After Adinets and Merrill, "Onesweep: a faster least significant digit radix sort for GPUs"
// (2022). The host defines the tile (THREADS, ITEMS, BLOCKS_PER_SM), the histogram's COPIES, and
// POSITION_BYTES, which is 8 for arrays too long for a 4-byte look-back word.
#include "common/scan.cuh"
#include "common/stream_keys.cuh"
#include "radix/look_back.cuh"

using Position = Unsigned<POSITION_BYTES>;

constexpr u32 DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS, PASSES = KEY_BITS / DIGIT_BITS;
constexpr u32 TILE = THREADS * ITEMS, WARPS = THREADS / WARP;
constexpr u32 HISTOGRAM_THREADS = 1024;
#ifndef WINDOW
constexpr u32 WINDOW = 8;
#endif
static_assert(THREADS >= DIGITS, "one thread looks after each digit");

DEVICE u32 digit_of(Key code, u32 shift) { return u32(code >> shift) % DIGITS; }

// Zeroed by the host before each sort.
struct Totals {
    Position of_digit[PASSES][DIGITS];
    u32 tiles_started[PASSES];
};

// Lanes count in different copies, which spreads a warp's atomics over the banks.
struct HistogramShared {
    u32 counts[PASSES * DIGITS][COPIES];
};

extern "C" __global__ void __launch_bounds__(HISTOGRAM_THREADS)
    onesweep_histogram(const Key* keys, u64 len, KeyOrder order, Totals* totals,
                       Position* look_back) {
    auto& counts = dynamic_shared<HistogramShared>().counts;
    for (u32 i = threadIdx.x; i < PASSES * DIGITS * COPIES; i += HISTOGRAM_THREADS)
        counts[i / COPIES][i % COPIES] = 0;
    await_previous_kernel();
    __syncthreads();

    for_each_key(keys, len, [&](Key bits) {
        const Key code = order.encode(bits);
#pragma unroll
        for (u32 pass = 0; pass < PASSES; ++pass)
            atomicAdd(
                &counts[pass * DIGITS + digit_of(code, pass * DIGIT_BITS)][threadIdx.x % COPIES],
                1u);
    });
    __syncthreads();

    for (u32 i = threadIdx.x; i < PASSES * DIGITS; i += HISTOGRAM_THREADS) {
        Position sum = 0;
        for (u32 copy = 0; copy < COPIES; ++copy) sum += counts[i][(threadIdx.x + copy) % COPIES];
        if (sum) atomicAdd(&totals->of_digit[i / DIGITS][i % DIGITS], sum);
    }

    // Clear the first pass's look-back table. Each pass clears the next one's.
    const u64 words = (len + TILE - 1) / TILE * DIGITS;
    for (u64 i = grid_thread_index(); i < words; i += u64(gridDim.x) * HISTOGRAM_THREADS)
        look_back[i] = 0;
}
EXPORT_KERNEL(onesweep_histogram, HISTOGRAM_THREADS, sizeof(HistogramShared))

struct PassShared {
    SharedItems<TILE> ordered;
    // First each warp's count of each digit, then where its next key of that digit goes.
    u32 slots[WARPS][DIGITS];
    Position tile_to_output[DIGITS];
    BlockScan<u32> scan;
    BlockScan<Position> first_tile_scan;
    u32 tile, shift;
};

// Calls `step(i, index)` for each of a thread's items that lies below `len`. A full tile, the
// usual case, takes no bounds checks.
template <u32 STRIDE, class Step>
DEVICE void for_each_item(u32 first, u32 len, Step step) {
    if (len == TILE) {
#pragma unroll
        for (u32 i = 0; i < ITEMS; ++i) step(i, first + i * STRIDE);
    } else {
#pragma unroll
        for (u32 i = 0; i < ITEMS; ++i)
            if (first + i * STRIDE < len) step(i, first + i * STRIDE);
    }
}

// Gives each lane the next free place of its digit, lower lanes first, which keeps the sort stable.
DEVICE u32 take_slot(u32* warp_slots, u32 digit) {
    const u32 peers = lanes_with_digit<DIGIT_BITS>(digit);
    const u32 up_to_me = (2u << lane_index()) - 1;
    const u32 next = warp_slots[digit] + __popc(peers & up_to_me);
    __syncwarp();
    if ((peers & ~up_to_me) == 0) warp_slots[digit] = next;
    __syncwarp();
    return next - 1;
}

// Between passes the arrays hold codes: only the first pass encodes and only the last decodes.
extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    onesweep_pass(Columns in, Columns out, u64 len, KeyOrder order, u32 pass, Totals* totals,
                  Position* look_back, Position* next_look_back) {
    auto& shared = dynamic_shared<PassShared>();
    u32* warp_slots = shared.slots[warp_index()];
    const u32 shift = pass * DIGIT_BITS, my_digit = threadIdx.x;
    const bool has_digit = my_digit < DIGITS;

    // Take the next tile.
    for (u32 digit = lane_index(); digit < DIGITS; digit += WARP) warp_slots[digit] = 0;
    await_previous_kernel();
    if (threadIdx.x == 0) {
        shared.tile = atomicAdd(&totals->tiles_started[pass], 1u);
        shared.shift = shift;
    }
    __syncthreads();
    const u32 tile = shared.tile, tile_len = length_within(len, u64(tile) * TILE, TILE);
    const LookBack<Position, DIGITS> chain{look_back + my_digit, tile};
    in = in.from(u64(tile) * TILE);

    // Load: each warp takes a contiguous stretch. Padding is last in the tile and stays last.
    const u32 first = warp_index() * WARP * ITEMS + lane_index();
    const Key padding = pass == 0 ? order.decode(LAST_CODE) : LAST_CODE;
    Item items[ITEMS];
#pragma unroll
    for (u32 i = 0; i < ITEMS; ++i) items[i] = {padding, {}};
    for_each_item<WARP>(first, tile_len, [&](u32 i, u32 index) { items[i].key = in.keys[index]; });
    if constexpr (HAS_VALUES)
        for_each_item<WARP>(first, tile_len,
                            [&](u32 i, u32 index) { items[i].value = in.values[index]; });
    if (pass == 0) {
#pragma unroll
        for (u32 i = 0; i < ITEMS; ++i) items[i].key = order.encode(items[i].key);
    }

    // Count, and publish the counts before the slow ranking, so that later tiles need not wait.
#pragma unroll
    for (u32 i = 0; i < ITEMS; ++i) atomicAdd(&warp_slots[digit_of(items[i].key, shift)], 1u);
    __syncthreads();
    u32 count = 0;
    if (has_digit) {
#pragma unroll
        for (u32 warp = 0; warp < WARPS; ++warp) count += shared.slots[warp][my_digit];
        if (tile != 0) chain.publish_count(count);
        next_look_back[u64(tile) * DIGITS + my_digit] = 0;
    }

    // The first tile starts each digit's chain at the number of keys with a smaller digit.
    Position before = 0;
    if (tile == 0) {
        before =
            shared.first_tile_scan.exclusive_sum(has_digit ? totals->of_digit[pass][my_digit] : 0);
        if (has_digit) chain.publish_total(before + count);
    }

    // Turn the counts into places in the ordered tile: by digit, then by warp.
    const u32 digit_start = shared.scan.exclusive_sum(count);
    if (has_digit) {
        u32 place = digit_start;
#pragma unroll
        for (u32 warp = 0; warp < WARPS; ++warp) {
            const u32 warp_count = shared.slots[warp][my_digit];
            shared.slots[warp][my_digit] = place;
            place += warp_count;
        }
    }
    __syncthreads();

    // Order the tile in shared memory. Reading the shift afresh makes the compiler work out the
    // digits again; keeping them since the count would spill registers.
    const u32 same_shift = shared.shift;
#pragma unroll
    for (u32 i = 0; i < ITEMS; ++i)
        shared.ordered.put(take_slot(warp_slots, digit_of(items[i].key, same_shift)), items[i]);

    // Learn where this tile's run of each digit goes.
    if (has_digit) {
        if (tile != 0) {
            before = chain.total_before<WINDOW>();
            chain.publish_total(before + count);
        }
        shared.tile_to_output[my_digit] = before - digit_start;
    }
    __syncthreads();

    // Store: neighbouring threads write neighbouring places.
    const auto store = [&](auto finish) {
        for_each_item<THREADS>(threadIdx.x, tile_len, [&](u32, u32 index) {
            const Item item = shared.ordered.get(index);
            const Position place = shared.tile_to_output[digit_of(item.key, shift)] + index;
            out.keys[place] = finish(item.key);
            if constexpr (HAS_VALUES) out.values[place] = item.value;
        });
    };
    if (pass == PASSES - 1)
        store([&](Key code) { return order.decode(code); });
    else
        store([](Key code) { return code; });
}
EXPORT_KERNEL(onesweep_pass, THREADS, sizeof(PassShared))
