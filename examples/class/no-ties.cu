// Loses keys: equal keys get the same place.
#include "course.h"

__global__ void place(const unsigned* in, unsigned* out, int n) {
    const int own = blockIdx.x * BLOCK + threadIdx.x;
    if (own >= n) return;
    int rank = 0;
    for (int i = 0; i < n; i++) rank += in[i] < in[own];
    out[rank] = in[own];
}

void solve(const unsigned* in, unsigned* out, int n) {
    place<<<blocks_for(n), BLOCK>>>(in, out, n);
}
