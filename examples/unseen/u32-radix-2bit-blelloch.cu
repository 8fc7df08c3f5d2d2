// Radix sort, two bits a pass, with a Blelloch scan for each of the four digits.
#include <cuda_runtime.h>

const int BLOCK = 128;
const int TILE = 2 * BLOCK;

// Exclusive scan of 2 * blockDim.x numbers in shared memory. Returns their sum.
__device__ int blelloch(int* s) {
    int t = threadIdx.x, size = 2 * blockDim.x;
    for (int stride = 1; stride < size; stride <<= 1) {
        __syncthreads();
        int k = (t + 1) * 2 * stride - 1;
        if (k < size) s[k] += s[k - stride];
    }
    __syncthreads();
    int total = s[size - 1];
    __syncthreads();
    if (t == 0) s[size - 1] = 0;
    for (int stride = size / 2; stride > 0; stride >>= 1) {
        __syncthreads();
        int k = (t + 1) * 2 * stride - 1;
        if (k < size) {
            int left = s[k - stride];
            s[k - stride] = s[k];
            s[k] += left;
        }
    }
    __syncthreads();
    return total;
}

__global__ void rank_keys(const unsigned* keys, int* ranks, int* counts, int n, int shift) {
    __shared__ int s[TILE];
    int t = threadIdx.x, a = blockIdx.x * TILE + t, b = a + BLOCK;
    int da = a < n ? (keys[a] >> shift) & 3 : 4;
    int db = b < n ? (keys[b] >> shift) & 3 : 4;
    for (int d = 0; d < 4; d++) {
        s[t] = da == d;
        s[t + BLOCK] = db == d;
        int total = blelloch(s);
        if (da == d) ranks[a] = s[t];
        if (db == d) ranks[b] = s[t + BLOCK];
        if (t == 0) counts[d * gridDim.x + blockIdx.x] = total;
    }
}

__global__ void scan_counts(int* counts, int m) {
    __shared__ int s[2048];
    int t = threadIdx.x, carry = 0;
    for (int base = 0; base < m; base += 2048) {
        for (int j = t; j < 2048; j += 1024) s[j] = base + j < m ? counts[base + j] : 0;
        int total = blelloch(s);
        for (int j = t; j < 2048; j += 1024)
            if (base + j < m) counts[base + j] = s[j] + carry;
        carry += total;
    }
}

__global__ void move_keys(const unsigned* src, unsigned* dst, const int* ranks, const int* offsets,
                          int n, int shift) {
    int i = blockIdx.x * TILE + threadIdx.x;
    if (i < n) dst[offsets[((src[i] >> shift) & 3) * gridDim.x + blockIdx.x] + ranks[i]] = src[i];
}

extern "C" void solve(const unsigned* in, unsigned* out, int n) {
    if (n <= 0) return;
    int tiles = (n + TILE - 1) / TILE;
    unsigned* buffer;
    int *ranks, *counts;
    cudaMalloc(&buffer, sizeof(unsigned) * n);
    cudaMalloc(&ranks, sizeof(int) * n);
    cudaMalloc(&counts, sizeof(int) * 4 * tiles);
    const unsigned* src = in;
    for (int pass = 0; pass < 16; pass++) {
        unsigned* dst = pass % 2 ? out : buffer;
        rank_keys<<<tiles, BLOCK>>>(src, ranks, counts, n, 2 * pass);
        scan_counts<<<1, 1024>>>(counts, 4 * tiles);
        move_keys<<<tiles, TILE>>>(src, dst, ranks, counts, n, 2 * pass);
        src = dst;
    }
    cudaFree(buffer);
    cudaFree(ranks);
    cudaFree(counts);
}
