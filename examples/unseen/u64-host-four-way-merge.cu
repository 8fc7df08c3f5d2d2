// Odd-even transposition sort of shared tiles, then four-way merges by binary search.
#include <algorithm>
#include <cuda_runtime.h>

using Key = unsigned long long;

namespace {
constexpr int kTile = 256;
constexpr int kWays = 4;
constexpr int kThreads = 512;

__global__ void SortTiles(Key* keys, int n) {
    extern __shared__ Key tile[];
    const int base = blockIdx.x * kTile;
    const int count = min(kTile, n - base);
    for (int i = threadIdx.x; i < count; i += blockDim.x) tile[i] = keys[base + i];
    __syncthreads();
    for (int phase = 0; phase < count; ++phase) {
        const int i = 2 * threadIdx.x + phase % 2;
        if (i + 1 < count && tile[i] > tile[i + 1]) {
            const Key larger = tile[i];
            tile[i] = tile[i + 1];
            tile[i + 1] = larger;
        }
        __syncthreads();
    }
    for (int i = threadIdx.x; i < count; i += blockDim.x) keys[base + i] = tile[i];
}

__device__ int CountBefore(const Key* keys, int begin, int end, Key key, bool with_ties) {
    int lo = begin, hi = end;
    while (lo < hi) {
        const int mid = lo + (hi - lo) / 2;
        const Key probe = keys[mid];
        if (probe < key || (with_ties && probe == key)) {
            lo = mid + 1;
        } else {
            hi = mid;
        }
    }
    return lo - begin;
}

__global__ void MergeRuns(const Key* __restrict__ src, Key* __restrict__ dst, int n, int width) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        const Key key = src[i];
        const int own = i / width;
        const int first = own - own % kWays;
        int position = first * width + i % width;
        for (int run = first; run < first + kWays && run * width < n; ++run) {
            if (run == own) continue;
            position += CountBefore(src, run * width, min((run + 1) * width, n), key, run < own);
        }
        dst[position] = key;
    }
}
} // namespace

void psort(int n, unsigned long long* data) {
    if (n < 2) return;
    int sm_count = 1;
    cudaDeviceGetAttribute(&sm_count, cudaDevAttrMultiProcessorCount, 0);
    const int blocks = std::min(4 * sm_count, (n + kThreads - 1) / kThreads);
    const size_t bytes = sizeof(Key) * n;

    Key* storage = nullptr;
    cudaMalloc(&storage, 2 * bytes);
    Key* src = storage;
    Key* dst = storage + n;
    cudaMemcpy(src, data, bytes, cudaMemcpyHostToDevice);
    SortTiles<<<(n + kTile - 1) / kTile, kTile / 2, kTile * sizeof(Key)>>>(src, n);
    for (int width = kTile; width < n; width *= kWays) {
        MergeRuns<<<blocks, kThreads>>>(src, dst, n, width);
        std::swap(src, dst);
    }
    cudaMemcpy(data, src, bytes, cudaMemcpyDeviceToHost);
    cudaFree(storage);
}
