// What the host calls in a submission's library, besides `gpusort_call`. It is the same for nvcc
// and for the emulator, and comes before the submission, whose macros thus cannot change it.
#pragma once
#include <cuda_runtime.h>

#define GPUSORT_EXPORT extern "C" __attribute__((visibility("default")))

// Each of these gives null, or what went wrong.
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

// Courses spell a 64-bit key in both ways.
struct gpusort_u64 {
    void* keys;
    explicit gpusort_u64(void* keys) : keys(keys) {}
    operator unsigned long*() const { return static_cast<unsigned long*>(keys); }
    operator unsigned long long*() const { return static_cast<unsigned long long*>(keys); }
};
