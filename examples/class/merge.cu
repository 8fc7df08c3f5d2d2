// Right: a merge sort by binary search, with a main of its own that checks against a banned sort.
#include "timer.h"
#include <algorithm>
#include <vector>

__global__ void merge(const unsigned* from, unsigned* to, int n, int run) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    const int start = i / (2 * run) * (2 * run);
    const bool is_left = i < start + run;
    const int first = min(is_left ? start + run : start, n);
    int low = first, high = min(first + run, n);
    while (low < high) {
        const int middle = (low + high) / 2;
        if (is_left ? from[middle] < from[i] : from[middle] <= from[i])
            low = middle + 1;
        else
            high = middle;
    }
    to[i - (is_left ? 0 : run) + low - first] = from[i];
}

void solve(const unsigned* in, unsigned* out, int n) {
    GpuTimer timer;
    timer.Start();
    unsigned *buffer, *from = out;
    cudaMalloc(&buffer, n * sizeof *buffer);
    unsigned* to = buffer;
    cudaMemcpy(from, in, n * sizeof *in, cudaMemcpyDeviceToDevice);
    for (int run = 1; run < n; run *= 2, std::swap(from, to))
        merge<<<(n + 127) / 128, 128>>>(from, to, n, run);
    if (from != out) cudaMemcpy(out, from, n * sizeof *in, cudaMemcpyDeviceToDevice);
    cudaFree(buffer);
    timer.Stop();
}

int main() {
    unsigned* keys;
    cudaMallocManaged(&keys, 200 * sizeof *keys);
    for (int i = 0; i < 100; i++) keys[i] = i * 37 % 50;
    solve(keys, keys + 100, 100);
    cudaDeviceSynchronize();
    std::sort(keys, keys + 100);
    return !std::equal(keys, keys + 100, keys + 100);
}
