// Rank sort of shared tiles, then merges in which every key binary-searches the other run.
#include <cuda_runtime.h>

#define TILE 384

__global__ void rankTiles(const unsigned* in, unsigned* out, int n) {
    __shared__ unsigned tile[TILE];
    int first = blockIdx.x * TILE;
    int count = min(TILE, n - first);
    int me = threadIdx.x;
    if (me < count) tile[me] = in[first + me];
    __syncthreads();
    if (me >= count) return;
    unsigned key = tile[me];
    int rank = 0;
    for (int i = 0; i < count; i++) {
        if (tile[i] < key || (tile[i] == key && i < me)) rank++;
    }
    out[first + rank] = key;
}

__global__ void placeKeys(const unsigned* in, unsigned* out, int n, int len) {
    int id = blockIdx.x * blockDim.x + threadIdx.x;
    if (id >= n) return;
    int run = id / len;
    bool isLeft = run % 2 == 0;
    int otherStart = min((isLeft ? run + 1 : run - 1) * len, n);
    int lo = otherStart, hi = min(otherStart + len, n);
    unsigned key = in[id];
    while (lo < hi) {
        int mid = (lo + hi) / 2;
        if (isLeft ? in[mid] < key : in[mid] <= key)
            lo = mid + 1;
        else
            hi = mid;
    }
    out[run / 2 * 2 * len + id % len + (lo - otherStart)] = key;
}

void solve(const unsigned* in, unsigned* out, int n) {
    if (n == 0) return;
    rankTiles<<<(n + TILE - 1) / TILE, TILE>>>(in, out, n);
    unsigned* merged;
    cudaMalloc(&merged, sizeof(unsigned) * n);
    for (int len = TILE; len < n; len *= 2) {
        placeKeys<<<(n + 1023) / 1024, 1024>>>(out, merged, n, len);
        cudaMemcpy(out, merged, sizeof(unsigned) * n, cudaMemcpyDeviceToDevice);
    }
    cudaFree(merged);
}
