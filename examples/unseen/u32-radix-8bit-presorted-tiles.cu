// Radix sort, a byte a pass: tiles are sorted in shared memory by ballots, then scattered in runs.
#include <cuda_runtime.h>
#include <thrust/execution_policy.h>
#include <thrust/scan.h>

constexpr int kTile = 1024;
constexpr int kRadix = 256;

__global__ void histogram(const unsigned* keys, unsigned* hist, int n, int shift) {
    __shared__ unsigned bins[kRadix];
    bins[threadIdx.x] = 0;
    __syncthreads();
    int end = min(n, (int)(blockIdx.x + 1) * kTile);
    for (int i = blockIdx.x * kTile + threadIdx.x; i < end; i += kRadix)
        atomicAdd(&bins[(keys[i] >> shift) & 0xff], 1u);
    __syncthreads();
    hist[threadIdx.x * gridDim.x + blockIdx.x] = bins[threadIdx.x];
}

__global__ void __launch_bounds__(kTile)
    sortAndScatter(const unsigned* src, unsigned* dst, const unsigned* offsets, int n, int shift) {
    __shared__ unsigned tile[kTile];
    __shared__ int warpOnes[32];
    __shared__ int runStart[kRadix];
    const int tid = threadIdx.x, lane = tid & 31, warp = tid >> 5;
    const int gid = blockIdx.x * kTile + tid;
    // Padding has the largest digit and starts last, so it stays last.
    unsigned key = gid < n ? src[gid] : 0xffffffffu;

    for (int b = shift; b < shift + 8; ++b) {
        int one = (key >> b) & 1;
        unsigned votes = __ballot_sync(0xffffffffu, one);
        if (lane == 0) warpOnes[warp] = __popc(votes);
        __syncthreads();
        int sum = warpOnes[lane];
        for (int d = 1; d < 32; d <<= 1) {
            int up = __shfl_up_sync(0xffffffffu, sum, d);
            if (lane >= d) sum += up;
        }
        int total = __shfl_sync(0xffffffffu, sum, 31);
        int before = __shfl_sync(0xffffffffu, sum, warp) - __popc(votes >> lane);
        tile[one ? kTile - total + before : tid - before] = key;
        __syncthreads();
        key = tile[tid];
    }

    unsigned digit = (key >> shift) & 0xff;
    if (tid == 0 || digit != ((tile[tid - 1] >> shift) & 0xff)) runStart[digit] = tid;
    __syncthreads();
    if (gid < n) dst[offsets[digit * gridDim.x + blockIdx.x] + tid - runStart[digit]] = key;
}

extern "C" void solve(const unsigned* in, unsigned* out, int n) {
    if (n == 0) return;
    const int tiles = (n + kTile - 1) / kTile;
    unsigned *scratch, *hist;
    cudaMalloc(&scratch, n * sizeof(unsigned));
    cudaMalloc(&hist, tiles * kRadix * sizeof(unsigned));
    const unsigned* from[4] = {in, scratch, out, scratch};
    unsigned* to[4] = {scratch, out, scratch, out};
    for (int p = 0; p < 4; ++p) {
        histogram<<<tiles, kRadix>>>(from[p], hist, n, 8 * p);
        thrust::exclusive_scan(thrust::device, hist, hist + tiles * kRadix, hist);
        sortAndScatter<<<tiles, kTile>>>(from[p], to[p], hist, n, 8 * p);
    }
    cudaFree(scratch);
    cudaFree(hist);
}
