// Bitonic sort with every comparison ascending, so no padding is needed in global memory.
// Short strides run in a static shared tile whose type and size are template parameters.
#include <cuda_runtime.h>

template <typename T>
__device__ __forceinline__ void order(T& a, T& b) {
    if (b < a) {
        T t = a;
        a = b;
        b = t;
    }
}

template <typename T, int TILE, bool FROM_SCRATCH>
__global__ void tileKernel(T* keys, int n) {
    __shared__ T tile[TILE];
    const int base = blockIdx.x * TILE, t = threadIdx.x;
    const int count = min(TILE, n - base);
    for (int i = t; i < count; i += TILE / 2) tile[i] = keys[base + i];
    __syncthreads();
    for (int k = FROM_SCRATCH ? 2 : TILE; k <= TILE; k <<= 1) {
        for (int j = k / 2; j > 0; j >>= 1) {
            int a = 2 * t - (t & (j - 1));
            int b = (FROM_SCRATCH && j == k / 2) ? a ^ (k - 1) : a + j;
            if (b < count) order(tile[a], tile[b]);
            __syncthreads();
        }
    }
    for (int i = t; i < count; i += TILE / 2) keys[base + i] = tile[i];
}

template <typename T>
__global__ void globalKernel(T* keys, int n, int mask) {
    int a = blockIdx.x * blockDim.x + threadIdx.x;
    int b = a ^ mask;
    if (a < b && b < n) order(keys[a], keys[b]);
}

void solve(const unsigned* in, unsigned* out, int n) {
    constexpr int TILE = 1024;
    const int tiles = (n + TILE - 1) / TILE, blocks = (n + 255) / 256;
    cudaMemcpy(out, in, n * sizeof(unsigned), cudaMemcpyDeviceToDevice);
    tileKernel<unsigned, TILE, true><<<tiles, TILE / 2>>>(out, n);
    for (int k = 2 * TILE; k / 2 < n; k <<= 1) {
        globalKernel<<<blocks, 256>>>(out, n, k - 1);
        for (int j = k / 4; j >= TILE; j >>= 1) globalKernel<<<blocks, 256>>>(out, n, j);
        tileKernel<unsigned, TILE, false><<<tiles, TILE / 2>>>(out, n);
    }
    cudaDeviceSynchronize();
}
