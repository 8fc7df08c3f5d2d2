// Odd-even transposition sorts small tiles in dynamic shared memory until a shared "swapped" flag
// stays clear; the tiles are then merged by rank.
#include <cuda_runtime.h>

#define TILE 64

__host__ __device__ inline unsigned toKey(unsigned u) { return u >> 31 ? ~u : u | 0x80000000u; }
__device__ inline unsigned keyOf(float f) { return toKey(__float_as_uint(f)); }

__global__ void bubbleTiles(float* data, int n) {
    extern __shared__ float s[];
    __shared__ int swapped;
    int tid = threadIdx.x, base = blockIdx.x * TILE;
    int len = n - base < TILE ? n - base : TILE;
    for (int i = tid; i < len; i += blockDim.x) s[i] = data[base + i];
    bool again = true;
    while (again) {
        if (tid == 0) swapped = 0;
        __syncthreads();
        for (int phase = 0; phase < 2; phase++) {
            int i = 2 * tid + phase;
            if (i + 1 < len && keyOf(s[i]) > keyOf(s[i + 1])) {
                float t = s[i];
                s[i] = s[i + 1];
                s[i + 1] = t;
                swapped = 1;
            }
            __syncthreads();
        }
        again = swapped;
        __syncthreads(); // everyone has read the flag before it is cleared
    }
    for (int i = tid; i < len; i += blockDim.x) data[base + i] = s[i];
}

__global__ void mergeTiles(const float* from, float* to, int n, int len) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        int run = i / len, sibling = (run ^ 1) * len, rank = 0;
        unsigned long long limit = (unsigned long long)keyOf(from[i]) + (run & 1);
        for (int step = len; step > 0; step /= 2) {
            int next = rank + step;
            if (next <= len && sibling + next <= n && keyOf(from[sibling + next - 1]) < limit)
                rank = next;
        }
        to[(run & ~1) * len + i % len + rank] = from[i];
    }
}

void solve(float* data, int n) {
    int sms;
    cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
    int blocks = n / 256 + 1 < 8 * sms ? n / 256 + 1 : 8 * sms;
    float* buffer;
    cudaMalloc(&buffer, n * sizeof(float));
    bubbleTiles<<<(n + TILE - 1) / TILE, TILE / 2, TILE * sizeof(float)>>>(data, n);
    for (int len = TILE; len < n; len *= 2) {
        mergeTiles<<<blocks, 256>>>(data, buffer, n, len);
        cudaMemcpy(data, buffer, n * sizeof(float), cudaMemcpyDeviceToDevice);
    }
    cudaFree(buffer);
}
