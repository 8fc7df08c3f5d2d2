// Bitonic sort with up to three steps fused in registers, and warp shuffles for short strides.
#include <cuda_runtime.h>

constexpr int BLOCK = 256;

// Runs the steps of stages firstK..lastK whose stride is below 32.
__global__ void warpSteps(const unsigned* src, int count, unsigned* dst, int firstK, int lastK) {
    int i = blockIdx.x * BLOCK + threadIdx.x;
    unsigned v = i < count ? src[i] : 0xffffffffu;
    for (int k = firstK; k <= lastK; k <<= 1) {
        for (int j = min(k >> 1, 16); j > 0; j >>= 1) {
            unsigned other = __shfl_xor_sync(0xffffffffu, v, j);
            bool keepMin = ((i & k) == 0) == ((i & j) == 0);
            v = keepMin ? min(v, other) : max(v, other);
        }
    }
    dst[i] = v;
}

// Runs STEPS steps, of which the last has stride 2^low.
template <int STEPS>
__global__ void fusedSteps(unsigned* a, int size, int low, int k) {
    constexpr int R = 1 << STEPS;
    int t = blockIdx.x * BLOCK + threadIdx.x;
    if (t >= size / R) return;
    int base = ((t >> low) << (low + STEPS)) | (t & ((1 << low) - 1));
    bool up = (base & k) == 0;
    unsigned r[R];
#pragma unroll
    for (int e = 0; e < R; e++) r[e] = a[base + (e << low)];
#pragma unroll
    for (int s = R / 2; s > 0; s /= 2) {
#pragma unroll
        for (int e = 0; e < R; e++) {
            if (e & s) continue;
            unsigned lo = min(r[e], r[e | s]), hi = max(r[e], r[e | s]);
            r[e] = up ? lo : hi;
            r[e | s] = up ? hi : lo;
        }
    }
#pragma unroll
    for (int e = 0; e < R; e++) a[base + (e << low)] = r[e];
}

void solve(const unsigned* in, unsigned* out, int n) {
    if (n <= 0) return;
    int size = BLOCK;
    while (size < n) size <<= 1;
    unsigned* a = out;
    if (size != n) cudaMalloc(&a, size * sizeof(unsigned));

    warpSteps<<<size / BLOCK, BLOCK>>>(in, n, a, 2, 32);
    for (int stage = 6; (1 << stage) <= size; stage++) {
        int k = 1 << stage;
        for (int low = stage; low > 5;) {
            int steps = low - 5 < 3 ? low - 5 : 3;
            low -= steps;
            int grid = ((size >> steps) + BLOCK - 1) / BLOCK;
            if (steps == 3) fusedSteps<3><<<grid, BLOCK>>>(a, size, low, k);
            if (steps == 2) fusedSteps<2><<<grid, BLOCK>>>(a, size, low, k);
            if (steps == 1) fusedSteps<1><<<grid, BLOCK>>>(a, size, low, k);
        }
        warpSteps<<<size / BLOCK, BLOCK>>>(a, size, a, k, k);
    }
    if (a != out) {
        cudaMemcpy(out, a, n * sizeof(unsigned), cudaMemcpyDeviceToDevice);
        cudaFree(a);
    }
}
