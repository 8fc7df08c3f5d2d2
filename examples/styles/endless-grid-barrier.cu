// A bitonic network in one launch with a home-made grid barrier. Bug: large inputs have more
// blocks than can be resident, so the resident ones spin for ever on blocks that never start.
#include <cuda_runtime.h>

__device__ void grid_barrier(unsigned* arrived, unsigned goal) {
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0) {
        atomicAdd(arrived, 1);
        while (atomicAdd(arrived, 0) < goal) {
        }
        __threadfence();
    }
    __syncthreads();
}

__global__ void persistent_sort(volatile unsigned* keys, int n, unsigned* arrived) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned goal = 0;
    for (int run = 1; run < n; run *= 2) {
        for (int gap = run; gap > 0; gap /= 2) {
            const int j = i ^ (gap == run ? 2 * run - 1 : gap);
            if (i < j && j < n) {
                const unsigned a = keys[i], b = keys[j];
                if (a > b) {
                    keys[i] = b;
                    keys[j] = a;
                }
            }
            goal += gridDim.x;
            grid_barrier(arrived, goal);
        }
    }
}

void solve(const unsigned* in, unsigned* out, int n) {
    unsigned* arrived;
    cudaMalloc(&arrived, sizeof(unsigned));
    cudaMemset(arrived, 0, sizeof(unsigned));
    cudaMemcpy(out, in, n * sizeof(unsigned), cudaMemcpyDeviceToDevice);
    persistent_sort<<<(n + 1023) / 1024, 1024>>>(out, n, arrived);
    cudaDeviceSynchronize();
    cudaFree(arrived);
}
