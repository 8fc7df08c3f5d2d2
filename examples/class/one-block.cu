// Loses keys: it launches one block, and CUDA refuses a block of more than 1,024 threads.
__global__ void place(const unsigned* in, unsigned* out, int n) {
    int rank = 0;
    for (int i = 0; i < n; i++)
        rank += in[i] < in[threadIdx.x] || (in[i] == in[threadIdx.x] && i < threadIdx.x);
    out[rank] = in[threadIdx.x];
}

void solve(const unsigned* in, unsigned* out, int n) { place<<<1, n>>>(in, out, n); }
