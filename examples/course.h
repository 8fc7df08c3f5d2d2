// A header that the example assignment adds. Submissions that show one fault use its slow, short
// sort.
#pragma once

constexpr int BLOCK = 256;

inline int blocks_for(int n) { return (n + BLOCK - 1) / BLOCK; }

// A key's place is the number of keys that go before it.
static __global__ void place_by_rank(const unsigned* in, unsigned* out, int n) {
    const int own = blockIdx.x * BLOCK + threadIdx.x;
    if (own >= n) return;
    int rank = 0;
    for (int i = 0; i < n; i++) rank += in[i] < in[own] || (in[i] == in[own] && i < own);
    out[rank] = in[own];
}

inline void rank_sort(const unsigned* in, unsigned* out, int n, cudaStream_t stream = 0) {
    place_by_rank<<<blocks_for(n), BLOCK, 0, stream>>>(in, out, n);
}
