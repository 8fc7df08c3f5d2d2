// One-bit radix sort with an old-style volatile warp scan and its settings in __constant__ memory.
// atomicOr and atomicAnd on __device__ variables find the bits that need no pass.
#include <cuda_runtime.h>

#define NT 256

struct Pass {
    int n;
    unsigned mask;
};

__constant__ Pass c_pass;
__device__ unsigned g_any, g_all, g_zeros;

// Each warp has 16 zeros in front of its 32 slots, so no step needs a branch.
__device__ unsigned blockScan(unsigned x, unsigned* total) {
    __shared__ unsigned slots[NT / 32][48];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    volatile unsigned* s = &slots[warp][16 + lane];
    if (lane < 16) s[-16] = 0;
    unsigned sum = x;
#pragma unroll
    for (int d = 1; d < 32; d *= 2) {
        s[0] = sum;
        __syncwarp();
        sum += s[-d];
        __syncwarp();
    }
    s[0] = sum;
    __syncthreads();
    *total = 0;
    for (int w = 0; w < NT / 32; w++) {
        if (w == warp) sum += *total;
        *total += slots[w][47];
    }
    __syncthreads();
    return sum - x;
}

__global__ void survey(const unsigned* a, int n) {
    int i = blockIdx.x * NT + threadIdx.x;
    if (i < n) {
        atomicOr(&g_any, a[i]);
        atomicAnd(&g_all, a[i]);
    }
}

__global__ void count(const unsigned* a, unsigned* sums) {
    int i = blockIdx.x * NT + threadIdx.x;
    int zeros = __syncthreads_count(i < c_pass.n && !(a[i] & c_pass.mask));
    if (threadIdx.x == 0) sums[blockIdx.x] = zeros;
}

__global__ void scanSums(unsigned* sums, int m) {
    unsigned carry = 0, total;
    for (int base = 0; base < m; base += NT) {
        int i = base + threadIdx.x;
        unsigned before = blockScan(i < m ? sums[i] : 0, &total);
        if (i < m) sums[i] = carry + before;
        carry += total;
    }
    if (threadIdx.x == 0) g_zeros = carry;
}

__global__ void scatter(const unsigned* a, unsigned* b, const unsigned* sums) {
    int i = blockIdx.x * NT + threadIdx.x;
    unsigned total, zero = i < c_pass.n && !(a[i] & c_pass.mask);
    unsigned before = sums[blockIdx.x] + blockScan(zero, &total);
    if (i < c_pass.n) b[zero ? before : g_zeros + i - before] = a[i];
}

void solve(const unsigned* in, unsigned* out, int n) {
    int nb = (n + NT - 1) / NT;
    unsigned any = 0, all = ~0u, *tmp, *sums;
    cudaMalloc(&tmp, n * 4);
    cudaMalloc(&sums, nb * 4);
    cudaMemcpyToSymbol(g_any, &any, 4);
    cudaMemcpyToSymbol(g_all, &all, 4);
    survey<<<nb, NT>>>(in, n);
    cudaMemcpyFromSymbol(&any, g_any, 4);
    cudaMemcpyFromSymbol(&all, g_all, 4);
    const unsigned* cur = in;
    for (unsigned mask = 1; mask != 0; mask <<= 1) {
        if (!((any ^ all) & mask)) continue;
        Pass pass = {n, mask};
        unsigned* next = cur == out ? tmp : out;
        cudaMemcpyToSymbol(c_pass, &pass, sizeof pass);
        count<<<nb, NT>>>(cur, sums);
        scanSums<<<1, NT>>>(sums, nb);
        scatter<<<nb, NT>>>(cur, next, sums);
        cur = next;
    }
    if (cur != out) cudaMemcpy(out, cur, n * 4, cudaMemcpyDeviceToDevice);
    cudaFree(tmp);
    cudaFree(sums);
}
