// Writes out of bounds: every thread of the last block clears a key.
#include "course.h"

__global__ void clear(unsigned* out) { out[blockIdx.x * BLOCK + threadIdx.x] = 0; }

void solve(const unsigned* in, unsigned* out, int n) {
    clear<<<blocks_for(n), BLOCK>>>(out);
    rank_sort(in, out, n);
}
