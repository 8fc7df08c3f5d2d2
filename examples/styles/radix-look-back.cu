// Four-bit radix sort with one kernel a pass. Tiles take a ticket and find their offsets by a
// decoupled look-back over status words.
#include <cuda_runtime.h>

#define THREADS 512
#define WARPS (THREADS / 32)
#define PARTIAL 0x40000000u
#define COMPLETE 0x80000000u
#define VALUE 0x3fffffffu

__global__ void all_histograms(const unsigned* keys, int n, unsigned* totals) {
    __shared__ unsigned local[8 * 16];
    if (threadIdx.x < 128) local[threadIdx.x] = 0;
    __syncthreads();
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < n)
        for (int p = 0; p < 8; p++) atomicAdd(&local[p * 16 + ((keys[i] >> 4 * p) & 15)], 1);
    __syncthreads();
    if (threadIdx.x < 128) atomicAdd(&totals[threadIdx.x], local[threadIdx.x]);
}

__global__ void sweep(const unsigned* src, unsigned* dst, int n, int shift, const unsigned* totals,
                      unsigned* ticket, volatile unsigned* status) {
    __shared__ unsigned counts[WARPS][16], start[16];
    __shared__ int tile;
    int t = threadIdx.x, lane = t & 31, warp = t >> 5;
    if (t == 0) tile = atomicAdd(ticket, 1);
    __syncthreads();
    int i = tile * THREADS + t;
    unsigned key = i < n ? src[i] : 0;
    int digit = i < n ? (key >> shift) & 15 : -1;
    unsigned rank = 0;
    for (int d = 0; d < 16; d++) {
        unsigned same = __ballot_sync(0xffffffff, digit == d);
        if (digit == d) rank = __popc(same & ((1u << lane) - 1));
        if (lane == d) counts[warp][d] = __popc(same);
    }
    __syncthreads();
    if (t < 16) {
        unsigned sum = 0, before = 0;
        for (int w = 0; w < WARPS; w++) {
            unsigned c = counts[w][t];
            counts[w][t] = sum;
            sum += c;
        }
        status[tile * 16 + t] = PARTIAL | sum;
        __threadfence();
        for (int back = tile - 1; back >= 0; back--) {
            unsigned word;
            do {
                word = status[back * 16 + t];
            } while (word == 0);
            before += word & VALUE;
            if (word & COMPLETE) break;
        }
        status[tile * 16 + t] = COMPLETE | (before + sum);
        for (int d = 0; d < t; d++) before += totals[d];
        start[t] = before;
    }
    __syncthreads();
    if (i < n) dst[start[digit] + counts[warp][digit] + rank] = key;
}

void solve(const unsigned* in, unsigned* out, int n) {
    int tiles = (n + THREADS - 1) / THREADS;
    size_t state_bytes = (1 + 16 * tiles) * sizeof(unsigned);
    unsigned *tmp, *totals, *state;
    cudaMalloc(&tmp, n * sizeof(unsigned));
    cudaMalloc(&totals, 128 * sizeof(unsigned));
    cudaMalloc(&state, state_bytes);
    cudaMemset(totals, 0, 128 * sizeof(unsigned));
    all_histograms<<<tiles, THREADS>>>(in, n, totals);
    const unsigned* src = in;
    for (int p = 0; p < 8; p++) {
        unsigned* dst = p % 2 ? out : tmp;
        cudaMemsetAsync(state, 0, state_bytes);
        sweep<<<tiles, THREADS>>>(src, dst, n, 4 * p, totals + 16 * p, state, state + 1);
        src = dst;
    }
    cudaDeviceSynchronize();
    cudaFree(tmp);
    cudaFree(totals);
    cudaFree(state);
}
