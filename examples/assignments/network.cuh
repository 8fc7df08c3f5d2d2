// A small bitonic sort, which the example submissions share so that each shows only its own shape.
#pragma once
#include <cuda_runtime.h>

template <class Key>
__global__ void network_step(Key* keys, int n, int mask, bool up) {
    const int low = blockIdx.x * blockDim.x + threadIdx.x, high = low ^ mask;
    if (high <= low || high >= n) return;
    const Key a = keys[low], b = keys[high];
    if (up ? b < a : a < b) keys[low] = b, keys[high] = a;
}

// The keys are in the host's memory.
template <class Key>
void network_sort(Key* keys, int n, int block = 256, bool up = true) {
    Key* own;
    cudaMalloc(&own, n * sizeof(Key));
    cudaMemcpy(own, keys, n * sizeof(Key), cudaMemcpyHostToDevice);
    for (int run = 1; run < n; run *= 2)
        for (int distance = run; distance > 0; distance /= 2)
            network_step<<<(n + block - 1) / block, block>>>(
                own, n, distance == run ? 2 * run - 1 : distance, up);
    cudaMemcpy(keys, own, n * sizeof(Key), cudaMemcpyDeviceToHost);
    cudaFree(own);
}
