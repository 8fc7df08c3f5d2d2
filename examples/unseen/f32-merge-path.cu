// Merge sort by merge path: blocks sort tiles, then partitioned merges run in shared memory.
#include <cuda_runtime.h>
#include <math.h>
#include <utility>

constexpr int NT = 128, VT = 7, NV = NT * VT;

__device__ int mergePath(const float* a, int na, const float* b, int nb, int diag) {
    int lo = max(0, diag - nb), hi = min(diag, na);
    while (lo < hi) {
        int m = (lo + hi) >> 1;
        if (a[m] <= b[diag - 1 - m])
            lo = m + 1;
        else
            hi = m;
    }
    return lo;
}

// Merges s[from, mid) with s[mid, to) in place, VT keys to a thread.
__device__ void mergeShared(float* s, int from, int mid, int to) {
    int first = threadIdx.x * VT, diag = min(first, to) - from;
    int taken = mergePath(s + from, mid - from, s + mid, to - mid, diag);
    int i = from + taken, j = mid + diag - taken;
    float r[VT];
#pragma unroll
    for (int e = 0; e < VT; e++) {
        bool left = i < mid && (j >= to || s[i] <= s[j]);
        r[e] = left ? s[i++] : j < to ? s[j++] : INFINITY;
    }
    __syncthreads();
#pragma unroll
    for (int e = 0; e < VT; e++) s[first + e] = r[e];
    __syncthreads();
}

__global__ void blockSort(float* data, int n) {
    __shared__ float s[NV];
    int base = blockIdx.x * NV, first = threadIdx.x * VT;
    for (int i = threadIdx.x; i < NV; i += NT) s[i] = base + i < n ? data[base + i] : INFINITY;
    __syncthreads();
    for (int round = 0; round < VT; round++)
        for (int e = first + (round & 1); e + 1 < first + VT; e += 2) {
            float x = s[e], y = s[e + 1];
            if (y < x) s[e] = y, s[e + 1] = x;
        }
    __syncthreads();
    for (int group = 2; group <= NT; group *= 2) {
        int from = (threadIdx.x & ~(group - 1)) * VT;
        mergeShared(s, from, from + group / 2 * VT, from + group * VT);
    }
    for (int i = threadIdx.x; i < NV && base + i < n; i += NT) data[base + i] = s[i];
}

__global__ void mergeTiles(const float* __restrict__ src, float* __restrict__ dst, int n, int w) {
    __shared__ float s[NV];
    __shared__ int cut[2];
    int base = blockIdx.x * NV, count = min(NV, n - base);
    int from = base - base % (2 * w), mid = min(from + w, n), to = min(mid + w, n);
    if (threadIdx.x < 2)
        cut[threadIdx.x] = mergePath(src + from, mid - from, src + mid, to - mid,
                                     base - from + threadIdx.x * count);
    __syncthreads();
    int na = cut[1] - cut[0], a = from + cut[0], b = mid + base - a;
    for (int i = threadIdx.x; i < count; i += NT) s[i] = src[i < na ? a + i : b + i - na];
    __syncthreads();
    mergeShared(s, 0, na, count);
    for (int i = threadIdx.x; i < count; i += NT) dst[base + i] = s[i];
}

void solve(float* data, int n) {
    if (n < 2) return;
    int tiles = (n + NV - 1) / NV;
    blockSort<<<tiles, NT>>>(data, n);
    if (tiles == 1) return;
    float* spare;
    cudaMalloc(&spare, n * sizeof(float));
    float *src = data, *dst = spare;
    for (int w = NV; w < n; w *= 2) {
        mergeTiles<<<tiles, NT>>>(src, dst, n, w);
        std::swap(src, dst);
    }
    if (src != data) cudaMemcpy(data, src, n * sizeof(float), cudaMemcpyDeviceToDevice);
    cudaFree(spare);
}
