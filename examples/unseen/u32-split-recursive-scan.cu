// Radix sort, one bit a pass: flag the zeros, scan the flags recursively, and scatter.
#include <cuda_runtime.h>

#define THREADS 512

__global__ void flagZeros(const unsigned* keys, int* flags, int n, int bit) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) flags[i] = ((keys[i] >> bit) & 1) == 0;
}

__global__ void scanBlock(const int* src, int* dst, int* sums, int n) {
    __shared__ int temp[THREADS];
    int t = threadIdx.x;
    int i = blockIdx.x * THREADS + t;
    int mine = i < n ? src[i] : 0;
    temp[t] = mine;
    __syncthreads();
    for (int d = 1; d < THREADS; d *= 2) {
        int left = t >= d ? temp[t - d] : 0;
        __syncthreads();
        temp[t] += left;
        __syncthreads();
    }
    if (i < n) dst[i] = temp[t] - mine;
    if (t == THREADS - 1) sums[blockIdx.x] = temp[t];
}

__global__ void addSums(int* data, const int* sums, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) data[i] += sums[blockIdx.x];
}

__global__ void scatter(const unsigned* src, unsigned* dst, const int* flags, const int* pos,
                        int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    int zeros = pos[n - 1] + flags[n - 1];
    if (flags[i])
        dst[pos[i]] = src[i];
    else
        dst[zeros + i - pos[i]] = src[i];
}

void scan(const int* src, int* dst, int n) {
    int blocks = (n + THREADS - 1) / THREADS;
    int* sums;
    cudaMalloc(&sums, blocks * sizeof(int));
    scanBlock<<<blocks, THREADS>>>(src, dst, sums, n);
    cudaDeviceSynchronize();
    if (blocks > 1) {
        scan(sums, sums, blocks);
        addSums<<<blocks, THREADS>>>(dst, sums, n);
        cudaDeviceSynchronize();
    }
    cudaFree(sums);
}

extern "C" void solve(const unsigned* in, unsigned* out, int n) {
    if (n == 0) return;
    unsigned* temp;
    int *flags, *pos;
    cudaMalloc(&temp, n * sizeof(unsigned));
    cudaMalloc(&flags, n * sizeof(int));
    cudaMalloc(&pos, n * sizeof(int));
    cudaMemcpy(out, in, n * sizeof(unsigned), cudaMemcpyDeviceToDevice);
    int blocks = (n + THREADS - 1) / THREADS;
    for (int bit = 0; bit < 32; bit++) {
        flagZeros<<<blocks, THREADS>>>(out, flags, n, bit);
        cudaDeviceSynchronize();
        scan(flags, pos, n);
        scatter<<<blocks, THREADS>>>(out, temp, flags, pos, n);
        cudaDeviceSynchronize();
        cudaMemcpy(out, temp, n * sizeof(unsigned), cudaMemcpyDeviceToDevice);
    }
    cudaFree(temp);
    cudaFree(flags);
    cudaFree(pos);
}
