// Loses keys: it pads with the largest finite float, which an infinity goes after.
#include <cfloat>

__global__ void pad(float* to, const float* from, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    to[i] = i < n ? from[i] : FLT_MAX;
}

__global__ void exchange(float* data, int run, int gap) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x, j = i ^ gap;
    if (j < i || (data[i] > data[j]) == ((i & run) != 0)) return;
    const float key = data[i];
    data[i] = data[j], data[j] = key;
}

void solve(float* data, int n) {
    int padded = 32;
    while (padded < n) padded *= 2;
    float* copy;
    cudaMalloc(&copy, padded * sizeof(float));
    pad<<<padded / 32, 32>>>(copy, data, n);
    for (int run = 2; run <= padded; run *= 2)
        for (int gap = run / 2; gap > 0; gap /= 2) exchange<<<padded / 32, 32>>>(copy, run, gap);
    cudaMemcpy(data, copy, n * sizeof(float), cudaMemcpyDeviceToDevice);
    cudaFree(copy);
}
