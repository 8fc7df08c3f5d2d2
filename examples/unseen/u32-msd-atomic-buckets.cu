// Bucket sort on the top bits with global atomics, then a bitonic sort of each bucket by a block.
#include <cuda_runtime.h>
#include <thrust/device_ptr.h>
#include <thrust/scan.h>

#define TPB 256
#define SHARED_KEYS 2048

__global__ void count_buckets(const unsigned* in, int* counts, int n, int shift) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&counts[in[i] >> shift], 1);
}

// Leaves each cursor at the end of its bucket.
__global__ void fill_buckets(const unsigned* in, unsigned* out, int* cursor, int n, int shift) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        unsigned key = in[i];
        out[atomicAdd(&cursor[key >> shift], 1)] = key;
    }
}

// Every comparison is ascending, so the length need not be a power of two.
__device__ void bitonic(unsigned* a, int len) {
    for (int k = 2; k / 2 < len; k *= 2) {
        for (int j = k / 2; j > 0; j /= 2) {
            int flip = j == k / 2 ? k - 1 : j;
            for (int i = threadIdx.x; i < len; i += TPB) {
                int other = i ^ flip;
                if (other > i && other < len && a[i] > a[other]) {
                    unsigned t = a[i];
                    a[i] = a[other];
                    a[other] = t;
                }
            }
            __syncthreads();
        }
    }
}

__global__ void sort_buckets(unsigned* keys, const int* ends) {
    __shared__ unsigned cache[SHARED_KEYS];
    int begin = blockIdx.x == 0 ? 0 : ends[blockIdx.x - 1];
    int len = ends[blockIdx.x] - begin;
    unsigned* bucket = keys + begin;
    if (len <= SHARED_KEYS) {
        for (int i = threadIdx.x; i < len; i += TPB) cache[i] = bucket[i];
        __syncthreads();
        bitonic(cache, len);
        for (int i = threadIdx.x; i < len; i += TPB) bucket[i] = cache[i];
    } else {
        // Too big for shared memory. It may be one repeated key, so look before sorting.
        int unsorted = 0;
        for (int i = threadIdx.x + 1; i < len; i += TPB) unsorted |= bucket[i - 1] > bucket[i];
        if (__syncthreads_or(unsorted)) bitonic(bucket, len);
    }
}

extern "C" void solve(const unsigned* in, unsigned* out, int n) {
    if (n <= 0) return;
    int bits = 1;
    while ((n >> bits) > 768) bits++;
    int buckets = 1 << bits;
    int grid = (n + TPB - 1) / TPB;
    if (grid > 1024) grid = 1024;

    int* counts;
    cudaMalloc(&counts, buckets * sizeof(int));
    cudaMemset(counts, 0, buckets * sizeof(int));
    count_buckets<<<grid, TPB>>>(in, counts, n, 32 - bits);
    thrust::device_ptr<int> p(counts);
    thrust::exclusive_scan(p, p + buckets, p);
    fill_buckets<<<grid, TPB>>>(in, out, counts, n, 32 - bits);
    sort_buckets<<<buckets, TPB>>>(out, counts);
    cudaDeviceSynchronize();
    cudaFree(counts);
}
