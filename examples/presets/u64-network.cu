// Right: it copies the host's keys over, runs a bitonic network, and copies them back.
#include "so.h"

__global__ void exchange(data_t* data, int n, int flip) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x, j = i ^ flip;
    if (j >= n || j < i || data[i] <= data[j]) return;
    const data_t key = data[i];
    data[i] = data[j], data[j] = key;
}

void psort(int n, data_t* data) {
    data_t* keys;
    cudaMalloc(&keys, n * sizeof(data_t));
    cudaMemcpy(keys, data, n * sizeof(data_t), cudaMemcpyHostToDevice);
    for (int run = 2; run < 2 * n; run *= 2)
        for (int gap = run / 2; gap > 0; gap /= 2)
            exchange<<<(n + 255) / 256, 256>>>(keys, n, gap == run / 2 ? run - 1 : gap);
    cudaMemcpy(data, keys, n * sizeof(data_t), cudaMemcpyDeviceToHost);
    cudaFree(keys);
}
