// Right: a radix sort of four bits a pass, with atomics, warp intrinsics and both kinds of shared
// memory.
#include "utils.h"
#include <thrust/host_vector.h>

constexpr int TILE = 256, DIGITS = 16;

__global__ void count(const unsigned* keys, int* counts, int n, int shift) {
    __shared__ int own[DIGITS];
    if (threadIdx.x < DIGITS) own[threadIdx.x] = 0;
    __syncthreads();
    const int i = blockIdx.x * TILE + threadIdx.x;
    if (i < n) atomicAdd(&own[keys[i] >> shift & 15], 1);
    __syncthreads();
    if (threadIdx.x < DIGITS) counts[threadIdx.x * gridDim.x + blockIdx.x] = own[threadIdx.x];
}

// One warp.
__global__ void scan(int* counts, int n) {
    int total = 0;
    for (int i = threadIdx.x; i - threadIdx.x < n; i += warpSize) {
        const int own = i < n ? counts[i] : 0;
        int sum = own;
        for (int gap = 1; gap < warpSize; gap *= 2) {
            const int other = __shfl_up_sync(~0u, sum, gap);
            if (threadIdx.x >= gap) sum += other;
        }
        if (i < n) counts[i] = total + sum - own;
        total += __shfl_sync(~0u, sum, 31);
    }
}

template <int WARPS>
__global__ void scatter(const unsigned* from, unsigned* to, const int* offsets, int n, int shift) {
    extern __shared__ int in_warp[];
    const int i = blockIdx.x * TILE + threadIdx.x, warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    const int digit = i < n ? from[i] >> shift & 15 : DIGITS;
    int place = 0;
    for (int d = 0; d < DIGITS; d++) {
        const unsigned same = __ballot_sync(~0u, digit == d);
        if (lane == 0) in_warp[d * WARPS + warp] = __popc(same);
        if (digit == d) place = __popc(same & ((1u << lane) - 1));
    }
    __syncthreads();
    if (i >= n) return;
    for (int w = 0; w < warp; w++) place += in_warp[digit * WARPS + w];
    to[offsets[digit * gridDim.x + blockIdx.x] + place] = from[i];
}

void solve(const unsigned* in, unsigned* out, int n) {
    const int tiles = (n + TILE - 1) / TILE;
    unsigned* spare;
    int* counts;
    checkCudaErrors(cudaMalloc((void**)&spare, n * sizeof(unsigned)));
    checkCudaErrors(cudaMalloc((void**)&counts, tiles * DIGITS * sizeof(int)));
    for (int shift = 0; shift < 32; shift += 4) {
        unsigned* to = shift % 8 ? out : spare;
        count<<<tiles, TILE>>>(in, counts, n, shift);
        scan<<<1, 32>>>(counts, tiles * DIGITS);
        scatter<TILE / 32>
            <<<tiles, TILE, DIGITS * TILE / 32 * sizeof(int)>>>(in, to, counts, n, shift);
        checkCudaErrors(cudaGetLastError());
        in = to;
    }
    checkCudaErrors(cudaFree(spare));
    checkCudaErrors(cudaFree(counts));
}
