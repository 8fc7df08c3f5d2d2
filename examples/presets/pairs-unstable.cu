// Unstable: of two equal keys, the later goes first.
__global__ void place(const unsigned* keys, const unsigned* values, unsigned* to_keys,
                      unsigned* to_values, int n) {
    const int own = blockIdx.x * blockDim.x + threadIdx.x;
    if (own >= n) return;
    int rank = 0;
    for (int i = 0; i < n; i++) rank += keys[i] < keys[own] || (keys[i] == keys[own] && i > own);
    to_keys[rank] = keys[own], to_values[rank] = values[own];
}

void your_sort(unsigned* inKeys, unsigned* inVals, unsigned* outKeys, unsigned* outVals, size_t n) {
    place<<<(n + 255) / 256, 256>>>(inKeys, inVals, outKeys, outVals, n);
}
