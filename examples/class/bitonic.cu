// Right: a bitonic network over a padded copy, on a two-dimensional grid of two-dimensional blocks.
#include "solve.h"

__global__ void exchange(unsigned* keys, int n, int run, int gap) {
    const int block = blockIdx.y * gridDim.x + blockIdx.x;
    const int i = (block * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x, j = i ^ gap;
    if (i >= n || j < i) return;
    const unsigned low = min(keys[i], keys[j]), high = max(keys[i], keys[j]);
    keys[i] = i & run ? high : low;
    keys[j] = i & run ? low : high;
}

extern "C" void solve(const unsigned* in, unsigned* out, int n) {
    int padded = 1;
    while (padded < n) padded *= 2;
    unsigned* keys;
    cudaMalloc(&keys, padded * sizeof(unsigned));
    cudaMemset(keys, 0xFF, padded * sizeof(unsigned));
    cudaMemcpy(keys, in, n * sizeof(unsigned), cudaMemcpyDeviceToDevice);
    const dim3 block(16, 8), grid((padded + 255) / 256, 2);
    for (int run = 2; run <= padded; run *= 2)
        for (int gap = run / 2; gap > 0; gap /= 2)
            exchange<<<grid, block>>>(keys, padded, run, gap);
    cudaMemcpy(out, keys, n * sizeof(unsigned), cudaMemcpyDeviceToDevice);
    cudaFree(keys);
}
