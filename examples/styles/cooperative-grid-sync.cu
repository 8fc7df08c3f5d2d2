// A whole bitonic network in one cooperative launch, with a grid sync between steps.
// The grid is sized from an occupancy query so that every block is resident.
#include <algorithm>
#include <cooperative_groups.h>
#include <cuda_runtime.h>

namespace cg = cooperative_groups;

__device__ inline bool comesBefore(float a, float b) {
    return a < b || (a == b && signbit(a) && !signbit(b));
}

__global__ void network(float* data, int n) {
    cg::grid_group grid = cg::this_grid();
    for (int k = 2; k / 2 < n; k *= 2) {
        for (int j = k / 2; j > 0; j /= 2) {
            const int mask = (j == k / 2) ? k - 1 : j;
            for (int i = grid.thread_rank(); i < n; i += grid.size()) {
                const int partner = i ^ mask;
                if (partner <= i || partner >= n) continue;
                const float low = data[i], high = data[partner];
                if (comesBefore(high, low)) {
                    data[i] = high;
                    data[partner] = low;
                }
            }
            grid.sync();
        }
    }
}

void solve(float* data, int n) {
    const int threads = 256;
    int device = 0, perSm = 0;
    cudaDeviceProp prop;
    cudaGetDevice(&device);
    cudaGetDeviceProperties(&prop, device);
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&perSm, network, threads, 0);
    const int blocks = std::min(perSm * prop.multiProcessorCount, (n + threads - 1) / threads);
    void* args[] = {&data, &n};
    cudaLaunchCooperativeKernel((void*)network, dim3(blocks), dim3(threads), args);
    cudaDeviceSynchronize();
}
