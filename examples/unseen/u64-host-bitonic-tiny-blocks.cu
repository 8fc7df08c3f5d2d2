// Bitonic sort with blocks of 32 threads, and a shared buffer far larger than the tile it holds.
#include <climits>
#include <cuda_runtime.h>

typedef unsigned long long data_t;

#define NUM_THREADS 32
#define TILE_SIZE 256
#define MAX_SHARED 4096

__device__ void compare_swap(data_t* arr, int i, int j, bool ascending) {
    data_t a = arr[i];
    data_t b = arr[j];
    if ((a > b) == ascending) {
        arr[i] = b;
        arr[j] = a;
    }
}

__global__ void shared_kernel(data_t* arr, int k) {
    __shared__ data_t buffer[MAX_SHARED];
    int offset = blockIdx.x * TILE_SIZE;
    for (int i = threadIdx.x; i < TILE_SIZE; i += NUM_THREADS) buffer[i] = arr[offset + i];
    __syncthreads();
    for (int j = min(k, TILE_SIZE) / 2; j > 0; j /= 2) {
        for (int t = threadIdx.x; t < TILE_SIZE / 2; t += NUM_THREADS) {
            int i = 2 * t - (t & (j - 1));
            compare_swap(buffer, i, i + j, ((offset + i) & k) == 0);
        }
        __syncthreads();
    }
    for (int i = threadIdx.x; i < TILE_SIZE; i += NUM_THREADS) arr[offset + i] = buffer[i];
}

__global__ void global_kernel(data_t* arr, int j, int k) {
    int t = blockIdx.x * NUM_THREADS + threadIdx.x;
    int i = 2 * t - (t & (j - 1));
    compare_swap(arr, i, i + j, (i & k) == 0);
}

__global__ void pad_kernel(data_t* arr, int from, int to) {
    int i = from + blockIdx.x * NUM_THREADS + threadIdx.x;
    if (i < to) arr[i] = ULLONG_MAX;
}

void psort(int n, data_t* data) {
    if (n <= 1) return;
    int total = TILE_SIZE;
    while (total < n) total *= 2;

    data_t* d_arr;
    cudaMalloc((void**)&d_arr, total * sizeof(data_t));
    cudaMemcpy(d_arr, data, n * sizeof(data_t), cudaMemcpyHostToDevice);
    pad_kernel<<<(total - n) / NUM_THREADS + 1, NUM_THREADS>>>(d_arr, n, total);
    for (int k = 2; k <= total; k *= 2) {
        for (int j = k / 2; j >= TILE_SIZE; j /= 2)
            global_kernel<<<total / 2 / NUM_THREADS, NUM_THREADS>>>(d_arr, j, k);
        shared_kernel<<<total / TILE_SIZE, NUM_THREADS>>>(d_arr, k);
    }
    cudaMemcpy(data, d_arr, n * sizeof(data_t), cudaMemcpyDeviceToHost);
    cudaFree(d_arr);
}
