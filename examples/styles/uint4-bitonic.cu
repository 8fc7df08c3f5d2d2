// Bitonic sort that moves four keys at a time as uint4. Strides 2 and 1 stay inside one vector.
#include <cuda_runtime.h>

static __device__ __forceinline__ void cas(unsigned& a, unsigned& b, bool up) {
    unsigned lo = umin(a, b), hi = umax(a, b);
    a = up ? lo : hi;
    b = up ? hi : lo;
}

// k and j count vectors, not keys.
__global__ void across(uint4* v, int k, int j) {
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    int i = ((t & ~(j - 1)) << 1) | (t & (j - 1));
    bool up = !(i & k);
    uint4 a = v[i], b = v[i | j];
    cas(a.x, b.x, up);
    cas(a.y, b.y, up);
    cas(a.z, b.z, up);
    cas(a.w, b.w, up);
    v[i] = a;
    v[i | j] = b;
}

__global__ void within(uint4* v, int k) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    bool up = !(i & k);
    uint4 a = v[i];
    if (k == 1) {
        cas(a.x, a.y, true);
        cas(a.z, a.w, false);
    }
    cas(a.x, a.z, up);
    cas(a.y, a.w, up);
    cas(a.x, a.y, up);
    cas(a.z, a.w, up);
    v[i] = a;
}

__global__ void pack(const unsigned* in, int n, uint4* v) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    auto at = [=](int p) { return p < n ? in[p] : ~0u; };
    v[i] = make_uint4(at(4 * i), at(4 * i + 1), at(4 * i + 2), at(4 * i + 3));
}

void solve(const unsigned* in, unsigned* out, int n) {
    int vectors = 128;
    while (4 * vectors < n) vectors <<= 1;
    uint4* v = nullptr;
    cudaMalloc(&v, vectors * sizeof(uint4));
    pack<<<vectors / 128, 128>>>(in, n, v);
    for (int k = 1; k <= vectors; k <<= 1) {
        for (int j = k >> 1; j; j >>= 1) across<<<vectors / 128, 64>>>(v, k, j);
        within<<<vectors / 128, 128>>>(v, k);
    }
    cudaMemcpy(out, v, n * sizeof(unsigned), cudaMemcpyDefault);
    cudaFree(v);
}
