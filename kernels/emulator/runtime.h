// CUDA's runtime API on top of emulator/cuda.h, so that a student's whole program runs on the CPU.
// The grader rewrites `<<< >>>` into a Launch, and `extern __shared__` into a pointer. Every call
// finishes before it returns, and blocks run one at a time, so streams and events have nothing to
// do. A program that uses anything not defined here needs a real GPU.
#pragma once
#include <cassert>
#include <cfloat>
#include <climits>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <math.h>
#include <new>
#include <stdlib.h>
#include <time.h>
#include <type_traits>
#include <utility>

#define EMULATOR_RUNTIME 1
#include "emulator/cuda.h"

// Programs name their own variables `blockDim`, so these cannot be macros.
#undef threadIdx
#undef blockIdx
#undef blockDim
#undef gridDim
#undef __shared__
#define __shared__ thread_local
#define __constant__
#define __managed__
#define __align__(bytes) __attribute__((aligned(bytes)))
#define CUDARTAPI
#include "emulator/library.h"

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    constexpr dim3(uint3 index) : dim3(index.x, index.y, index.z) {}
};
inline uint3 threadIdx, blockIdx;
inline dim3 blockDim, gridDim;
constexpr int warpSize = 32;

enum cudaError {
    cudaSuccess,
    cudaErrorInvalidValue,
    cudaErrorMemoryAllocation,
    cudaErrorInvalidConfiguration = 9,
    cudaErrorNoDevice = 100
};
enum cudaMemcpyKind {
    cudaMemcpyHostToHost,
    cudaMemcpyHostToDevice,
    cudaMemcpyDeviceToHost,
    cudaMemcpyDeviceToDevice,
    cudaMemcpyDefault
};
enum { cudaStreamDefault, cudaStreamNonBlocking, cudaEventDisableTiming, cudaHostAllocDefault = 0 };
using cudaError_t = cudaError;
using cudaStream_t = struct CUstream_st*;
using cudaEvent_t = struct CUevent_st*;

struct cudaDeviceProp {
    char name[256] = "emulator";
    size_t totalGlobalMem = size_t(1) << 30, totalConstMem = 64 << 10;
    size_t sharedMemPerBlock = 48 << 10, sharedMemPerMultiprocessor = 64 << 10;
    int warpSize = 32, maxThreadsPerBlock = 1024, maxThreadsPerMultiProcessor = 1024;
    int maxThreadsDim[3] = {1024, 1024, 64}, maxGridSize[3] = {INT_MAX, 65535, 65535};
    int multiProcessorCount = 2, major = 7, minor = 5, regsPerBlock = 65536, l2CacheSize = 4 << 20;
};

// Each attribute's number is also its value, so cudaDeviceGetAttribute can simply return it.
enum cudaDeviceAttr {
    cudaDevAttrMultiProcessorCount = cudaDeviceProp().multiProcessorCount,
    cudaDevAttrWarpSize = warpSize,
    cudaDevAttrMaxThreadsPerBlock = cudaDeviceProp().maxThreadsPerBlock,
    cudaDevAttrMaxSharedMemoryPerBlock = cudaDeviceProp().sharedMemPerBlock,
    cudaDevAttrMaxGridDimX = cudaDeviceProp().maxGridSize[0],
};
enum { cudaFuncAttributeMaxDynamicSharedMemorySize };

