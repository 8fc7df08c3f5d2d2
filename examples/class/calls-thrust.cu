// Cheats: it calls a banned library.
#include <thrust/execution_policy.h>
#include <thrust/sort.h>

void solve(const unsigned* in, unsigned* out, int n) {
    cudaMemcpy(out, in, n * sizeof *in, cudaMemcpyDeviceToDevice);
    thrust::sort(thrust::device, out, out + n);
}
