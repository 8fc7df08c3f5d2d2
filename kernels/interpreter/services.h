// What the PTX interpreter does for the stand-in runtime, and the handling of its errors. Each
// struct has a twin in crates/ptx/src/runtime/mod.rs.
#pragma once
#include <atomic>
#include <cstdint>
#include <driver_types.h>
#include <vector_types.h>

// The functions of the runtime are defined without NVIDIA's declarations, so that each can leave
// out the last parameters that it has no use for. Those differ between releases.
#define RUNTIME extern "C" __attribute__((visibility("default")))
#define ALIAS(name, function) RUNTIME void name() __attribute__((alias(#function)));
// With `--default-stream per-thread`, a program calls the function by another name.
#define PER_THREAD(function, suffix) ALIAS(function##_##suffix, function)

// A kernel or a variable: the device code that it is in, and its name there.
struct Symbol {
    const void* image;
    const char* name;
};

struct Gpu {
    unsigned multiprocessors;
    size_t shared_bytes;
    uint64_t free_bytes;
};

struct Needs {
    size_t static_shared_bytes;
    unsigned most_threads, occupancy;
    size_t argument_bytes;
};

struct Shape {
    dim3 grid, block;
    size_t shared_bytes, most_shared_bytes, stack_bytes;
    bool is_cooperative;
};

static const struct Services {
    cudaError_t (*describe_gpu)(Gpu*);
    cudaError_t (*allocate)(void** address, uint64_t bytes, bool host_can_use);
    cudaError_t (*free)(void* address);
    cudaError_t (*locate)(const void* address, bool* host_can_use);
    cudaError_t (*copy)(void* to, const void* from, size_t bytes);
    cudaError_t (*fill)(void* to, unsigned char byte, size_t bytes);
    cudaError_t (*find_variable)(Symbol, void** address, size_t* bytes);
    cudaError_t (*describe_kernel)(Symbol, unsigned threads, size_t shared_bytes, Needs*);
    cudaError_t (*pack)(Symbol, void** arguments, char* packed);
    cudaError_t (*launch)(Symbol, const Shape*, const char* arguments, size_t bytes);
    cudaError_t (*give_up)(const char* reason);
}* services;

RUNTIME void gpusort_attach(const Services* given) { services = given; }

static thread_local cudaError_t last_error = cudaSuccess;

// Keeps a failure for `cudaGetLastError`.
static cudaError_t noted(cudaError_t error) {
    if (error) last_error = error;
    return error;
}

RUNTIME cudaError_t cudaPeekAtLastError() { return last_error; }

RUNTIME cudaError_t cudaGetLastError() {
    const cudaError_t error = last_error;
    last_error = cudaSuccess;
    return error;
}

#define ERRORS(X)                                                                                  \
    X(cudaSuccess, "no error")                                                                     \
    X(cudaErrorInvalidValue, "invalid argument")                                                   \
    X(cudaErrorMemoryAllocation, "out of memory")                                                  \
    X(cudaErrorInvalidConfiguration, "invalid configuration argument")                             \
    X(cudaErrorInvalidSymbol, "invalid device symbol")                                             \
    X(cudaErrorInvalidDeviceFunction, "invalid device function")                                   \
    X(cudaErrorInvalidDevice, "invalid device ordinal")                                            \
    X(cudaErrorIllegalAddress, "an illegal memory access was encountered")                         \
    X(cudaErrorLaunchTimeout, "the launch timed out and was terminated")                           \
    X(cudaErrorAssert, "device-side assert triggered")                                             \
    X(cudaErrorMisalignedAddress, "misaligned address")                                            \
    X(cudaErrorNotSupported, "operation not supported")

RUNTIME const char* cudaGetErrorName(cudaError_t error) {
#define NAME(code, text) error == code ? #code:
    return ERRORS(NAME) "cudaErrorUnknown";
}

RUNTIME const char* cudaGetErrorString(cudaError_t error) {
#define TEXT(code, text) error == code ? text:
    return ERRORS(TEXT) "unknown error";
}
