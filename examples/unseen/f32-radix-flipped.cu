// Four-bit radix sort of floats with flipped bits: a strip of keys per thread, scanned on the host.
#include <cuda_runtime.h>
#include <vector>

#define BINS 16
#define STRIP 256
#define BLOCK 64

__global__ void encode(const float* data, unsigned* keys, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    unsigned u = __float_as_uint(data[i]);
    keys[i] = (u >> 31) ? ~u : u | 0x80000000u;
}

__global__ void decode(const unsigned* keys, float* data, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    unsigned u = keys[i];
    data[i] = __uint_as_float((u >> 31) ? u & 0x7fffffffu : ~u);
}

__global__ void countDigits(const unsigned* keys, int* table, int n, int strips, int shift) {
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    if (t >= strips) return;
    int count[BINS] = {0};
    int end = min(n, (t + 1) * STRIP);
    for (int i = t * STRIP; i < end; i++) count[(keys[i] >> shift) % BINS]++;
    for (int d = 0; d < BINS; d++) table[d * strips + t] = count[d];
}

__global__ void moveKeys(const unsigned* keys, unsigned* out, const int* table, int n, int strips,
                         int shift) {
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    if (t >= strips) return;
    int next[BINS];
    for (int d = 0; d < BINS; d++) next[d] = table[d * strips + t];
    int end = min(n, (t + 1) * STRIP);
    for (int i = t * STRIP; i < end; i++) {
        unsigned key = keys[i];
        out[next[(key >> shift) % BINS]++] = key;
    }
}

void solve(float* data, int n) {
    if (n <= 1) return;
    int strips = (n + STRIP - 1) / STRIP;
    int grid = (strips + BLOCK - 1) / BLOCK;
    std::vector<int> h_table(BINS * strips);
    size_t tableBytes = h_table.size() * sizeof(int);
    unsigned* d_keys[2];
    int* d_table;
    cudaMalloc(&d_keys[0], n * sizeof(unsigned));
    cudaMalloc(&d_keys[1], n * sizeof(unsigned));
    cudaMalloc(&d_table, tableBytes);

    encode<<<(n + 255) / 256, 256>>>(data, d_keys[0], n);
    for (int pass = 0; pass < 8; pass++) {
        unsigned *from = d_keys[pass % 2], *to = d_keys[1 - pass % 2];
        countDigits<<<grid, BLOCK>>>(from, d_table, n, strips, 4 * pass);
        cudaMemcpy(h_table.data(), d_table, tableBytes, cudaMemcpyDeviceToHost);
        int sum = 0;
        for (int& entry : h_table) {
            int count = entry;
            entry = sum;
            sum += count;
        }
        cudaMemcpy(d_table, h_table.data(), tableBytes, cudaMemcpyHostToDevice);
        moveKeys<<<grid, BLOCK>>>(from, to, d_table, n, strips, 4 * pass);
    }
    decode<<<(n + 255) / 256, 256>>>(d_keys[0], data, n);
    cudaDeviceSynchronize();
    cudaFree(d_keys[0]);
    cudaFree(d_keys[1]);
    cudaFree(d_table);
}
