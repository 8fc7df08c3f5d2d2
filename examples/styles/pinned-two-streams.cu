// Each half is copied from pinned memory and sorted on its own stream, in cudaMallocAsync memory.
// An event makes the final merge wait for the second half.
#include <algorithm>
#include <cstdint>
#include <cuda_runtime.h>
#include <stdexcept>

using u64 = unsigned long long;

static void check(cudaError_t status) {
    if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

__global__ void exchange(u64* v, int n, int mask) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x, j = i ^ mask;
    if (j <= i || j >= n) return;
    const u64 x = v[i], y = v[j];
    v[i] = min(x, y);
    v[j] = max(x, y);
}

// Thread k finds the k-th smallest key of the two halves.
__global__ void select_merged(const u64* a, int na, const u64* b, int nb, u64* out) {
    const int k = blockIdx.x * blockDim.x + threadIdx.x;
    if (k >= na + nb) return;
    int lo = max(0, k - nb), hi = min(k, na);
    while (lo < hi) {
        const int mid = (lo + hi) / 2;
        if (a[mid] <= b[k - 1 - mid])
            lo = mid + 1;
        else
            hi = mid;
    }
    const int j = k - lo;
    out[k] = (j >= nb || (lo < na && a[lo] <= b[j])) ? a[lo] : b[j];
}

void psort(int n, unsigned long long* data) {
    if (n < 2) return;
    const int sizes[2] = {n / 2, n - n / 2}, starts[2] = {0, n / 2};
    u64 *pinned, *half[2], *merged;
    cudaStream_t streams[2];
    cudaEvent_t second_done;
    check(cudaMallocHost(&pinned, n * sizeof(u64)));
    check(cudaEventCreateWithFlags(&second_done, cudaEventDisableTiming));
    std::copy(data, data + n, pinned);
    for (int h = 0; h < 2; ++h) {
        const int m = sizes[h];
        check(cudaStreamCreateWithFlags(&streams[h], cudaStreamNonBlocking));
        check(cudaMallocAsync(&half[h], m * sizeof(u64), streams[h]));
        check(cudaMemcpyAsync(half[h], pinned + starts[h], m * sizeof(u64), cudaMemcpyHostToDevice,
                              streams[h]));
        for (int run = 1; run < m; run *= 2)
            for (int j = run; j > 0; j /= 2)
                exchange<<<(m + 255) / 256, 256, 0, streams[h]>>>(half[h], m,
                                                                  j == run ? 2 * run - 1 : j);
    }
    check(cudaEventRecord(second_done, streams[1]));
    check(cudaStreamWaitEvent(streams[0], second_done));
    check(cudaMallocAsync(&merged, n * sizeof(u64), streams[0]));
    select_merged<<<(n + 255) / 256, 256, 0, streams[0]>>>(half[0], sizes[0], half[1], sizes[1],
                                                           merged);
    check(cudaMemcpyAsync(pinned, merged, n * sizeof(u64), cudaMemcpyDeviceToHost, streams[0]));
    for (u64* p : {half[0], half[1], merged}) check(cudaFreeAsync(p, streams[0]));
    check(cudaStreamSynchronize(streams[0]));
    std::copy(pinned, pinned + n, data);
    for (cudaStream_t s : streams) check(cudaStreamDestroy(s));
    check(cudaEventDestroy(second_done));
    check(cudaFreeHost(pinned));
}
