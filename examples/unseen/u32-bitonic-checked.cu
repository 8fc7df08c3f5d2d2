// Bitonic sort in global memory on a padded copy, checking for errors after every launch.
#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>

#define THREADS 512

static void check(cudaError_t err, const char* what) {
    if (err != cudaSuccess) {
        fprintf(stderr, "%s: %s\n", what, cudaGetErrorString(err));
        exit(1);
    }
}

__global__ void bitonicStep(unsigned* a, int size, int j, int k) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int partner = i ^ j;
    if (i >= size || partner < i) return;
    if ((i & k) == 0) {
        if (a[i] > a[partner]) {
            unsigned temp = a[i];
            a[i] = a[partner];
            a[partner] = temp;
        }
    } else {
        if (a[i] < a[partner]) {
            unsigned temp = a[i];
            a[i] = a[partner];
            a[partner] = temp;
        }
    }
}

void solve(const unsigned* in, unsigned* out, int n) {
    if (n == 0) return;
    int size = 1;
    while (size < n) size *= 2;

    unsigned* work;
    check(cudaMalloc(&work, size * sizeof(unsigned)), "malloc");
    check(cudaMemset(work, 0xff, size * sizeof(unsigned)), "pad");
    check(cudaMemcpy(work, in, n * sizeof(unsigned), cudaMemcpyDeviceToDevice), "copy in");
    for (int k = 2; k <= size; k *= 2) {
        for (int j = k / 2; j > 0; j /= 2) {
            bitonicStep<<<(size + THREADS - 1) / THREADS, THREADS>>>(work, size, j, k);
            check(cudaGetLastError(), "launch");
            check(cudaDeviceSynchronize(), "step");
        }
    }
    check(cudaMemcpy(out, work, n * sizeof(unsigned), cudaMemcpyDeviceToDevice), "copy out");
    cudaFree(work);
}
