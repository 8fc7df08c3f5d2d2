// Merge sort driven from the device: one parent thread launches every pass as a child grid.
// Children launched into one stream run in order, so the parent never has to wait.
#include <cstdio>
#include <cuda_runtime.h>

__device__ int count_below(const unsigned* run, int length, unsigned key, bool or_equal) {
    int count = 0;
    while (length > 0) {
        int half = length / 2;
        unsigned probe = run[count + half];
        if (or_equal ? probe <= key : probe < key) {
            count += half + 1;
            length -= half + 1;
        } else {
            length = half;
        }
    }
    return count;
}

__global__ void merge_child(const unsigned* src, unsigned* dst, int n, int width) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    int left = i - i % (2 * width), right = min(left + width, n);
    unsigned key = src[i];
    if (i < right)
        dst[i + count_below(src + right, min(width, n - right), key, false)] = key;
    else
        dst[i - width + count_below(src + left, width, key, true)] = key;
}

__global__ void parent(const unsigned* in, unsigned* out, unsigned* spare, int n) {
    int passes = n > 1 ? 32 - __clz(n - 1) : 1;
    const unsigned* src = in;
    for (int p = 0; p < passes; p++) {
        unsigned* dst = (passes - p) % 2 ? out : spare;
        merge_child<<<(n + 255) / 256, 256>>>(src, dst, n, 1 << p);
        if (cudaGetLastError() != cudaSuccess) printf("pass %d did not launch\n", p);
        src = dst;
    }
}

void solve(const unsigned* in, unsigned* out, int n) {
    unsigned* spare;
    cudaMalloc(&spare, n * sizeof(unsigned));
    parent<<<1, 1>>>(in, out, spare, n);
    cudaDeviceSynchronize();
    cudaFree(spare);
}
