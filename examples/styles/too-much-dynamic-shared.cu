// Bitonic sort with tiles of up to 8192 64-bit keys. Bug: a full tile asks for 64 KiB of dynamic
// shared memory without opting in past 48 KiB, so that launch fails unnoticed.
#include <algorithm>
#include <cuda_runtime.h>

using key_type = unsigned long long;

__device__ void sort_two(key_type* v, int i, int j, bool ascending) {
    key_type a = v[i], b = v[j];
    if (ascending ? a > b : a < b) {
        v[i] = b;
        v[j] = a;
    }
}

__global__ void presort(key_type* keys, int tile) {
    extern __shared__ unsigned char raw[];
    key_type* cache = reinterpret_cast<key_type*>(raw);
    const int base = blockIdx.x * tile;
    for (int i = threadIdx.x; i < tile; i += blockDim.x) cache[i] = keys[base + i];
    __syncthreads();
    for (int k = 2; k <= tile; k *= 2) {
        for (int j = k / 2; j >= 1; j /= 2) {
            for (int i = threadIdx.x; i < tile; i += blockDim.x)
                if (!(i & j)) sort_two(cache, i, i + j, !((base + i) & k));
            __syncthreads();
        }
    }
    for (int i = threadIdx.x; i < tile; i += blockDim.x) keys[base + i] = cache[i];
}

__global__ void merge_step(key_type* keys, int k, int j) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (!(i & j)) sort_two(keys, i, i + j, !(i & k));
}

void psort(int n, unsigned long long* data) {
    int padded = 2;
    while (padded < n) padded *= 2;
    const int tile = std::min(padded, 8192);
    key_type* keys;
    cudaMalloc(&keys, padded * sizeof(key_type));
    cudaMemset(keys, 0xFF, padded * sizeof(key_type));
    cudaMemcpy(keys, data, n * sizeof(key_type), cudaMemcpyHostToDevice);
    presort<<<padded / tile, 512, tile * sizeof(key_type)>>>(keys, tile);
    for (int k = 2 * tile; k <= padded; k *= 2)
        for (int j = k / 2; j >= 1; j /= 2) merge_step<<<padded / 512, 512>>>(keys, k, j);
    cudaMemcpy(data, keys, n * sizeof(key_type), cudaMemcpyDeviceToHost);
    cudaFree(keys);
}
