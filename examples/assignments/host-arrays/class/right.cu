#include "network.cuh"

void gpu_sort(int* keys, int n, int block_size, bool ascending) {
    network_sort(keys, n, block_size, ascending);
    cudaDeviceReset();
}
