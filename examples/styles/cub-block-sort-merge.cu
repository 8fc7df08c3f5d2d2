// cub::BlockRadixSort sorts tiles of 2048 keys, and rank merges join the tiles.
#include <cub/block/block_radix_sort.cuh>
#include <climits>
#include <utility>

static constexpr int THREADS = 256, ITEMS = 8, TILE = THREADS * ITEMS;

__global__ void sort_tiles(const unsigned* __restrict__ in, unsigned* __restrict__ out, int n) {
    using Sorter = cub::BlockRadixSort<unsigned, THREADS, ITEMS>;
    __shared__ typename Sorter::TempStorage storage;
    unsigned keys[ITEMS];
    const int first = blockIdx.x * TILE + threadIdx.x * ITEMS;
#pragma unroll
    for (int k = 0; k < ITEMS; ++k) keys[k] = first + k < n ? in[first + k] : UINT_MAX;
    Sorter(storage).Sort(keys);
#pragma unroll
    for (int k = 0; k < ITEMS; ++k)
        if (first + k < n) out[first + k] = keys[k];
}

__global__ void join(const unsigned* __restrict__ in, unsigned* __restrict__ out, int n,
                     int width) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    const unsigned key = in[i];
    const bool right = i & width;
    const int other = min(n, (i & -width) ^ width);
    int lo = other, hi = min(n, other + width);
    while (lo < hi) {
        const int mid = (lo + hi) >> 1;
        const unsigned probe = __ldg(in + mid);
        if (probe < key || (right && probe == key))
            lo = mid + 1;
        else
            hi = mid;
    }
    out[(i & ~width) + lo - other] = key;
}

void solve(const unsigned* in, unsigned* out, int n) {
    unsigned* scratch;
    cudaMalloc(&scratch, sizeof(unsigned) * n);
    int rounds = 0;
    while ((TILE << rounds) < n) ++rounds;
    unsigned *a = out, *b = scratch;
    if (rounds % 2) std::swap(a, b); // so that the last round writes to out
    sort_tiles<<<(n + TILE - 1) / TILE, THREADS>>>(in, a, n);
    for (int r = 0; r < rounds; ++r, std::swap(a, b))
        join<<<(n + THREADS - 1) / THREADS, THREADS>>>(a, b, n, TILE << r);
    cudaFree(scratch);
}
