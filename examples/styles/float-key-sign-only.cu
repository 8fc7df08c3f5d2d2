// Maps floats to unsigned keys and merge sorts those. Bug: the mapping flips only the sign bit, so
// negative numbers come out in reverse order.
#include <cstdint>
#include <cuda_runtime.h>

union Word {
    float real;
    uint32_t bits;
};

__global__ void encode(const float* data, uint32_t* keys, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    Word w;
    w.real = data[i];
    keys[i] = w.bits ^ 0x80000000u;
}

__global__ void decode(const uint32_t* keys, float* data, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) data[i] = __uint_as_float(keys[i] ^ 0x80000000u);
}

__global__ void merge_level(const uint32_t* src, uint32_t* dst, int n, int level) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    int run = i >> level, begin = min(n, (run ^ 1) << level);
    int lo = begin, hi = min(n, begin + (1 << level));
    while (lo != hi) {
        int m = (lo + hi) / 2;
        bool before = src[m] < src[i] || (src[m] == src[i] && m < i);
        lo = before ? m + 1 : lo;
        hi = before ? hi : m;
    }
    dst[i - ((run & 1) << level) + lo - begin] = src[i];
}

void solve(float* data, int n) {
    uint32_t* keys[2];
    for (auto& k : keys) cudaMalloc(&k, n * sizeof(uint32_t));
    int grid = (n + 383) / 384, level = 0;
    encode<<<grid, 384>>>(data, keys[0], n);
    for (; (1 << level) < n; ++level)
        merge_level<<<grid, 384>>>(keys[level & 1], keys[~level & 1], n, level);
    decode<<<grid, 384>>>(keys[level & 1], data, n);
    for (auto k : keys) cudaFree(k);
}
