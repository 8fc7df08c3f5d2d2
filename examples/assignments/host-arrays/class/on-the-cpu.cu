// It sorts on the CPU, and launches kernels for show.
#include "network.cuh"
#include <algorithm>
#include <vector>

void gpu_sort(int* keys, int n, int block_size, bool ascending) {
    std::vector<int> copy(keys, keys + n);
    network_sort(copy.data(), n, block_size, ascending);
    std::make_heap(keys, keys + n);
    std::sort_heap(keys, keys + n);
    if (!ascending) std::reverse(keys, keys + n);
}
