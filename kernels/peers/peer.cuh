// The C interface between gpusort and a sort from another library. The host defines KEY (the key's
// own C++ type), VALUE_BYTES, DESCENDING and COUNT; each peer defines `run`.
#pragma once
#include <cstdint>
#include <cstring>
#include <cuda_runtime.h>
#include <type_traits>

using Key = KEY;
using Value = std::conditional_t<VALUE_BYTES == 8, uint64_t, uint32_t>;

// The twin of `Call` in crates/foreign. With no scratch, a call only reports `scratch_bytes`.
struct Call {
    Key* keys[2]; // the input, then the spare array
    Value* values[2];
    uint64_t len;
    void* scratch;
    size_t scratch_bytes;
    cudaStream_t stream;
    int device;
    int result_in_spare;
};

// COUNT is the narrowest type that holds the length: the libraries are fastest with 32 bits.
static cudaError_t run(Call& call, COUNT len);

// Returns null, or what went wrong.
extern "C" __attribute__((visibility("default"))) const char* gpusort_peer(Call* call) {
    cudaError_t error = cudaSetDevice(call->device);
    if (!error) error = run(*call, static_cast<COUNT>(call->len));
    return error ? cudaGetErrorString(error) : nullptr;
}
