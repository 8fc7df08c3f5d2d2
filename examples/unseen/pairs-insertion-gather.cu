// Stable sort of packed keys and indices: insertion sort per thread, merges, then a gather.
#include <cuda_runtime.h>

typedef unsigned long long u64;
#define RUN 24
#define TPB 192

__global__ void packAndSort(const unsigned* keys, u64* items, size_t n) {
    size_t start = ((size_t)blockIdx.x * TPB + threadIdx.x) * RUN;
    u64 mine[RUN];
    int count = 0;
    for (; count < RUN && start + count < n; count++) {
        u64 item = ((u64)keys[start + count] << 32) | (start + count);
        int j = count;
        while (j > 0 && mine[j - 1] > item) {
            mine[j] = mine[j - 1];
            j--;
        }
        mine[j] = item;
    }
    for (int i = 0; i < count; i++) items[start + i] = mine[i];
}

// The index makes all items distinct, so there are no ties to break.
__global__ void mergeRuns(const u64* src, u64* dst, size_t n, size_t width) {
    size_t i = (size_t)blockIdx.x * TPB + threadIdx.x;
    if (i >= n) return;
    size_t run = i / width;
    size_t other = (run ^ 1) * width;
    size_t len = other >= n ? 0 : (n - other < width ? n - other : width);
    u64 item = src[i];
    size_t smaller = 0;
    while (len > 0) {
        size_t half = len / 2;
        if (src[other + smaller + half] < item) {
            smaller += half + 1;
            len -= half + 1;
        } else {
            len = half;
        }
    }
    dst[i - (run & 1) * width + smaller] = item;
}

__global__ void gather(const u64* items, const unsigned* vals, unsigned* outKeys, unsigned* outVals,
                       size_t n) {
    size_t i = (size_t)blockIdx.x * TPB + threadIdx.x;
    if (i < n) {
        outKeys[i] = items[i] >> 32;
        outVals[i] = vals[items[i] & 0xffffffffu];
    }
}

void your_sort(unsigned* inKeys, unsigned* inVals, unsigned* outKeys, unsigned* outVals, size_t n) {
    if (n == 0) return;
    u64 *a, *b;
    cudaMalloc(&a, n * sizeof(u64));
    cudaMalloc(&b, n * sizeof(u64));
    packAndSort<<<n / (RUN * TPB) + 1, TPB>>>(inKeys, a, n);
    cudaDeviceSynchronize();
    for (size_t width = RUN; width < n; width *= 2) {
        mergeRuns<<<n / TPB + 1, TPB>>>(a, b, n, width);
        cudaDeviceSynchronize();
        u64* t = a;
        a = b;
        b = t;
    }
    gather<<<n / TPB + 1, TPB>>>(a, inVals, outKeys, outVals, n);
    cudaDeviceSynchronize();
    cudaFree(a);
    cudaFree(b);
}
