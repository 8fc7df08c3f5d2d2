// A bitonic network with a uint4 copy in front. Bug: the second buffer starts n keys into one
// allocation, so its vectors are misaligned unless n is a multiple of four.
#include <cuda_runtime.h>

__global__ void fast_copy(const unsigned* src, unsigned* dst, int n) {
    int i = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
    if (i + 4 <= n) {
        *reinterpret_cast<uint4*>(dst + i) = *reinterpret_cast<const uint4*>(src + i);
    } else {
        for (; i < n; ++i) dst[i] = src[i];
    }
}

__global__ void step(const unsigned* src, unsigned* dst, int n, int mask) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    int j = i ^ mask;
    unsigned other = j < n ? src[j] : 0xffffffffu;
    dst[i] = i < j ? min(src[i], other) : max(src[i], other);
}

void solve(const unsigned* in, unsigned* out, int n) {
    unsigned* both;
    cudaMalloc(&both, 2 * n * sizeof(unsigned)); // one malloc is cheaper than two
    unsigned* buffer[2] = {both, both + n};
    int now = 0;
    fast_copy<<<n / 1024 + 1, 256>>>(in, buffer[0], n);
    for (int half = 1; half < n; half *= 2) {
        for (int j = half; j > 0; j /= 2) {
            step<<<n / 256 + 1, 256>>>(buffer[now], buffer[1 - now], n, j == half ? 2 * j - 1 : j);
            now = 1 - now;
        }
    }
    fast_copy<<<n / 1024 + 1, 256>>>(buffer[now], out, n);
    cudaDeviceSynchronize();
    cudaFree(both);
}
