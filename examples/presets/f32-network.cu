// Right: a bitonic network whose steps all face one way, so that it takes any length in place.
#include "solve.h"

__global__ void exchange(float* data, int n, int flip) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x, j = i ^ flip;
    if (j >= n || j < i || data[i] <= data[j]) return;
    const float key = data[i];
    data[i] = data[j], data[j] = key;
}

extern "C" void solve(float* data, int n) {
    for (int run = 2; run < 2 * n; run *= 2)
        for (int gap = run / 2; gap > 0; gap /= 2)
            exchange<<<(n + 255) / 256, 256>>>(data, n, gap == run / 2 ? run - 1 : gap);
}
