// Radix sort, two bits a pass: one cub::BlockScan ranks all four digits, packed into 64 bits.
#include <cub/cub.cuh>
#include <cuda_runtime.h>

using u64 = unsigned long long;
constexpr int THREADS = 256;
constexpr int ITEMS = 8;
constexpr int TILE = THREADS * ITEMS;

// With SCATTER false, writes each tile's digit counts; with it true, reads them back scanned.
template <bool SCATTER>
__global__ void radix_pass(const unsigned* __restrict__ src, unsigned* __restrict__ dst, int* table,
                           int n, int shift) {
    using Scan = cub::BlockScan<u64, THREADS>;
    __shared__ typename Scan::TempStorage storage;
    const int first = blockIdx.x * TILE + threadIdx.x * ITEMS;
    unsigned keys[ITEMS];
    u64 mine = 0;
#pragma unroll
    for (int k = 0; k < ITEMS; k++) {
        if (first + k < n) {
            keys[k] = src[first + k];
            mine += 1ull << (16 * ((keys[k] >> shift) & 3));
        }
    }
    u64 before, total;
    Scan(storage).ExclusiveSum(mine, before, total);
    if (!SCATTER) {
        if (threadIdx.x < 4)
            table[threadIdx.x * gridDim.x + blockIdx.x] = (total >> (16 * threadIdx.x)) & 0xffff;
        return;
    }
#pragma unroll
    for (int k = 0; k < ITEMS; k++) {
        if (first + k < n) {
            int digit = (keys[k] >> shift) & 3;
            int rank = (before >> (16 * digit)) & 0xffff;
            dst[table[digit * gridDim.x + blockIdx.x] + rank] = keys[k];
            before += 1ull << (16 * digit);
        }
    }
}

extern "C" void solve(const unsigned* in, unsigned* out, int n) {
    if (n <= 0) return;
    const int tiles = (n + TILE - 1) / TILE;
    unsigned* alt;
    int *counts, *offsets;
    cudaMalloc(&alt, sizeof(unsigned) * n);
    cudaMalloc(&counts, sizeof(int) * 4 * tiles);
    cudaMalloc(&offsets, sizeof(int) * 4 * tiles);
    void* work = nullptr;
    size_t work_bytes = 0;
    cub::DeviceScan::ExclusiveSum(work, work_bytes, counts, offsets, 4 * tiles);
    cudaMalloc(&work, work_bytes);

    const unsigned* src = in;
    unsigned* dst = alt;
    for (int shift = 0; shift < 32; shift += 2) {
        radix_pass<false><<<tiles, THREADS>>>(src, dst, counts, n, shift);
        cub::DeviceScan::ExclusiveSum(work, work_bytes, counts, offsets, 4 * tiles);
        radix_pass<true><<<tiles, THREADS>>>(src, dst, offsets, n, shift);
        src = dst;
        dst = dst == alt ? out : alt;
    }
    cudaDeviceSynchronize();
    cudaFree(work);
    cudaFree(offsets);
    cudaFree(counts);
    cudaFree(alt);
}
