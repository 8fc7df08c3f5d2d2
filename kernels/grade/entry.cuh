// The functions that the grader calls in a submission's shared library, besides `gpusort_call`. The
// same text serves nvcc and the emulator. It is included before the submission, so that the
// submission's macros cannot change it.
#pragma once
#include <cuda_runtime.h>

#define GPUSORT_EXPORT extern "C" __attribute__((visibility("default")))

// Every function below returns null on success, and otherwise CUDA's error message.
static const char* gpusort_error(cudaError_t error) {
    return error ? cudaGetErrorString(error) : nullptr;
}

GPUSORT_EXPORT const char* gpusort_allocate(void** pointer, size_t bytes) {
    return gpusort_error(cudaMalloc(pointer, bytes));
}
GPUSORT_EXPORT const char* gpusort_free(void* pointer) { return gpusort_error(cudaFree(pointer)); }
GPUSORT_EXPORT const char* gpusort_copy(void* to, const void* from, size_t bytes) {
    return gpusort_error(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
}
GPUSORT_EXPORT const char* gpusort_clear(void* to, size_t bytes) {
    return gpusort_error(cudaMemset(to, 0, bytes));
}

// Waits for every stream, so that work left running is timed too.
GPUSORT_EXPORT const char* gpusort_wait() { return gpusort_error(cudaDeviceSynchronize()); }
GPUSORT_EXPORT const char* gpusort_last_error() { return gpusort_error(cudaGetLastError()); }

// The types of an entry point's arguments.
using gpusort_u32 = unsigned*;
using gpusort_f32 = float*;
using gpusort_int = int;
using gpusort_size = size_t;

// Some courses declare a 64-bit key as `unsigned long`, and others as `unsigned long long`. This
// converts to a pointer to either.
struct gpusort_u64 {
    void* keys;
    explicit gpusort_u64(void* keys) : keys(keys) {}
    operator unsigned long*() const { return static_cast<unsigned long*>(keys); }
    operator unsigned long long*() const { return static_cast<unsigned long long*>(keys); }
};
