// Shell sort with the gaps 2^p 3^q, each of which needs only one round of exchanges. Bug: keys are
// read into int, so those with the top bit set sort first.
#include <cuda_runtime.h>
#include <set>

__global__ void gap_round(unsigned* keys, int n, int gap, int parity) {
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    int i = (2 * (t / gap) + parity) * gap + t % gap;
    if (i + gap >= n) return;
    int first = keys[i];
    int second = keys[i + gap];
    if (first > second) {
        keys[i] = second;
        keys[i + gap] = first;
    }
}

static std::set<int> gaps_below(int n) {
    std::set<int> gaps;
    for (int two = 1; two < n; two *= 2)
        for (int gap = two; gap < n; gap *= 3) gaps.insert(gap);
    return gaps;
}

void solve(const unsigned* in, unsigned* out, int n) {
    cudaMemcpy(out, in, sizeof(unsigned) * n, cudaMemcpyDeviceToDevice);
    const std::set<int> gaps = gaps_below(n);
    const int blocks = n / 2 / 256 + 1;
    for (auto gap = gaps.rbegin(); gap != gaps.rend(); ++gap) {
        gap_round<<<blocks, 256>>>(out, n, *gap, 0);
        gap_round<<<blocks, 256>>>(out, n, *gap, 1);
    }
    cudaDeviceSynchronize();
}
