__global__ void phase(float* keys, int n, int parity) {
    const int low = 2 * (blockIdx.x * blockDim.x + threadIdx.x) + parity;
    if (low + 1 >= n) return;
    const float a = keys[low], b = keys[low + 1];
    if (b < a) keys[low] = b, keys[low + 1] = a;
}

int main() {
    float* keys;
    cudaMallocManaged(&keys, 100 * sizeof(float));
    for (int i = 0; i < 100; i++) keys[i] = i * 37 % 100;
    for (int count = 0; count < 100; count++) phase<<<1, 50>>>(keys, 100, count % 2);
    cudaDeviceSynchronize();
    return keys[0] > keys[50];
}
