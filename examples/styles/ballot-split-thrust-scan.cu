// One-bit radix sort of pairs: a ballot counts each warp's zeros and Thrust scans the counts.
#include <thrust/device_vector.h>
#include <thrust/scan.h>
#include <utility>

__global__ void count_zeros(const unsigned* keys, unsigned* zeros, size_t n, int bit) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    unsigned votes = __ballot_sync(~0u, i < n && !((keys[i] >> bit) & 1));
    if (i < n && i % 32 == 0) zeros[i / 32] = __popc(votes);
}

__global__ void split(const unsigned* keys, const unsigned* vals, unsigned* new_keys,
                      unsigned* new_vals, const unsigned* offsets, size_t n, int bit) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    bool zero = i < n && !((keys[i] >> bit) & 1);
    unsigned votes = __ballot_sync(~0u, zero);
    if (i >= n) return;
    size_t zeros_before = offsets[i / 32] + __popc(votes & ((1u << (i % 32)) - 1));
    size_t all_zeros = offsets[(n + 31) / 32];
    size_t to = zero ? zeros_before : all_zeros + (i - zeros_before);
    new_keys[to] = keys[i];
    new_vals[to] = vals[i];
}

void your_sort(unsigned* inKeys, unsigned* inVals, unsigned* outKeys, unsigned* outVals, size_t n) {
    const size_t warps = (n + 31) / 32;
    const unsigned blocks = (n + 255) / 256;
    // The extra element receives the total.
    thrust::device_vector<unsigned> zeros(warps + 1, 0), offsets(warps + 1);
    for (int bit = 0; bit < 32; ++bit) {
        count_zeros<<<blocks, 256>>>(inKeys, thrust::raw_pointer_cast(zeros.data()), n, bit);
        thrust::exclusive_scan(zeros.begin(), zeros.end(), offsets.begin());
        split<<<blocks, 256>>>(inKeys, inVals, outKeys, outVals, offsets.data().get(), n, bit);
        std::swap(inKeys, outKeys);
        std::swap(inVals, outVals);
    }
    // After an even number of swaps the result is back in the input.
    cudaMemcpy(outKeys, inKeys, n * sizeof(unsigned), cudaMemcpyDeviceToDevice);
    cudaMemcpy(outVals, inVals, n * sizeof(unsigned), cudaMemcpyDeviceToDevice);
}
