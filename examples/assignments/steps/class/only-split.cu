// Each thread finds one key's place by counting the keys that go before it.
__global__ void place_by_bit(const unsigned* in, unsigned* out, int n, int bit) {
    const int own = blockIdx.x * blockDim.x + threadIdx.x;
    if (own >= n) return;
    int place = 0;
    for (int other = 0; other < n; other++) {
        const unsigned mine = in[own] >> bit & 1, theirs = in[other] >> bit & 1;
        place += theirs < mine || (theirs == mine && other < own);
    }
    out[place] = in[own];
}

void split(const unsigned* in, unsigned* out, int n, int bit) {
    place_by_bit<<<n / 256 + 1, 256>>>(in, out, n, bit);
}
