// Always-ascending bitonic sort, in place, with the short strides in shared tiles of 2048 keys.
#include <cuda_runtime.h>
#include <math.h>

#define NT 1024
#define SPAN (2 * NT)

// The first step of a stage pairs each key with its mirror image.
__device__ __forceinline__ int2 pairOf(int t, int stride, int stage) {
    int a = 2 * t - (t & (stride - 1));
    int b = 2 * stride == stage ? a ^ (stage - 1) : a + stride;
    return make_int2(a, b);
}

__device__ __forceinline__ void order(float& a, float& b) {
    float x = a, y = b;
    if (y < x) {
        a = y;
        b = x;
    }
}

__global__ void localSteps(float* data, int n, int fromStage, int toStage) {
    __shared__ float s[SPAN];
    int t = threadIdx.x;
    int g = blockIdx.x * SPAN + t;
    s[t] = g < n ? data[g] : INFINITY;
    s[t + NT] = g + NT < n ? data[g + NT] : INFINITY;
    __syncthreads();
    for (int stage = fromStage; stage <= toStage; stage <<= 1) {
        for (int stride = min(stage >> 1, NT); stride > 0; stride >>= 1) {
            int2 p = pairOf(t, stride, stage);
            order(s[p.x], s[p.y]);
            __syncthreads();
        }
    }
    if (g < n) data[g] = s[t];
    if (g + NT < n) data[g + NT] = s[t + NT];
}

__global__ void globalStep(float* data, int n, int stride, int stage) {
    int2 p = pairOf(blockIdx.x * blockDim.x + threadIdx.x, stride, stage);
    if (p.y < n) order(data[p.x], data[p.y]);
}

void solve(float* data, int n) {
    if (n <= 1) return;
    int padded = SPAN;
    while (padded < n) padded <<= 1;
    int tiles = (n + SPAN - 1) / SPAN;

    localSteps<<<tiles, NT>>>(data, n, 2, SPAN);
    for (int stage = 2 * SPAN; stage <= padded; stage <<= 1) {
        for (int stride = stage >> 1; stride >= SPAN; stride >>= 1)
            globalStep<<<padded / 2 / 256, 256>>>(data, n, stride, stage);
        localSteps<<<tiles, NT>>>(data, n, stage, stage);
    }
    cudaDeviceSynchronize();
}
