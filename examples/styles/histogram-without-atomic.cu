// Eight-bit radix sort with one thread for each digit in the scatter. Bug: the shared histogram is
// counted with ++ instead of atomicAdd, so equal digits lose counts.
#include <cuda_runtime.h>
#include <numeric>
#include <vector>

const int TILE = 256;

__global__ void histogram(const unsigned* keys, int n, int shift, int* table) {
    __shared__ int bins[256];
    int i = blockIdx.x * TILE + threadIdx.x;
    bins[threadIdx.x] = 0;
    __syncthreads();
    if (i < n) bins[(keys[i] >> shift) & 0xff]++;
    __syncthreads();
    table[threadIdx.x * gridDim.x + blockIdx.x] = bins[threadIdx.x];
}

__global__ void gather(const unsigned* keys, unsigned* sorted, int n, int shift, const int* table) {
    int at = table[threadIdx.x * gridDim.x + blockIdx.x];
    int begin = blockIdx.x * TILE, end = min(begin + TILE, n);
    for (int i = begin; i < end; i++)
        if (((keys[i] >> shift) & 0xff) == threadIdx.x) sorted[at++] = keys[i];
}

void solve(const unsigned* in, unsigned* out, int n) {
    int tiles = (n + TILE - 1) / TILE;
    std::vector<int> host(256 * tiles);
    size_t bytes = host.size() * sizeof(int);
    unsigned* copy;
    int* table;
    cudaMalloc(&copy, n * sizeof(unsigned));
    cudaMalloc(&table, bytes);
    for (int shift = 0; shift < 32; shift += 8) {
        cudaMemcpy(copy, shift ? out : in, n * sizeof(unsigned), cudaMemcpyDeviceToDevice);
        histogram<<<tiles, TILE>>>(copy, n, shift, table);
        cudaMemcpy(host.data(), table, bytes, cudaMemcpyDeviceToHost);
        std::exclusive_scan(host.begin(), host.end(), host.begin(), 0);
        cudaMemcpy(table, host.data(), bytes, cudaMemcpyHostToDevice);
        gather<<<tiles, 256>>>(copy, out, n, shift, table);
    }
    cudaFree(copy);
    cudaFree(table);
}
