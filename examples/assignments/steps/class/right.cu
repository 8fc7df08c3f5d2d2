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

// A key's place is its own index plus the number of the other run's keys that go before it.
__global__ void place_among(const int* own, int n, const int* other, int m, bool after, int* out) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    int low = 0, high = m;
    while (low < high) {
        const int middle = (low + high) / 2;
        if (other[middle] < own[i] || (after && other[middle] == own[i]))
            low = middle + 1;
        else
            high = middle;
    }
    out[i + low] = own[i];
}

void merge(const int* a, int a_size, const int* b, int b_size, int* out) {
    place_among<<<a_size / 256 + 1, 256>>>(a, a_size, b, b_size, false, out);
    place_among<<<b_size / 256 + 1, 256>>>(b, b_size, a, a_size, true, out);
}
