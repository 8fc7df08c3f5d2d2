// A call of thrust::sort on a device_vector copy of the keys, checked before it is copied out.
#include <cstdio>
#include <cuda_runtime.h>
#include <thrust/copy.h>
#include <thrust/device_ptr.h>
#include <thrust/device_vector.h>
#include <thrust/sort.h>

static void reportErrors(const char* where) {
    cudaError_t status = cudaDeviceSynchronize();
    if (status != cudaSuccess) {
        fprintf(stderr, "%s: %s\n", where, cudaGetErrorString(status));
    }
}

extern "C" void solve(const unsigned* in, unsigned* out, int n) {
    if (n <= 0) return;

    thrust::device_ptr<const unsigned> input = thrust::device_pointer_cast(in);
    thrust::device_ptr<unsigned> output = thrust::device_pointer_cast(out);

    // The input must not change, so work on a copy.
    thrust::device_vector<unsigned> keys(input, input + n);
    thrust::sort(keys.begin(), keys.end());
    reportErrors("sort");

    if (!thrust::is_sorted(keys.begin(), keys.end())) {
        fprintf(stderr, "the keys are not sorted\n");
    }

    thrust::copy(keys.begin(), keys.end(), output);
    reportErrors("copy");
}
