// Padded bitonic sort: strides below 32 are exchanged between registers with warp shuffles.
#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>

#define CUDA_CHECK(call)                                                                           \
    do {                                                                                           \
        cudaError_t err = (call);                                                                  \
        if (err != cudaSuccess) {                                                                  \
            fprintf(stderr, "%s:%d %s\n", __FILE__, __LINE__, cudaGetErrorString(err));            \
            exit(EXIT_FAILURE);                                                                    \
        }                                                                                          \
    } while (0)

__global__ void warp_steps(unsigned* a, unsigned first_k, unsigned last_k) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned mine = a[i];
    for (unsigned k = first_k; k <= last_k; k *= 2) {
        for (unsigned j = min(k / 2, 16u); j > 0; j /= 2) {
            unsigned other = __shfl_xor_sync(0xffffffff, mine, j);
            bool keep_small = ((i & k) == 0) == ((i & j) == 0);
            mine = keep_small ? min(mine, other) : max(mine, other);
        }
    }
    a[i] = mine;
}

__global__ void wide_step(unsigned* a, unsigned k, unsigned j) {
    unsigned t = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned i = (t / j) * 2 * j + t % j;
    unsigned x = a[i], y = a[i + j];
    if ((x > y) == ((i & k) == 0)) {
        a[i] = y;
        a[i + j] = x;
    }
}

void solve(const unsigned* in, unsigned* out, int n) {
    unsigned size = 256;
    while (size < (unsigned)n) size *= 2;
    unsigned* a;
    CUDA_CHECK(cudaMalloc(&a, size * sizeof *a));
    CUDA_CHECK(cudaMemset(a, 0xff, size * sizeof *a));
    CUDA_CHECK(cudaMemcpy(a, in, n * sizeof *a, cudaMemcpyDeviceToDevice));
    warp_steps<<<size / 256, 256>>>(a, 2, 32);
    for (unsigned k = 64; k <= size; k *= 2) {
        for (unsigned j = k / 2; j >= 32; j /= 2) wide_step<<<size / 256, 128>>>(a, k, j);
        warp_steps<<<size / 256, 256>>>(a, k, k);
    }
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaMemcpy(out, a, n * sizeof *a, cudaMemcpyDeviceToDevice));
    CUDA_CHECK(cudaFree(a));
}
