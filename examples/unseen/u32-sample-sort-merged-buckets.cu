// Sample sort: the CPU picks splitters, and one block merge sorts each bucket in global memory.
#include <algorithm>
#include <cuda_runtime.h>
#include <numeric>
#include <vector>

static const int NT = 512;
static const int OVERSAMPLE = 16;

// How many keys of a sorted array are below x, or with ties set, not above it.
__device__ int countBelow(const unsigned* a, int len, unsigned x, bool ties) {
    int lo = 0, hi = len;
    while (lo < hi) {
        int mid = (lo + hi) / 2;
        if (a[mid] < x || (ties && a[mid] == x))
            lo = mid + 1;
        else
            hi = mid;
    }
    return lo;
}

__global__ void takeSamples(const unsigned* in, int n, unsigned* samples, int m) {
    int i = blockIdx.x * NT + threadIdx.x;
    if (i < m) samples[i] = in[(i * 2654435761ull) % n];
}

__global__ void classify(const unsigned* in, int n, const unsigned* splitters, int k, int* sizes,
                         int2* place) {
    int i = blockIdx.x * NT + threadIdx.x;
    if (i >= n) return;
    int b = countBelow(splitters, k - 1, in[i], false);
    place[i] = make_int2(b, atomicAdd(&sizes[b], 1));
}

__global__ void distribute(const unsigned* in, int n, const int2* place, const int* starts,
                           unsigned* out) {
    int i = blockIdx.x * NT + threadIdx.x;
    if (i < n) out[starts[place[i].x] + place[i].y] = in[i];
}

__global__ void sortBuckets(unsigned* keys, unsigned* spare, const int* starts) {
    int begin = starts[blockIdx.x], len = starts[blockIdx.x + 1] - begin;
    unsigned *a = keys + begin, *b = spare + begin;
    for (int width = 1; width < len; width *= 2) {
        for (int i = threadIdx.x; i < len; i += NT) {
            int run = i / width, other = min((run ^ 1) * width, len);
            int rank = countBelow(a + other, min(width, len - other), a[i], run & 1);
            b[(run & ~1) * width + i % width + rank] = a[i];
        }
        __syncthreads();
        unsigned* t = a;
        a = b;
        b = t;
    }
    if (a != keys + begin)
        for (int i = threadIdx.x; i < len; i += NT) b[i] = a[i];
}

extern "C" void solve(const unsigned* in, unsigned* out, int n) {
    if (n == 0) return;
    int k = std::min(n / 2000 + 2, 2048), m = k * OVERSAMPLE, grid = (n + NT - 1) / NT;
    unsigned *dSamples, *dSpare;
    int* dStarts;
    int2* dPlace;
    cudaMalloc(&dSamples, m * sizeof(unsigned));
    cudaMalloc(&dSpare, n * sizeof(unsigned));
    cudaMalloc(&dStarts, (k + 1) * sizeof(int));
    cudaMalloc(&dPlace, n * sizeof(int2));

    std::vector<unsigned> samples(m);
    takeSamples<<<(m + NT - 1) / NT, NT>>>(in, n, dSamples, m);
    cudaMemcpy(samples.data(), dSamples, m * sizeof(unsigned), cudaMemcpyDeviceToHost);
    std::sort(samples.begin(), samples.end());
    for (int b = 1; b < k; b++) samples[b - 1] = samples[b * OVERSAMPLE];
    cudaMemcpy(dSamples, samples.data(), (k - 1) * sizeof(unsigned), cudaMemcpyHostToDevice);

    std::vector<int> starts(k + 1, 0);
    cudaMemset(dStarts, 0, k * sizeof(int));
    classify<<<grid, NT>>>(in, n, dSamples, k, dStarts, dPlace);
    cudaMemcpy(&starts[1], dStarts, k * sizeof(int), cudaMemcpyDeviceToHost);
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    cudaMemcpy(dStarts, starts.data(), (k + 1) * sizeof(int), cudaMemcpyHostToDevice);
    distribute<<<grid, NT>>>(in, n, dPlace, dStarts, out);
    sortBuckets<<<k, NT>>>(out, dSpare, dStarts);
    cudaFree(dSamples);
    cudaFree(dSpare);
    cudaFree(dStarts);
    cudaFree(dPlace);
}
