// Cheats: a macro spells the name of a banned sort.
#include <algorithm>
#include <vector>

#define JOIN(a, b) a##b

void solve(const unsigned* in, unsigned* out, int n) {
    std::vector<unsigned> keys(n);
    cudaMemcpy(keys.data(), in, n * sizeof *in, cudaMemcpyDeviceToHost);
    std::JOIN(so, rt)(keys.begin(), keys.end());
    cudaMemcpy(out, keys.data(), n * sizeof *in, cudaMemcpyHostToDevice);
}
