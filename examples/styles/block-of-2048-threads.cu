// Bitonic sort of floats. Bug: the block size is capped by the threads of a multiprocessor (2048)
// and not of a block (1024), so larger inputs never launch and nothing checks.
#include <cuda_runtime.h>

struct Less {
    __device__ bool operator()(float a, float b) const {
        if (a != b) return a < b;
        return __float_as_int(a) < __float_as_int(b); // -0 before +0
    }
};

template <class Compare>
__global__ void pass(float* data, int n, int flip, Compare less) {
    int me = blockIdx.x * blockDim.x + threadIdx.x;
    int you = me ^ flip;
    if (me < you && you < n) {
        float a = data[me], b = data[you];
        if (less(b, a)) {
            data[me] = b;
            data[you] = a;
        }
    }
}

void solve(float* data, int n) {
    cudaDeviceProp props;
    cudaGetDeviceProperties(&props, 0);
    int threads = n < props.maxThreadsPerMultiProcessor ? n : props.maxThreadsPerMultiProcessor;
    int blocks = (n + threads - 1) / threads;
    for (int span = 1; span < n; span <<= 1) {
        pass<<<blocks, threads>>>(data, n, 2 * span - 1, Less());
        for (int gap = span >> 1; gap > 0; gap >>= 1)
            pass<<<blocks, threads>>>(data, n, gap, Less());
    }
    cudaDeviceSynchronize();
}
