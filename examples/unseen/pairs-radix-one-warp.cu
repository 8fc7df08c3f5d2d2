// Stable eight-bit radix sort of pairs, in which one warp scatters each tile using match_any.
#include <cuda_runtime.h>
#include <utility>

static const int RADIX = 256;
static const int TILE = 2048;

__global__ void tile_histogram(const unsigned* keys, unsigned* hist, size_t n, int shift) {
    __shared__ unsigned bins[RADIX];
    bins[threadIdx.x] = 0;
    __syncthreads();
    size_t base = (size_t)blockIdx.x * TILE;
    for (int i = threadIdx.x; i < TILE && base + i < n; i += RADIX)
        atomicAdd(&bins[(keys[base + i] >> shift) & 255], 1u);
    __syncthreads();
    hist[threadIdx.x * gridDim.x + blockIdx.x] = bins[threadIdx.x];
}

// Each block scans the counts of one digit.
__global__ void scan_rows(unsigned* hist, unsigned* totals, int tiles) {
    __shared__ unsigned sums[256];
    unsigned* row = hist + blockIdx.x * tiles;
    unsigned carry = 0;
    int t = threadIdx.x;
    for (int base = 0; base < tiles; base += 256) {
        unsigned mine = base + t < tiles ? row[base + t] : 0;
        sums[t] = mine;
        __syncthreads();
        for (int d = 1; d < 256; d <<= 1) {
            unsigned add = t >= d ? sums[t - d] : 0;
            __syncthreads();
            sums[t] += add;
            __syncthreads();
        }
        if (base + t < tiles) row[base + t] = carry + sums[t] - mine;
        carry += sums[255];
        __syncthreads();
    }
    if (t == 0) totals[blockIdx.x] = carry;
}

__global__ void scatter(const unsigned* keys, const unsigned* vals, unsigned* keys_out,
                        unsigned* vals_out, const unsigned* hist, const unsigned* totals, size_t n,
                        int shift) {
    __shared__ unsigned next[RADIX];
    int lane = threadIdx.x;
    if (lane == 0) {
        unsigned sum = 0;
        for (int d = 0; d < RADIX; sum += totals[d++]) next[d] = sum;
    }
    __syncwarp();
    for (int d = lane; d < RADIX; d += 32) next[d] += hist[d * gridDim.x + blockIdx.x];
    __syncwarp();
    size_t base = (size_t)blockIdx.x * TILE;
    for (int off = 0; off < TILE && base + off < n; off += 32) {
        size_t i = base + off + lane;
        unsigned key = i < n ? keys[i] : 0;
        unsigned digit = i < n ? (key >> shift) & 255 : RADIX;
        unsigned peers = __match_any_sync(0xffffffffu, digit);
        int rank = __popc(peers & ((1u << lane) - 1));
        if (i < n) {
            keys_out[next[digit] + rank] = key;
            vals_out[next[digit] + rank] = vals[i];
        }
        __syncwarp();
        if (i < n && rank == 0) next[digit] += __popc(peers);
        __syncwarp();
    }
}

void your_sort(unsigned* inKeys, unsigned* inVals, unsigned* outKeys, unsigned* outVals, size_t n) {
    if (n == 0) return;
    int tiles = (n + TILE - 1) / TILE;
    unsigned* hist;
    cudaMalloc(&hist, (tiles + 1) * RADIX * sizeof(unsigned));
    unsigned* totals = hist + tiles * RADIX;
    unsigned *k0 = inKeys, *v0 = inVals, *k1 = outKeys, *v1 = outVals;
    for (int shift = 0; shift < 32; shift += 8) {
        tile_histogram<<<tiles, RADIX>>>(k0, hist, n, shift);
        scan_rows<<<RADIX, 256>>>(hist, totals, tiles);
        scatter<<<tiles, 32>>>(k0, v0, k1, v1, hist, totals, n, shift);
        std::swap(k0, k1);
        std::swap(v0, v1);
    }
    cudaMemcpy(outKeys, k0, n * sizeof(unsigned), cudaMemcpyDeviceToDevice);
    cudaMemcpy(outVals, v0, n * sizeof(unsigned), cudaMemcpyDeviceToDevice);
    cudaFree(hist);
}
