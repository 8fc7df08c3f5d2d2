// Radix sort, four bits a pass, where each thread counts and moves its own chunk of the keys.
#include <cuda_runtime.h>
#include <utility>

#define BINS 16
#define NUM_BLOCKS 128
#define BLOCK_SIZE 64
#define WORKERS (NUM_BLOCKS * BLOCK_SIZE)

__global__ void countChunk(const unsigned* keys, int* table, int n, int chunk, int shift) {
    int id = blockIdx.x * blockDim.x + threadIdx.x;
    int count[BINS] = {0};
    int end = min(n, (id + 1) * chunk);
    for (int i = id * chunk; i < end; i++) count[(keys[i] >> shift) % BINS]++;
    for (int b = 0; b < BINS; b++) table[b * WORKERS + id] = count[b];
}

// Each thread adds up a slice of the table, and thread 0 chains the slices together.
__global__ void prefixSum(int* table) {
    __shared__ int partial[256];
    const int slice = BINS * WORKERS / 256;
    int* mine = table + threadIdx.x * slice;
    int sum = 0;
    for (int i = 0; i < slice; i++) sum += mine[i];
    partial[threadIdx.x] = sum;
    __syncthreads();
    if (threadIdx.x == 0) {
        int running = 0;
        for (int i = 0; i < 256; i++) {
            int v = partial[i];
            partial[i] = running;
            running += v;
        }
    }
    __syncthreads();
    sum = partial[threadIdx.x];
    for (int i = 0; i < slice; i++) {
        int v = mine[i];
        mine[i] = sum;
        sum += v;
    }
}

__global__ void moveChunk(const unsigned* src, unsigned* dst, const int* table, int n, int chunk,
                          int shift) {
    int id = blockIdx.x * blockDim.x + threadIdx.x;
    int next[BINS];
    for (int b = 0; b < BINS; b++) next[b] = table[b * WORKERS + id];
    int end = min(n, (id + 1) * chunk);
    for (int i = id * chunk; i < end; i++) {
        unsigned key = src[i];
        dst[next[(key >> shift) % BINS]++] = key;
    }
}

extern "C" void solve(const unsigned* in, unsigned* out, int n) {
    if (n < 1) return;
    int chunk = (n + WORKERS - 1) / WORKERS;
    unsigned *a = out, *b;
    int* table;
    cudaMalloc((void**)&b, n * sizeof(unsigned));
    cudaMalloc((void**)&table, BINS * WORKERS * sizeof(int));
    cudaMemcpy(a, in, n * sizeof(unsigned), cudaMemcpyDeviceToDevice);
    for (int shift = 0; shift < 32; shift += 4) {
        countChunk<<<NUM_BLOCKS, BLOCK_SIZE>>>(a, table, n, chunk, shift);
        prefixSum<<<1, 256>>>(table);
        moveChunk<<<NUM_BLOCKS, BLOCK_SIZE>>>(a, b, table, n, chunk, shift);
        cudaDeviceSynchronize();
        std::swap(a, b);
    }
    // After eight swaps, a is out again.
    cudaFree(b);
    cudaFree(table);
}
