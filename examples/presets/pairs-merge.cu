// Right: a stable merge sort that uses its input as the second buffer.
#include "utils.h"

__global__ void merge(const unsigned* keys, const unsigned* values, unsigned* to_keys,
                      unsigned* to_values, size_t n, size_t run) {
    const size_t i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    const bool is_left = (i & run) == 0;
    const size_t first = min((i ^ run) & ~(run - 1), n);
    size_t low = first, high = min(first + run, n);
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (is_left ? keys[middle] < keys[i] : keys[middle] <= keys[i])
            low = middle + 1;
        else
            high = middle;
    }
    const size_t place = (i & ~run) + low - first;
    to_keys[place] = keys[i], to_values[place] = values[i];
}

void your_sort(unsigned* const inKeys, unsigned* const inVals, unsigned* const outKeys,
               unsigned* const outVals, const size_t n) {
    unsigned *keys[] = {inKeys, outKeys}, *values[] = {inVals, outVals};
    int side = 0;
    for (size_t run = 1; run < n || side == 0; run *= 2, side ^= 1)
        merge<<<(n + 127) / 128, 128>>>(keys[side], values[side], keys[!side], values[!side], n,
                                        run);
    checkCudaErrors(cudaDeviceSynchronize());
}
