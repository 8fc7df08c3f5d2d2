// Bitonic sort of floats on a 2D grid of 2D blocks, padded with infinity. Sizes and strides are
// worked out on the device with log2, ceil, log2f and powf.
#include <cuda_runtime.h>
#include <math.h>

__device__ int d_paddedLength;

__device__ int flatIndex() {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    return row * (gridDim.x * blockDim.x) + col;
}

__global__ void findPaddedLength(int n) {
    // Taking a half off keeps the logarithm clear of whole numbers.
    double exponent = ceil(log2((double)n - 0.5));
    d_paddedLength = (int)round(pow(2.0, exponent));
}

__global__ void fillPadded(float* padded, const float* data, int n) {
    int i = flatIndex();
    if (i < d_paddedLength) padded[i] = (i < n) ? data[i] : INFINITY;
}

__global__ void bitonicStep(float* a, int sequenceLength, int step) {
    int i = flatIndex();
    if (i >= d_paddedLength / 2) return;
    int stage = (int)roundf(log2f((float)sequenceLength));
    // The float power is kept small, so that rounding it is exact.
    int e = stage - step;
    int stride = (int)roundf(powf(2.0f, (float)(e % 8))) << (e - e % 8);
    int left = 2 * stride * (i / stride) + i % stride;
    bool ascending = (left / sequenceLength) % 2 == 0;
    float x = a[left], y = a[left + stride];
    bool greater = x > y || (x == y && copysignf(1.0f, x) > copysignf(1.0f, y));
    if (greater == ascending) {
        a[left] = y;
        a[left + stride] = x;
    }
}

void solve(float* data, int n) {
    if (n <= 1) return;
    int length;
    findPaddedLength<<<1, 1>>>(n);
    cudaMemcpyFromSymbol(&length, d_paddedLength, sizeof(int));
    float* padded;
    cudaMalloc((void**)&padded, length * sizeof(float));
    int side = (int)ceil(sqrt(length / 256.0));
    dim3 block(16, 16), grid(side, side), halfGrid(side, (side + 1) / 2);
    fillPadded<<<grid, block>>>(padded, data, n);
    for (int stage = 1; (1 << stage) <= length; stage++)
        for (int step = 1; step <= stage; step++)
            bitonicStep<<<halfGrid, block>>>(padded, 1 << stage, step);
    cudaMemcpy(data, padded, n * sizeof(float), cudaMemcpyDeviceToDevice);
    cudaFree(padded);
}
