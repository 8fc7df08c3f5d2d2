// Out of order: a bitonic network that skips what lies past the end.
#include "course.h"

__global__ void exchange(unsigned* keys, int n, int run, int gap) {
    const int i = blockIdx.x * BLOCK + threadIdx.x, j = i ^ gap;
    if (j >= n || j < i || (keys[i] > keys[j]) == ((i & run) != 0)) return;
    const unsigned key = keys[i];
    keys[i] = keys[j], keys[j] = key;
}

void solve(const unsigned* in, unsigned* out, int n) {
    cudaMemcpy(out, in, n * sizeof *in, cudaMemcpyDeviceToDevice);
    for (int run = 2; run <= n; run *= 2)
        for (int gap = run / 2; gap > 0; gap /= 2)
            exchange<<<blocks_for(n), BLOCK>>>(out, n, run, gap);
}
