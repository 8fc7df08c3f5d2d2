// Eight-bit radix sort of pairs. One warp owns a chunk and ranks equal digits with
// __match_any_sync; cub::DeviceScan turns the histograms into offsets.
#include <cub/device/device_scan.cuh>

constexpr int kChunk = 1024;
constexpr int kBins = 256;

struct Pairs {
    unsigned* keys;
    unsigned* vals;
};

__global__ void Histogram(const unsigned* keys, int n, int shift, int* table) {
    __shared__ int bins[kBins];
    bins[threadIdx.x] = 0;
    __syncthreads();
    const int begin = blockIdx.x * kChunk, end = min(n, begin + kChunk);
    for (int i = begin + threadIdx.x; i < end; i += kBins)
        atomicAdd(&bins[(keys[i] >> shift) & 255], 1);
    __syncthreads();
    table[threadIdx.x * gridDim.x + blockIdx.x] = bins[threadIdx.x];
}

__global__ void Scatter(Pairs from, Pairs to, int n, int shift, const int* offsets) {
    __shared__ int next[kBins];
    const int lane = threadIdx.x;
    for (int d = lane; d < kBins; d += 32) next[d] = offsets[d * gridDim.x + blockIdx.x];
    __syncwarp();
    const int begin = blockIdx.x * kChunk, end = min(n, begin + kChunk);
    for (int row = begin; row < end; row += 32) {
        const int i = row + lane;
        const bool live = i < end;
        const unsigned key = live ? from.keys[i] : 0;
        const int digit = live ? (key >> shift) & 255 : kBins;
        const unsigned peers = __match_any_sync(0xffffffff, digit);
        if (live) {
            const int at = next[digit] + __popc(peers & ((1u << lane) - 1));
            to.keys[at] = key;
            to.vals[at] = from.vals[i];
        }
        __syncwarp();
        if (live && lane == __ffs(peers) - 1) next[digit] += __popc(peers);
        __syncwarp();
    }
}

void your_sort(unsigned* inKeys, unsigned* inVals, unsigned* outKeys, unsigned* outVals, size_t n) {
    const int chunks = (n + kChunk - 1) / kChunk, cells = chunks * kBins;
    int *table, *offsets;
    cudaMalloc(&table, cells * sizeof(int));
    cudaMalloc(&offsets, cells * sizeof(int));
    void* temp = nullptr;
    size_t temp_bytes = 0;
    cub::DeviceScan::ExclusiveSum(temp, temp_bytes, table, offsets, cells);
    cudaMalloc(&temp, temp_bytes);
    const Pairs side[2] = {{inKeys, inVals}, {outKeys, outVals}};
    for (int pass = 0; pass < 4; ++pass) {
        Histogram<<<chunks, kBins>>>(side[pass % 2].keys, n, 8 * pass, table);
        cub::DeviceScan::ExclusiveSum(temp, temp_bytes, table, offsets, cells);
        Scatter<<<chunks, 32>>>(side[pass % 2], side[1 - pass % 2], n, 8 * pass, offsets);
    }
    cudaMemcpy(outKeys, inKeys, n * sizeof(unsigned), cudaMemcpyDeviceToDevice);
    cudaMemcpy(outVals, inVals, n * sizeof(unsigned), cudaMemcpyDeviceToDevice);
    cudaFree(temp);
    cudaFree(offsets);
    cudaFree(table);
}