namespace emulator {

// The twin of `Services` in crates/device/src/emulator/runtime.rs.
struct Services {
    void* (*allocate)(size_t bytes, bool is_shared);
    bool (*free)(void* start);
    bool (*write)(void* to, const void* from, unsigned char fill, size_t bytes);
    void (*launch)(void (*enter)(Thread*, void**), void* call, unsigned blocks, unsigned threads);
    bool (*is_device)(const volatile void* address);
};
inline const Services* services;
extern "C" inline __attribute__((used, visibility("default"))) void
emulator_attach(const Services* given) {
    services = given;
}

inline cudaError last_error;

// The most shared memory that any GPU gives a block. A launch fills the margin after its own share
// with a pattern, and checks it afterwards to catch writes past the end.
constexpr size_t MOST_SHARED = 227 << 10, SHARED_MARGIN = 1024;
alignas(128) inline char dynamic_shared[MOST_SHARED + SHARED_MARGIN];
inline size_t shared_limit = cudaDeviceProp().sharedMemPerBlock;

inline cudaError outcome(bool worked, cudaError otherwise = cudaErrorInvalidValue) {
    return worked ? cudaSuccess : last_error = otherwise;
}

inline uint3 unflatten(unsigned index, dim3 size) {
    return {index % size.x, index / size.x % size.y, index / size.x / size.y};
}

inline void set_built_in_indices(const Thread* thread) {
    threadIdx = unflatten(thread->thread_index.x, blockDim);
    blockIdx = unflatten(thread->block_index.x, gridDim);
}

// A real kernel cannot read the host's memory, but an emulated one could. So an argument that
// points there is replaced by an invalid pointer, which faults if the kernel uses it.
template <class T>
T on_device(T argument) {
    if constexpr (std::is_pointer_v<T> && !std::is_function_v<std::remove_pointer_t<T>>)
        if (argument && !services->is_device(argument)) return reinterpret_cast<T>(sizeof(Word));
    return argument;
}

// `kernel<<<grid, block>>>(x, y)` becomes `Launch(a lambda that calls it)(grid, block)(x, y)`.
template <class Kernel>
struct Launch {
    Kernel kernel;

    explicit Launch(Kernel kernel) : kernel(kernel) {}

    // Returns a function that takes the kernel's arguments. They are thus evaluated once, and not
    // once for each thread.
    auto operator()(dim3 grid, dim3 block, size_t shared_bytes = 0, cudaStream_t = nullptr) const {
        const auto start = [=](auto... arguments) {
            run(grid, block, shared_bytes, [=] { kernel(arguments...); });
        };
        return [=](auto... arguments) { start(on_device(arguments)...); };
    }

    template <class Call>
    static void run(dim3 grid, dim3 block, size_t shared_bytes, Call call) {
        const Word threads = Word(block.x) * block.y * block.z,
                   blocks = Word(grid.x) * grid.y * grid.z;
        const bool fits = threads - 1 < 1024 && block.z <= 64 && blocks - 1 < INT_MAX &&
                          grid.y <= 65535 && grid.z <= 65535;
        if (outcome(fits, cudaErrorInvalidConfiguration) || outcome(shared_bytes <= shared_limit))
            return;
        blockDim = block, gridDim = grid;
        const auto enter = [](Thread* thread, void** arguments) {
            set_built_in_indices(running = thread);
            (*static_cast<Call*>(*arguments))();
        };
        // A GPU hands shared memory out in pieces of 128 bytes or more.
        char* const margin = dynamic_shared + (shared_bytes + 127) / 128 * 128;
        memset(margin, '~', SHARED_MARGIN);
        services->launch(enter, &call, blocks, threads);
        if (margin[0] != '~' || memcmp(margin, margin + 1, SHARED_MARGIN - 1)) {
            fprintf(stderr,
                    "a kernel wrote past the %zu bytes of dynamic shared memory that it was "
                    "launched with\n",
                    shared_bytes);
            __builtin_trap();
        }
    }
};

template <class T>
cudaError allocate(T** pointer, size_t bytes, bool is_shared) {
    *pointer = static_cast<T*>(services->allocate(bytes, is_shared));
    return outcome(*pointer, cudaErrorMemoryAllocation);
}

} // namespace emulator

template <class T>
cudaError cudaMalloc(T** pointer, size_t bytes) {
    return emulator::allocate(pointer, bytes, false);
}
template <class T>
cudaError cudaMallocAsync(T** pointer, size_t bytes, cudaStream_t) {
    return cudaMalloc(pointer, bytes);
}
template <class T>
cudaError cudaMallocManaged(T** pointer, size_t bytes, unsigned = 0) {
    return emulator::allocate(pointer, bytes, true);
}
#define cudaMallocHost cudaMallocManaged
#define cudaHostAlloc cudaMallocManaged
inline cudaError cudaFree(void* pointer) {
    return emulator::outcome(!pointer || emulator::services->free(pointer));
}
inline cudaError cudaFreeAsync(void* pointer, cudaStream_t) { return cudaFree(pointer); }
#define cudaFreeHost cudaFree

