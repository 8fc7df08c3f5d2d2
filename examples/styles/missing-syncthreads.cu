// Bitonic sort with shared tiles. Bug: the tile's barrier is outside the inner loop, so warps run
// ahead of each other between strides.
#include <cuda_runtime.h>

#define TILE 1024

__global__ void localSteps(unsigned* a, int kFirst, int kLast) {
    __shared__ unsigned s[TILE];
    int t = threadIdx.x, g = blockIdx.x * TILE + t;
    s[t] = a[g];
    __syncthreads();
    for (int k = kFirst; k <= kLast; k *= 2) {
        for (int j = min(k, TILE) / 2; j > 0; j /= 2) {
            int p = t ^ j;
            if (p > t && (s[t] > s[p]) == ((g & k) == 0)) {
                unsigned x = s[t];
                s[t] = s[p];
                s[p] = x;
            }
        }
        __syncthreads();
    }
    a[g] = s[t];
}

__global__ void globalStep(unsigned* a, int k, int j) {
    int g = blockIdx.x * TILE + threadIdx.x, p = g ^ j;
    if (p > g && (a[g] > a[p]) == ((g & k) == 0)) {
        unsigned x = a[g];
        a[g] = a[p];
        a[p] = x;
    }
}

void solve(const unsigned* in, unsigned* out, int n) {
    int m = TILE;
    while (m < n) m *= 2;
    unsigned* a;
    cudaMalloc(&a, m * 4);
    cudaMemset(a, 255, m * 4);
    cudaMemcpy(a, in, n * 4, cudaMemcpyDeviceToDevice);
    localSteps<<<m / TILE, TILE>>>(a, 2, TILE);
    for (int k = 2 * TILE; k <= m; k *= 2) {
        for (int j = k / 2; j >= TILE; j /= 2) globalStep<<<m / TILE, TILE>>>(a, k, j);
        localSteps<<<m / TILE, TILE>>>(a, k, k);
    }
    cudaMemcpy(out, a, n * 4, cudaMemcpyDeviceToDevice);
    cudaFree(a);
}
