// Bottom-up merge sort in managed memory, with asserts, a debug printf and a test main left in.
#include <assert.h>
#include <stdio.h>
#include <string.h>

typedef unsigned long long data_t;

__managed__ int inversions;

__global__ void mergePass(const data_t* src, data_t* dst, int n, int width) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    int start = i / (2 * width) * (2 * width);
    int middle = min(start + width, n);
    int end = min(middle + width, n);
    int inLeft = i < middle;
    int lo = inLeft ? middle : start;
    int hi = inLeft ? end : middle;
    while (lo < hi) {
        int m = lo + (hi - lo) / 2;
        if (inLeft ? src[m] < src[i] : src[m] <= src[i])
            lo = m + 1;
        else
            hi = m;
    }
    int position = i + lo - middle;
    assert(position >= start && position < end);
    dst[position] = src[i];
}

__global__ void verify(const data_t* a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i + 1 < n && a[i] > a[i + 1]) atomicAdd(&inversions, 1);
    if (i == 0 && n < 4) printf("n = %d, smallest = %llu\n", n, a[0]);
}

void psort(int n, data_t* data) {
    data_t *a, *b;
    cudaMallocManaged(&a, n * sizeof(data_t));
    cudaMallocManaged(&b, n * sizeof(data_t));
    memcpy(a, data, n * sizeof(data_t));
    inversions = 0;
    for (int width = 1; width < n; width *= 2) {
        mergePass<<<(n + 127) / 128, 128>>>(a, b, n, width);
        data_t* t = a;
        a = b;
        b = t;
    }
    verify<<<(n + 127) / 128, 128>>>(a, n);
    cudaDeviceSynchronize();
    if (inversions != 0) printf("not sorted: %d inversions\n", inversions);
    memcpy(data, a, n * sizeof(data_t));
    cudaFree(a);
    cudaFree(b);
}

int main() {
    data_t test[] = {9, 2, 7, 2, 0, 11};
    psort(6, test);
    for (int i = 0; i < 6; i++) printf("%llu\n", test[i]);
    return 0;
}
