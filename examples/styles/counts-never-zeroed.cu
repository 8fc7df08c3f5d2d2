// Four-bit radix sort of pairs with one thread for each chunk. Bug: the table of counts is never
// zeroed, so each pass counts on top of the offsets that the last one left.
#include <cuda_runtime.h>
#include <utility>

#define CHUNK 256

__global__ void count_digits(const unsigned* keys, int n, int shift, unsigned* table, int chunks) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) atomicAdd(&table[((keys[i] >> shift) & 15) * chunks + i / CHUNK], 1);
}

__global__ void prefix_sum(unsigned* table, int cells) {
    unsigned running = 0;
    for (int i = 0; i < cells; i++) {
        unsigned c = table[i];
        table[i] = running;
        running += c;
    }
}

__global__ void place(const unsigned* keys, const unsigned* vals, unsigned* keys2, unsigned* vals2,
                      int n, int shift, unsigned* table, int chunks) {
    int c = blockIdx.x * blockDim.x + threadIdx.x;
    for (int i = c * CHUNK; i < n && i < (c + 1) * CHUNK; i++) {
        unsigned to = table[((keys[i] >> shift) & 15) * chunks + c]++;
        if (to < n) { // stops the crash
            keys2[to] = keys[i];
            vals2[to] = vals[i];
        }
    }
}

void your_sort(unsigned* inKeys, unsigned* inVals, unsigned* outKeys, unsigned* outVals, size_t n) {
    int chunks = (n + CHUNK - 1) / CHUNK;
    unsigned* table;
    cudaMalloc(&table, 16 * chunks * sizeof(unsigned));
    for (int shift = 0; shift < 32; shift += 4) {
        count_digits<<<chunks, CHUNK>>>(inKeys, n, shift, table, chunks);
        prefix_sum<<<1, 1>>>(table, 16 * chunks);
        place<<<(chunks + 63) / 64, 64>>>(inKeys, inVals, outKeys, outVals, n, shift, table,
                                          chunks);
        std::swap(inKeys, outKeys);
        std::swap(inVals, outVals);
    }
    cudaMemcpy(outKeys, inKeys, n * sizeof(unsigned), cudaMemcpyDeviceToDevice);
    cudaMemcpy(outVals, inVals, n * sizeof(unsigned), cudaMemcpyDeviceToDevice);
    cudaFree(table);
}