inline cudaError cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind,
                            cudaStream_t = nullptr) {
    return emulator::outcome(!bytes || (from && emulator::services->write(to, from, 0, bytes)));
}
inline cudaError cudaMemset(void* to, int byte, size_t bytes, cudaStream_t = nullptr) {
    return emulator::outcome(!bytes || emulator::services->write(to, nullptr, byte, bytes));
}
#define cudaMemcpyAsync cudaMemcpy
#define cudaMemsetAsync cudaMemset
template <class T>
cudaError cudaMemcpyToSymbol(T& symbol, const void* from, size_t bytes, size_t offset = 0,
                             cudaMemcpyKind kind = {}) {
    return cudaMemcpy((char*)&symbol + offset, from, bytes, kind);
}
template <class T>
cudaError cudaMemcpyFromSymbol(void* to, const T& symbol, size_t bytes, size_t offset = 0,
                               cudaMemcpyKind kind = {}) {
    return cudaMemcpy(to, (const char*)&symbol + offset, bytes, kind);
}

inline cudaError cudaPeekAtLastError() { return emulator::last_error; }
inline cudaError cudaGetLastError() {
    const cudaError error = emulator::last_error;
    return emulator::last_error = cudaSuccess, error;
}
inline const char* cudaGetErrorString(cudaError error) {
    return !error                               ? "no error"
           : error == cudaErrorInvalidValue     ? "invalid argument"
           : error == cudaErrorMemoryAllocation ? "out of memory"
                                                : "invalid configuration argument";
}
#define cudaGetErrorName cudaGetErrorString

inline cudaError cudaGetDevice(int* device) { return *device = 0, cudaSuccess; }
inline cudaError cudaGetDeviceCount(int* count) { return *count = 1, cudaSuccess; }
inline cudaError cudaGetDeviceProperties(cudaDeviceProp* properties, int) {
    return *properties = {}, cudaSuccess;
}
inline cudaError cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int) {
    return *value = attribute, cudaSuccess;
}
inline cudaError cudaMemGetInfo(size_t* free, size_t* total) {
    return *free = *total = cudaDeviceProp().totalGlobalMem, cudaSuccess;
}
template <class Kernel>
cudaError cudaFuncSetAttribute(Kernel, int, size_t shared_bytes) {
    emulator::shared_limit = min(max(emulator::shared_limit, shared_bytes), emulator::MOST_SHARED);
    return emulator::outcome(shared_bytes <= emulator::MOST_SHARED);
}
inline cudaError cudaEventElapsedTime(float* milliseconds, cudaEvent_t, cudaEvent_t) {
    return *milliseconds = 1, cudaSuccess;
}

#define NOTHING_TO_DO(name)                                                                        \
    template <class... Arguments>                                                                  \
    cudaError name(Arguments...) {                                                                 \
        return cudaSuccess;                                                                        \
    }
NOTHING_TO_DO(cudaSetDevice)
NOTHING_TO_DO(cudaDeviceReset)
NOTHING_TO_DO(cudaDeviceSynchronize)
NOTHING_TO_DO(cudaStreamCreate)
NOTHING_TO_DO(cudaStreamCreateWithFlags)
NOTHING_TO_DO(cudaStreamDestroy)
NOTHING_TO_DO(cudaStreamSynchronize)
NOTHING_TO_DO(cudaStreamWaitEvent)
NOTHING_TO_DO(cudaEventCreate)
NOTHING_TO_DO(cudaEventCreateWithFlags)
NOTHING_TO_DO(cudaEventDestroy)
NOTHING_TO_DO(cudaEventRecord)
NOTHING_TO_DO(cudaEventSynchronize)
#undef NOTHING_TO_DO
