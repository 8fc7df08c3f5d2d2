// Four-bit radix sort of 64-bit keys. A cooperative-groups tile of 32 owns a chunk, lane d keeps
// the counter of digit d, and inline PTX gives the digit and the lane mask.
#include <cooperative_groups.h>
#include <cooperative_groups/scan.h>
#include <utility>

namespace cg = cooperative_groups;
using Key = unsigned long long;

constexpr int CHUNK = 2048, TILES_PER_BLOCK = 4;

template <class T>
struct DeviceArray {
    T* p = nullptr;
    explicit DeviceArray(size_t count) { cudaMalloc(&p, count * sizeof(T)); }
    ~DeviceArray() { cudaFree(p); }
};

__device__ inline int digit_of(Key key, int shift) {
    Key field;
    asm("bfe.u64 %0, %1, %2, 4;" : "=l"(field) : "l"(key), "r"(shift));
    return static_cast<int>(field);
}

__device__ inline unsigned lanes_below() {
    unsigned mask;
    asm("mov.u32 %0, %%lanemask_lt;" : "=r"(mask));
    return mask;
}

template <bool Move>
__global__ void walk(const Key* src, Key* dst, int n, int shift, int* table, int chunks) {
    auto tile = cg::tiled_partition<32>(cg::this_thread_block());
    const int chunk = blockIdx.x * TILES_PER_BLOCK + tile.meta_group_rank();
    const int lane = tile.thread_rank();
    if (chunk >= chunks) return;
    int counter = Move && lane < 16 ? table[lane * chunks + chunk] : 0;
    for (int row = chunk * CHUNK; row < min(n, (chunk + 1) * CHUNK); row += 32) {
        const bool live = row + lane < n;
        const Key key = live ? src[row + lane] : 0;
        const int digit = digit_of(key, shift);
        unsigned like_my_key = tile.ballot(live), like_my_lane = like_my_key;
        for (int b = 0; b < 4; ++b) {
            const unsigned ones = tile.ballot(digit >> b & 1);
            like_my_key &= digit >> b & 1 ? ones : ~ones;
            like_my_lane &= lane >> b & 1 ? ones : ~ones;
        }
        if constexpr (Move) {
            const int start = tile.shfl(counter, digit);
            if (live) dst[start + __popc(like_my_key & lanes_below())] = key;
        }
        counter += __popc(like_my_lane);
    }
    if (!Move && lane < 16) table[lane * chunks + chunk] = counter;
}

__global__ void scan_table(int* table, int cells) {
    auto tile = cg::tiled_partition<16>(cg::this_thread_block());
    int carry = 0;
    for (int i = tile.thread_rank(); i < cells; i += 16) { // cells is a multiple of 16
        const int mine = table[i], through = cg::inclusive_scan(tile, mine);
        table[i] = carry + through - mine;
        carry += tile.shfl(through, 15);
    }
}

void psort(int n, unsigned long long* data) {
    const int chunks = (n + CHUNK - 1) / CHUNK;
    const int blocks = (chunks + TILES_PER_BLOCK - 1) / TILES_PER_BLOCK;
    DeviceArray<Key> a(n), b(n);
    DeviceArray<int> table(16 * chunks);
    cudaMemcpy(a.p, data, n * sizeof(Key), cudaMemcpyHostToDevice);
    for (int shift = 0; shift < 64; shift += 4) {
        walk<false><<<blocks, 32 * TILES_PER_BLOCK>>>(a.p, b.p, n, shift, table.p, chunks);
        scan_table<<<1, 16>>>(table.p, 16 * chunks);
        walk<true><<<blocks, 32 * TILES_PER_BLOCK>>>(a.p, b.p, n, shift, table.p, chunks);
        std::swap(a.p, b.p);
    }
    cudaMemcpy(data, a.p, n * sizeof(Key), cudaMemcpyDeviceToHost);
}
