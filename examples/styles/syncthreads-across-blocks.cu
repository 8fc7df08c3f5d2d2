// A bitonic network in a single launch. Bug: __syncthreads is used as if it held back the whole
// grid, so it works only while the keys fit one block.
#include <cuda_runtime.h>
#include <iostream>

typedef unsigned long long ull;

__device__ void compareAndSwap(ull* arr, int i, int j, int n) {
    if (j > i && j < n && arr[i] > arr[j]) {
        ull temp = arr[i];
        arr[i] = arr[j];
        arr[j] = temp;
    }
}

__global__ void bitonicSort(ull* arr, int n) {
    int i = threadIdx.x + blockDim.x * blockIdx.x;
    for (int size = 2; size < 2 * n; size *= 2) {
        compareAndSwap(arr, i, i ^ (size - 1), n);
        __syncthreads();
        for (int stride = size / 4; stride > 0; stride /= 2) {
            compareAndSwap(arr, i, i ^ stride, n);
            __syncthreads(); // wait for all threads
        }
    }
}

void psort(int n, unsigned long long* data) {
    ull* d_arr;
    cudaMalloc(&d_arr, sizeof(ull) * n);
    cudaMemcpy(d_arr, data, sizeof(ull) * n, cudaMemcpyHostToDevice);
    bitonicSort<<<(n + 511) / 512, 512>>>(d_arr, n);
    cudaMemcpy(data, d_arr, sizeof(ull) * n, cudaMemcpyDeviceToHost);
    cudaFree(d_arr);
}

int main() {
    ull sample[100];
    for (int i = 0; i < 100; i++) sample[i] = (i * 37) % 100;
    psort(100, sample);
    for (ull x : sample) std::cout << x << " ";
    std::cout << std::endl;
}
