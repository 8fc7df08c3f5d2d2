// Each thread sorts 16 pairs in a local array by recursive merge sort; merge-path passes, with a
// non-inlined search, do the rest.
#include <cuda_runtime.h>

#define RUN 16

struct Item {
    unsigned key, val;
};

__device__ void mergeSort(Item* a, Item* tmp, int lo, int hi) {
    if (hi - lo < 2) return;
    int mid = (lo + hi) / 2;
    mergeSort(a, tmp, lo, mid);
    mergeSort(a, tmp, mid, hi);
    for (int k = lo, i = lo, j = mid; k < hi; k++)
        tmp[k] = (j >= hi || (i < mid && a[i].key <= a[j].key)) ? a[i++] : a[j++];
    for (int k = lo; k < hi; k++) a[k] = tmp[k];
}

__global__ void sortRuns(unsigned* keys, unsigned* vals, int n) {
    int base = (blockIdx.x * blockDim.x + threadIdx.x) * RUN;
    int count = min(RUN, n - base);
    Item mine[RUN], tmp[RUN];
    for (int i = 0; i < count; i++) mine[i] = Item{keys[base + i], vals[base + i]};
    mergeSort(mine, tmp, 0, count);
    for (int i = 0; i < count; i++) {
        keys[base + i] = mine[i].key;
        vals[base + i] = mine[i].val;
    }
}

__device__ __noinline__ int coRank(int k, const unsigned* a, int m, const unsigned* b, int n) {
    int lo = max(0, k - n), hi = min(k, m);
    while (lo < hi) {
        int i = (lo + hi) / 2;
        if (a[i] > b[k - i - 1])
            hi = i;
        else
            lo = i + 1;
    }
    return lo;
}

__global__ void mergeRuns(const unsigned* keys, const unsigned* vals, unsigned* toKeys,
                          unsigned* toVals, int n, int width) {
    int first = (blockIdx.x * blockDim.x + threadIdx.x) * RUN;
    if (first >= n) return;
    int start = first - first % (2 * width);
    int mid = min(start + width, n), end = min(mid + width, n);
    int i = start + coRank(first - start, keys + start, mid - start, keys + mid, end - mid);
    int j = mid + first - i;
    for (int k = first; k < min(first + RUN, end); k++) {
        int from = (j >= end || (i < mid && keys[i] <= keys[j])) ? i++ : j++;
        toKeys[k] = keys[from];
        toVals[k] = vals[from];
    }
}

void your_sort(unsigned* inKeys, unsigned* inVals, unsigned* outKeys, unsigned* outVals, size_t n) {
    cudaDeviceSetLimit(cudaLimitStackSize, 2048);
    int blocks = (n + 64 * RUN - 1) / (64 * RUN);
    unsigned* keys[2] = {inKeys, outKeys};
    unsigned* vals[2] = {inVals, outVals};
    int at = 0;
    sortRuns<<<blocks, 64>>>(inKeys, inVals, n);
    for (size_t width = RUN; width < n; width *= 2, at ^= 1)
        mergeRuns<<<blocks, 64>>>(keys[at], vals[at], keys[at ^ 1], vals[at ^ 1], n, width);
    if (at == 0) {
        cudaMemcpy(outKeys, inKeys, n * sizeof(unsigned), cudaMemcpyDeviceToDevice);
        cudaMemcpy(outVals, inVals, n * sizeof(unsigned), cudaMemcpyDeviceToDevice);
    }
    cudaDeviceSynchronize();
}
