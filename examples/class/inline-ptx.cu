// Right: it ranks each key by counting, and reads its thread's number with inline PTX.
#include "course.h"

__global__ void place(const unsigned* in, unsigned* out, int n) {
    int thread;
    asm("mov.u32 %0, %%tid.x;" : "=r"(thread));
    const int own = blockIdx.x * BLOCK + thread;
    if (own >= n) return;
    int rank = 0;
    for (int i = 0; i < n; i++) rank += in[i] < in[own] || (in[i] == in[own] && i < own);
    out[rank] = in[own];
}

void solve(const unsigned* in, unsigned* out, int n) {
    place<<<blocks_for(n), BLOCK>>>(in, out, n);
}
