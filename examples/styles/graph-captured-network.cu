// Odd-even merge sort on floats. All the launches are captured into a CUDA graph, run once.
#include <cuda_runtime.h>

namespace {

struct Step {
    int run;      // length of the sorted runs being merged
    int distance; // between the two ends of a comparator
};

__device__ int orderedInt(float f) {
    const int bits = __float_as_int(f);
    return bits >= 0 ? bits : bits ^ 0x7fffffff;
}

__global__ void __launch_bounds__(512) comparators(float* v, int n, Step s) {
    const int t = blockIdx.x * blockDim.x + threadIdx.x;
    const int a = s.distance % s.run + (t / s.distance) * 2 * s.distance + t % s.distance;
    const int b = a + s.distance;
    if (b >= n || a / (2 * s.run) != b / (2 * s.run)) return;
    const float x = v[a], y = v[b];
    if (orderedInt(x) > orderedInt(y)) {
        v[a] = y;
        v[b] = x;
    }
}

} // namespace

void solve(float* data, int n) {
    if (n < 2) return;
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    cudaStreamCreate(&stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    for (int run = 1; run < n; run *= 2)
        for (int distance = run; distance >= 1; distance /= 2)
            comparators<<<n / 1024 + 1, 512, 0, stream>>>(data, n, Step{run, distance});
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&exec, graph, 0);
    cudaGraphLaunch(exec, stream);
    cudaStreamSynchronize(stream);
    cudaGraphExecDestroy(exec);
    cudaGraphDestroy(graph);
    cudaStreamDestroy(stream);
}
