// Eight-bit radix sort of pairs. Bug: the scatter claims slots with atomicAdd in whatever order
// threads arrive, so a pass is not stable and undoes the ones before it.
#include <cuda_runtime.h>

__device__ unsigned cursor[256];

__global__ void clearCursors() { cursor[threadIdx.x] = 0; }

__global__ void countBytes(const unsigned* keys, size_t n, int byte) {
    size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
    if (i < n) atomicAdd(&cursor[__byte_perm(keys[i], 0, 0x4440 + byte)], 1u);
}

__global__ void countsToOffsets() {
    __shared__ unsigned counts[256];
    counts[threadIdx.x] = cursor[threadIdx.x];
    __syncthreads();
    unsigned sum = 0;
    for (unsigned d = 0; d < threadIdx.x; d++) sum += counts[d];
    cursor[threadIdx.x] = sum;
}

__global__ void scatterPairs(const unsigned* keys, const unsigned* vals, unsigned* keysOut,
                             unsigned* valsOut, size_t n, int byte) {
    size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
    if (i >= n) return;
    unsigned slot = atomicAdd(&cursor[__byte_perm(keys[i], 0, 0x4440 + byte)], 1u);
    keysOut[slot] = keys[i];
    valsOut[slot] = vals[i];
}

void your_sort(unsigned* inKeys, unsigned* inVals, unsigned* outKeys, unsigned* outVals, size_t n) {
    const dim3 block(256), grid((n + 255) / 256);
    for (int byte = 0; byte < 4; byte++) {
        clearCursors<<<1, 256>>>();
        countBytes<<<grid, block>>>(inKeys, n, byte);
        countsToOffsets<<<1, 256>>>();
        scatterPairs<<<grid, block>>>(inKeys, inVals, outKeys, outVals, n, byte);
        cudaMemcpy(inKeys, outKeys, n * sizeof(unsigned), cudaMemcpyDeviceToDevice);
        cudaMemcpy(inVals, outVals, n * sizeof(unsigned), cudaMemcpyDeviceToDevice);
    }
}
