// Batcher's odd-even merge sort, in place, with a grid-stride loop over the comparators.
#include <algorithm>
#include <cuda_runtime.h>

__global__ void comparators(float* data, int n, int count, int p, int k) {
    int step = gridDim.x * blockDim.x;
    for (int c = blockIdx.x * blockDim.x + threadIdx.x; c < count; c += step) {
        int left = (c / k) * 2 * k + c % k + k % p;
        int right = left + k;
        // Keys past the end count as infinite, so their comparators do nothing.
        if (right >= n) continue;
        if (left / (2 * p) != right / (2 * p)) continue;
        float x = data[left];
        float y = data[right];
        if (x > y) {
            data[left] = y;
            data[right] = x;
        }
    }
}

void solve(float* data, int n) {
    if (n < 2) return;
    int count = 1;
    while (2 * count < n) count *= 2;

    const int threads = 256;
    const int blocks = std::min((count + threads - 1) / threads, 1024);
    for (int p = 1; p < n; p *= 2) {
        for (int k = p; k >= 1; k /= 2) {
            comparators<<<blocks, threads>>>(data, n, count, p, k);
        }
    }
    cudaDeviceSynchronize();
}
