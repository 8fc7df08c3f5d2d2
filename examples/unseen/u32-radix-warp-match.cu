// Radix sort, a byte a pass, where each warp owns a tile and ranks keys with __match_any_sync.
#include <cuda_runtime.h>

constexpr int WARPS = 4;
constexpr int TILE = 2048;
constexpr unsigned FULL = 0xffffffffu;

__global__ void warp_count(const unsigned* keys, int* table, int n, int tiles, int shift) {
    __shared__ int bins[WARPS][256];
    int lane = threadIdx.x, w = threadIdx.y, tile = blockIdx.x * WARPS + w;
    if (tile >= tiles) return;
    for (int d = lane; d < 256; d += 32) bins[w][d] = 0;
    __syncwarp();
    int end = min(n, (tile + 1) * TILE);
    for (int i = tile * TILE + lane; i < end; i += 32)
        atomicAdd(&bins[w][(keys[i] >> shift) & 255], 1);
    __syncwarp();
    for (int d = lane; d < 256; d += 32) table[d * tiles + tile] = bins[w][d];
}

// One warp scans one digit's row of the table.
__global__ void scan_rows(int* table, int* totals, int tiles) {
    int lane = threadIdx.x, carry = 0;
    int* row = table + blockIdx.x * tiles;
    for (int base = 0; base < tiles; base += 32) {
        int v = base + lane < tiles ? row[base + lane] : 0, sum = v;
        for (int d = 1; d < 32; d *= 2) {
            int up = __shfl_up_sync(FULL, sum, d);
            if (lane >= d) sum += up;
        }
        if (base + lane < tiles) row[base + lane] = carry + sum - v;
        carry += __shfl_sync(FULL, sum, 31);
    }
    if (lane == 0) totals[blockIdx.x] = carry;
}

__global__ void scan_totals(int* totals) {
    int sum = 0;
    for (int d = 0; d < 256; d++) {
        int v = totals[d];
        totals[d] = sum;
        sum += v;
    }
}

__global__ void warp_scatter(const unsigned* src, unsigned* dst, const int* table,
                             const int* totals, int n, int tiles, int shift) {
    __shared__ int next[WARPS][256];
    int lane = threadIdx.x, w = threadIdx.y, tile = blockIdx.x * WARPS + w;
    if (tile >= tiles) return;
    for (int d = lane; d < 256; d += 32) next[w][d] = totals[d] + table[d * tiles + tile];
    __syncwarp();
    int end = min(n, (tile + 1) * TILE);
    for (int base = tile * TILE; base < end; base += 32) {
        bool live = base + lane < end;
        unsigned key = live ? src[base + lane] : 0;
        int digit = live ? (key >> shift) & 255 : 256;
        unsigned peers = __match_any_sync(FULL, digit);
        int rank = __popc(peers & ((1u << lane) - 1));
        if (live) dst[next[w][digit] + rank] = key;
        __syncwarp();
        if (live && rank == 0) next[w][digit] += __popc(peers);
        __syncwarp();
    }
}

extern "C" void solve(const unsigned* in, unsigned* out, int n) {
    if (n <= 0) return;
    int tiles = (n + TILE - 1) / TILE;
    dim3 block(32, WARPS), grid((tiles + WARPS - 1) / WARPS);
    unsigned* tmp;
    cudaMalloc(&tmp, ((size_t)n + 256 * tiles + 256) * sizeof(unsigned));
    int* table = (int*)(tmp + n);
    int* totals = table + 256 * tiles;
    for (int pass = 0; pass < 4; pass++) {
        const unsigned* src = pass == 0 ? in : pass == 2 ? out : tmp;
        unsigned* dst = pass & 1 ? out : tmp;
        warp_count<<<grid, block>>>(src, table, n, tiles, pass * 8);
        scan_rows<<<256, 32>>>(table, totals, tiles);
        scan_totals<<<1, 1>>>(totals);
        warp_scatter<<<grid, block>>>(src, dst, table, totals, n, tiles, pass * 8);
    }
    cudaFree(tmp);
}
