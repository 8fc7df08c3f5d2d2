//! What the emulator runs of ordinary CUDA, and what it leaves to a GPU.

use crate::{Course, sorting_after};

/// A submission that launches `kernel` on an int, and sorts only if that then holds `wanted`.
fn computing(kernel: &str, launch: &str, wanted: i32) -> String {
    let first = format!(
        "int *sum, got; cudaMalloc(&sum, 4); cudaMemset(sum, 0, 4); {launch};\n\
         cudaMemcpy(&got, sum, 4, cudaMemcpyDeviceToHost); cudaFree(sum); if (got != {wanted}) return"
    );
    format!("{kernel}\n{}", sorting_after(&first))
}

#[test]
fn ordinary_code_runs() {
    let passes = |name, kernel, launch, wanted| (name, computing(kernel, launch, wanted), "passed");
    Course::new().expect(&[
        passes(
            "three-dimensions",
            "__global__ void k(int* sum) { atomicAdd(sum, threadIdx.z * blockIdx.y + gridDim.z); }",
            "k<<<dim3(2, 3, 2), dim3(4, 2, 2)>>>(sum)",
            96 + 384,
        ),
        passes(
            "early-return",
            "__global__ void k(int* sum) { extern __shared__ __align__(8) unsigned char raw[]; if (threadIdx.x > 40) return;\n\
             raw[threadIdx.x] = 2; const int all = __syncthreads_count(1); if (!threadIdx.x) *sum = all * raw[40]; }",
            "k<<<1, 64, 64>>>(sum)",
            82,
        ),
        passes(
            "symbols",
            "__constant__ int table[2];\n__global__ void k(int* sum, int* none, int* nothing) { *sum = table[1] + !none + !nothing; }\n\
             #define RUN(kernel, ...) kernel << <1, 1 >> > (__VA_ARGS__, NULL, nullptr)",
            "const int host[] = {1, 7}; cudaMemcpyToSymbol(table, host, sizeof host); RUN(k, sum)",
            9,
        ),
        passes(
            "narrow-shuffle",
            "__global__ void k(int* sum) { int v = threadIdx.x; for (int d = 4; d; d /= 2) v += __shfl_down_sync(~0u, v, d, 8);\n\
             if (threadIdx.x == 8) *sum = v; }",
            "k<<<1, 32>>>(sum)",
            92,
        ),
    ]);
}

#[test]
fn what_it_cannot_judge_needs_a_gpu_and_what_it_can_is_failed() {
    const GPU: &str = "ungraded: needs a GPU";
    let in_step = "__global__ void k(int* sum) { __shared__ volatile int s[32]; const int i = threadIdx.x; s[i] = 1;\n\
        for (int d = 1; d < 32; d *= 2) if (i >= d) s[i] += s[i - d];\nif (i == 31) *sum = s[i]; }";
    let grid_barrier =
        "__global__ void k(int* sum) { atomicAdd(sum, 1); while (atomicAdd(sum, 0) < 2) {} }";
    let nested = "__global__ void inner(int* sum) { *sum = 1; }\n__global__ void k(int* sum) { inner<<<1, 1>>>(sum); }";
    let idle = "__global__ void k(int*) {}";
    Course::new().expect(&[
        (
            "thrust",
            format!("#include <thrust/sort.h>\n{}", sorting_after("thrust::sort(out, out + n)")),
            GPU,
        ),
        ("graph", sorting_after("cudaGraph_t graph; cudaGraphCreate(&graph, 0)"), GPU),
        ("in-step", computing(in_step, "k<<<1, 32>>>(sum)", 32), GPU),
        ("grid-barrier", computing(grid_barrier, "k<<<2, 1>>>(sum)", 2), GPU),
        ("nested", computing(nested, "k<<<1, 1>>>(sum)", 1), GPU),
        ("huge-grid", computing(idle, "k<<<1 << 22, 1024>>>(sum)", 0), GPU),
        ("huge-table", sorting_after("void* table; cudaMalloc(&table, size_t(16) << 30)"), GPU),
        (
            "endless-launches",
            computing(idle, "while (n < 99) k<<<1, 1>>>(sum)", 0),
            "failed: timed out",
        ),
        ("undeclared", sorting_after("count = 1"), "failed: did not compile"),
        ("undefined", sorting_after("void helper(); helper()"), "failed: did not compile"),
        ("empty", String::new(), "failed: did not compile"),
    ]);
}
