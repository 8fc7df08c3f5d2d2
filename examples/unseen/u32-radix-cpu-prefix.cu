// Radix sort, four bits a pass, with the blocks' histograms copied to the CPU to be scanned.
#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>
#include <vector>

#define CHECK(call)                                                                                \
    do {                                                                                           \
        cudaError_t err = (call);                                                                  \
        if (err != cudaSuccess) {                                                                  \
            fprintf(stderr, "line %d: %s\n", __LINE__, cudaGetErrorString(err));                   \
            exit(1);                                                                               \
        }                                                                                          \
    } while (0)

const int blockSize = 256;
const int numBins = 16;

__global__ void histKernel(const unsigned* keys, int n, int* hist, int shift) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        int bin = (keys[i] >> shift) & (numBins - 1);
        atomicAdd(&hist[bin * gridDim.x + blockIdx.x], 1);
    }
}

__global__ void scatterKernel(const unsigned* src, int n, const int* start, unsigned* dst,
                              int shift) {
    __shared__ int bins[blockSize];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) bins[threadIdx.x] = (src[i] >> shift) & (numBins - 1);
    __syncthreads();
    if (i < n) {
        // Count the earlier keys of this block that go into the same bin.
        int bin = bins[threadIdx.x];
        int rank = 0;
        for (int j = 0; j < threadIdx.x; j++) {
            if (bins[j] == bin) rank++;
        }
        dst[start[bin * gridDim.x + blockIdx.x] + rank] = src[i];
    }
}

extern "C" void solve(const unsigned* in, unsigned* out, int n) {
    if (n == 0) return;
    int gridSize = (n - 1) / blockSize + 1;
    std::vector<int> h_hist(numBins * gridSize);
    size_t histBytes = h_hist.size() * sizeof(int), keyBytes = n * sizeof(unsigned);
    unsigned *d_src, *d_dst;
    int* d_hist;
    CHECK(cudaMalloc(&d_src, keyBytes));
    CHECK(cudaMalloc(&d_dst, keyBytes));
    CHECK(cudaMalloc(&d_hist, histBytes));
    CHECK(cudaMemcpy(d_src, in, keyBytes, cudaMemcpyDeviceToDevice));

    for (int shift = 0; shift < 32; shift += 4) {
        CHECK(cudaMemset(d_hist, 0, histBytes));
        histKernel<<<gridSize, blockSize>>>(d_src, n, d_hist, shift);
        CHECK(cudaGetLastError());
        CHECK(cudaMemcpy(h_hist.data(), d_hist, histBytes, cudaMemcpyDeviceToHost));
        int sum = 0;
        for (size_t i = 0; i < h_hist.size(); i++) {
            int count = h_hist[i];
            h_hist[i] = sum;
            sum += count;
        }
        CHECK(cudaMemcpy(d_hist, h_hist.data(), histBytes, cudaMemcpyHostToDevice));
        scatterKernel<<<gridSize, blockSize>>>(d_src, n, d_hist, d_dst, shift);
        CHECK(cudaDeviceSynchronize());
        unsigned* temp = d_src;
        d_src = d_dst;
        d_dst = temp;
    }

    CHECK(cudaMemcpy(out, d_src, keyBytes, cudaMemcpyDeviceToDevice));
    CHECK(cudaFree(d_src));
    CHECK(cudaFree(d_dst));
    CHECK(cudaFree(d_hist));
}
