// Radix sort with one kernel per 4-bit digit: blocks take tickets and look back for their offsets.
#include <algorithm>
#include <cuda_runtime.h>

constexpr int NT = 256, VT = 15, NV = NT * VT, R = 16, PASSES = 8;
constexpr unsigned PARTIAL = 1u << 30, COMPLETE = 1u << 31, VALUE = PARTIAL - 1;

__global__ void all_histograms(const unsigned* keys, int n, unsigned* hist) {
    __shared__ unsigned h[PASSES * R];
    if (threadIdx.x < PASSES * R) h[threadIdx.x] = 0;
    __syncthreads();
    for (int i = blockIdx.x * NT + threadIdx.x; i < n; i += gridDim.x * NT) {
        unsigned key = keys[i];
        for (int p = 0; p < PASSES; p++) atomicAdd(&h[p * R + ((key >> 4 * p) & 15)], 1u);
    }
    __syncthreads();
    if (threadIdx.x < PASSES * R) atomicAdd(&hist[threadIdx.x], h[threadIdx.x]);
}

__global__ void sweep(const unsigned* src, unsigned* dst, int n, int shift, const unsigned* hist,
                      unsigned* ticket, unsigned* status) {
    __shared__ unsigned keys[NV];
    __shared__ int counts[R * NT], sums[NT], delta[R], tile;
    const int t = threadIdx.x;
    if (t == 0) tile = atomicAdd(ticket, 1u);
    for (int d = 0; d < R; d++) counts[d * NT + t] = 0;
    __syncthreads();
    const int base = tile * NV, valid = min(NV, n - base);
    for (int i = t; i < NV; i += NT) keys[i] = i < valid ? src[base + i] : ~0u;
    __syncthreads();
    unsigned mine[VT];
#pragma unroll
    for (int k = 0; k < VT; k++) {
        mine[k] = keys[t * VT + k];
        counts[((mine[k] >> shift) & 15) * NT + t]++;
    }
    __syncthreads();

    // Turn the counts into positions within the tile.
    int sum = 0;
    for (int j = 0; j < R; j++) sum += counts[t * R + j];
    for (int step = 1; step < NT; step *= 2) {
        sums[t] = sum;
        __syncthreads();
        if (t >= step) sum += sums[t - step];
        __syncthreads();
    }
    for (int j = R - 1; j >= 0; j--) counts[t * R + j] = sum -= counts[t * R + j];
    __syncthreads();

    if (t < R) {
        int start = counts[t * NT];
        unsigned count = (t == R - 1 ? valid : counts[(t + 1) * NT]) - start, before = 0;
        atomicExch(&status[tile * R + t], PARTIAL | count);
        for (int prev = tile - 1; prev >= 0; prev--) {
            unsigned word = 0;
            while (word == 0) word = atomicAdd(&status[prev * R + t], 0u);
            before += word & VALUE;
            if (word & COMPLETE) break;
        }
        atomicExch(&status[tile * R + t], COMPLETE | (before + count));
        for (int d = 0; d < t; d++) before += hist[d];
        delta[t] = (int)before - start;
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < VT; k++) keys[counts[((mine[k] >> shift) & 15) * NT + t]++] = mine[k];
    __syncthreads();
    for (int i = t; i < valid; i += NT) dst[delta[(keys[i] >> shift) & 15] + i] = keys[i];
}

extern "C" void solve(const unsigned* in, unsigned* out, int n) {
    if (n <= 0) return;
    const int tiles = (n + NV - 1) / NV, words = PASSES * (R + 1 + tiles * R);
    unsigned* alt;
    cudaMallocAsync(&alt, sizeof(unsigned) * (n + words), 0);
    unsigned *hist = alt + n, *tickets = hist + PASSES * R, *status = tickets + PASSES;
    cudaMemsetAsync(hist, 0, sizeof(unsigned) * words, 0);
    all_histograms<<<std::min(tiles, 1056), NT>>>(in, n, hist);
    for (int p = 0; p < PASSES; p++) {
        unsigned* dst = p & 1 ? out : alt;
        sweep<<<tiles, NT>>>(in, dst, n, 4 * p, hist + p * R, tickets + p, status + p * tiles * R);
        in = dst;
    }
    cudaFreeAsync(alt, 0);
    cudaStreamSynchronize(0);
}
