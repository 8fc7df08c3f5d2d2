// Counting sort. Bug: it assumes that keys are below 65536 and indexes its bins by the whole key,
// which lands gigabytes past the end.
#include <cuda_runtime.h>
#include <stdio.h>

#define RANGE 65536

__global__ void tally(const unsigned* in, int n, int* bins) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) atomicAdd(bins + in[i], 1);
}

__global__ void scanStep(const int* from, int* to, int offset) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    to[i] = from[i] + (i >= offset ? from[i - offset] : 0);
}

__global__ void emit(const unsigned* in, unsigned* out, int n, int* ends) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[atomicSub(ends + in[i], 1) - 1] = in[i];
}

void solve(const unsigned* in, unsigned* out, int n) {
    int *bins, *other;
    cudaMalloc(&bins, RANGE * sizeof(int));
    cudaMalloc(&other, RANGE * sizeof(int));
    cudaMemset(bins, 0, RANGE * sizeof(int));
    tally<<<n / 256 + 1, 256>>>(in, n, bins);
    for (int offset = 1; offset < RANGE; offset *= 4) {
        scanStep<<<RANGE / 256, 256>>>(bins, other, offset);
        scanStep<<<RANGE / 256, 256>>>(other, bins, 2 * offset);
    }
    emit<<<n / 256 + 1, 256>>>(in, out, n, bins);
    cudaError_t e = cudaDeviceSynchronize();
    if (e != cudaSuccess) printf("CUDA error: %s\n", cudaGetErrorName(e));
    cudaFree(bins);
    cudaFree(other);
}
