// Two-bit radix sort. Warps count with __reduce_add_sync on packed bytes, and the last block to
// finish counting scans every block's counts.
#include <cuda_runtime.h>

const int BLOCK = 1024;
const unsigned ALL = 0xffffffffu;

__device__ unsigned blocksDone = 0;

__device__ unsigned inclusiveScan(unsigned x) {
    for (int d = 1; d < 32; d *= 2) {
        unsigned y = __shfl_up_sync(ALL, x, d);
        if ((threadIdx.x & 31) >= d) x += y;
    }
    return x;
}

__global__ void countDigits(const unsigned* keys, int n, int shift, volatile unsigned* table) {
    __shared__ unsigned sums[4];
    __shared__ bool amLast;
    int t = threadIdx.x, lane = t & 31, i = blockIdx.x * BLOCK + t;
    if (t < 4) sums[t] = 0;
    __syncthreads();
    unsigned packed = __reduce_add_sync(ALL, i < n ? 1u << 8 * ((keys[i] >> shift) & 3) : 0u);
    if (lane < 4) atomicAdd(&sums[lane], (packed >> 8 * lane) & 255);
    __syncthreads();
    if (t == 0) {
        for (int d = 0; d < 4; d++) table[d * gridDim.x + blockIdx.x] = sums[d];
        __threadfence();
        // atomicInc wraps to zero, ready for the next launch.
        amLast = atomicInc(&blocksDone, gridDim.x - 1) == gridDim.x - 1;
        __threadfence();
    }
    __syncthreads();
    if (!amLast || t >= 32) return;
    unsigned carry = 0;
    for (int base = 0, cells = 4 * gridDim.x; base < cells; base += 32) {
        unsigned x = base + t < cells ? table[base + t] : 0;
        unsigned scanned = inclusiveScan(x);
        if (base + t < cells) table[base + t] = carry + scanned - x;
        carry += __shfl_sync(ALL, scanned, 31);
    }
}

__global__ void moveKeys(const unsigned* keys, unsigned* sorted, int n, int shift,
                         const unsigned* table) {
    __shared__ unsigned warpStart[4][32];
    int lane = threadIdx.x & 31, warp = threadIdx.x / 32, i = blockIdx.x * BLOCK + threadIdx.x;
    unsigned key = i < n ? keys[i] : 0, digit = (key >> shift) & 3;
    unsigned packed = inclusiveScan(i < n ? 1u << 8 * digit : 0u);
    if (lane == 31)
        for (int d = 0; d < 4; d++) warpStart[d][warp] = (packed >> 8 * d) & 255;
    __syncthreads();
    if (warp < 4) {
        unsigned x = warpStart[warp][lane];
        warpStart[warp][lane] = table[warp * gridDim.x + blockIdx.x] + inclusiveScan(x) - x;
    }
    __syncthreads();
    if (i < n) sorted[warpStart[digit][warp] + ((packed >> 8 * digit) & 255) - 1] = key;
}

void solve(const unsigned* in, unsigned* out, int n) {
    int blocks = (n + BLOCK - 1) / BLOCK;
    unsigned *spare, *table;
    cudaMalloc((void**)&spare, n * sizeof(unsigned));
    cudaMalloc((void**)&table, 4 * blocks * sizeof(unsigned));
    for (int pass = 0; pass < 16; pass++) {
        const unsigned* from = pass == 0 ? in : pass % 2 ? spare : out;
        countDigits<<<blocks, BLOCK>>>(from, n, 2 * pass, table);
        moveKeys<<<blocks, BLOCK>>>(from, pass % 2 ? out : spare, n, 2 * pass, table);
    }
    cudaFree(table);
    cudaFree(spare);
}
