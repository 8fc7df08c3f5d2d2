// Bottom-up merge sort in which each thread finds its co-rank and writes 16 keys of the output.
#include <cuda_runtime.h>
#include <utility>

const int CHUNK = 16;
const int BLOCK_DIM = 128;

__device__ int co_rank(int k, const unsigned* A, int m, const unsigned* B, int n) {
    int low = k > n ? k - n : 0;
    int high = k < m ? k : m;
    while (low < high) {
        int i = (low + high) / 2;
        if (A[i] <= B[k - i - 1])
            low = i + 1;
        else
            high = i;
    }
    return low;
}

__global__ void merge_pass(const unsigned* src, unsigned* dst, int total, int width) {
    int pos = (blockIdx.x * blockDim.x + threadIdx.x) * CHUNK;
    int stop = min(pos + CHUNK, total);
    // While runs are short, one chunk covers several merges.
    while (pos < stop) {
        int start = pos / (2 * width) * (2 * width);
        int mid = min(start + width, total);
        int end = min(mid + width, total);
        const unsigned* A = src + start;
        const unsigned* B = src + mid;
        int m = mid - start, n = end - mid;
        int i = co_rank(pos - start, A, m, B, n);
        int j = pos - start - i;
        for (; pos < stop && pos < end; pos++) {
            if (j >= n || (i < m && A[i] <= B[j]))
                dst[pos] = A[i++];
            else
                dst[pos] = B[j++];
        }
    }
}

void solve(const unsigned* in, unsigned* out, int n) {
    if (n < 1) return;
    size_t bytes = n * sizeof(unsigned);
    unsigned *ping, *pong;
    cudaMalloc((void**)&ping, bytes);
    cudaMalloc((void**)&pong, bytes);
    cudaMemcpy(ping, in, bytes, cudaMemcpyDeviceToDevice);
    int blocks = (n + CHUNK * BLOCK_DIM - 1) / (CHUNK * BLOCK_DIM);
    for (int width = 1; width < n; width *= 2) {
        merge_pass<<<blocks, BLOCK_DIM>>>(ping, pong, n, width);
        std::swap(ping, pong);
    }
    cudaMemcpy(out, ping, bytes, cudaMemcpyDeviceToDevice);
    cudaFree(ping);
    cudaFree(pong);
}
