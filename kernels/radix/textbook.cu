// Least-significant-digit radix sort as it is taught. Each pass sorts stably by one digit, starting
// with the lowest, in three steps:
//
//   count    how many keys of each digit does each tile hold? (the histogram, or upsweep)
//   scan     where does each tile's share of each digit begin? (radix/scan.cu)
//   scatter  order each tile by the digit, and write each key to its position (the downsweep)
//
// After Satish, Harris and Garland, "Designing efficient sorting algorithms for manycore GPUs"
// (2009). radix/onesweep.cu is the tuned form. The host defines THREADS and ITEMS.
#include "common/items.cuh"
#include "common/scan.cuh"

constexpr u32 TILE = THREADS * ITEMS;
constexpr u32 MAX_DIGITS = 256;

// The `bits` bits of a code from `shift` upwards.
struct Digit {
    u32 shift, bits;

    DEVICE u32 count() const { return 1u << bits; }
    DEVICE u32 of(Key code) const { return u32(code >> shift) & (count() - 1); }
};

// The histogram is digit-major: all tiles' counts of digit 0, then of digit 1, and so on. That is
// the order of the output, so its prefix sums are the output positions.
DEVICE u64 histogram_index(u32 digit) { return u64(digit) * gridDim.x + blockIdx.x; }

extern "C" __global__ void __launch_bounds__(THREADS)
    radix_count(const Key* keys, u64 len, KeyOrder order, Digit digit, u32* histogram) {
    __shared__ u32 counts[MAX_DIGITS];
    const u64 first = u64(blockIdx.x) * TILE;
    const u32 tile_len = length_within(len, first, TILE);

    // Clear the tile's histogram, which is in shared memory so that its atomics are cheap.
    for (u32 d = threadIdx.x; d < digit.count(); d += THREADS) counts[d] = 0;
    __syncthreads();

    // Count.
    for (u32 i = threadIdx.x; i < tile_len; i += THREADS)
        atomicAdd(&counts[digit.of(order.encode(keys[first + i]))], 1u);
    __syncthreads();

    // Store the counts for the scan.
    for (u32 d = threadIdx.x; d < digit.count(); d += THREADS)
        histogram[histogram_index(d)] = counts[d];
}
EXPORT_KERNEL(radix_count, THREADS, 0)

// The split operation: moves the items whose `bit` is 0 before those whose bit is 1, and keeps each
// group's order. Each thread takes ITEMS neighbours. ITEMS is odd, which avoids bank conflicts when
// a warp loads them.
DEVICE void split(SharedItems<TILE>& tile, BlockScan<u32>& scan, u32 bit) {
    // Load this thread's items, and count their ones.
    const u32 first = threadIdx.x * ITEMS;
    Item items[ITEMS];
    u32 ones = 0;
#pragma unroll
    for (u32 i = 0; i < ITEMS; ++i) {
        items[i] = tile.get(first + i);
        ones += items[i].key >> bit & 1;
    }

    // Scan the counts. The scan's barrier also keeps the writes below after every thread's reads.
    const u32 ones_before = scan.exclusive_sum(ones);
    u32 next_zero = first - ones_before;
    u32 next_one = TILE - scan.total() + ones_before;

    // Scatter.
#pragma unroll
    for (u32 i = 0; i < ITEMS; ++i)
        tile.put(items[i].key >> bit & 1 ? next_one++ : next_zero++, items[i]);
    __syncthreads();
}

extern "C" __global__ void __launch_bounds__(THREADS)
    radix_scatter(Columns in, Columns out, u64 len, KeyOrder order, Digit digit,
                  const u32* offsets) {
    __shared__ SharedItems<TILE> tile;
    __shared__ BlockScan<u32> scan;
    __shared__ u32 tile_to_output[MAX_DIGITS];
    const u64 first = u64(blockIdx.x) * TILE;
    const u32 tile_len = length_within(len, first, TILE);

    // Load. Padding starts last and the splits are stable, so it stays behind every real key.
    for (u32 i = threadIdx.x; i < TILE; i += THREADS)
        tile.put(i, i < tile_len ? in.load(first + i, order) : Item{LAST_CODE, {}});
    __syncthreads();

    // Sort the tile by the digit, with one split for each bit, lowest first.
    for (u32 bit = 0; bit < digit.bits; ++bit) split(tile, scan, digit.shift + bit);

    // Find each digit's offset. The thread with a digit's first key subtracts that key's index in
    // the tile from its position in the output. A negative difference wraps around, and the
    // addition below wraps it back.
    for (u32 i = threadIdx.x; i < tile_len; i += THREADS) {
        const u32 d = digit.of(tile.key(i));
        if (i == 0 || d != digit.of(tile.key(i - 1)))
            tile_to_output[d] = offsets[histogram_index(d)] - i;
    }
    __syncthreads();

    // Scatter. Keys with the same digit are now neighbours, and go to neighbouring positions, so
    // the stores are coalesced. That is the reason for sorting the tile first.
    for (u32 i = threadIdx.x; i < tile_len; i += THREADS) {
        const Item item = tile.get(i);
        const u32 position = tile_to_output[digit.of(item.key)] + i;
        if (position < len) out.store(position, item, order);
    }
}
EXPORT_KERNEL(radix_scatter, THREADS, 0)
