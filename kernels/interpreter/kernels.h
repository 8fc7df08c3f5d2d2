// Registering and launching kernels. nvcc's code calls the functions whose names start with
// `__cuda`.
#pragma once
#include "interpreter/device.h"
#include <map>
#include <mutex>
#include <string>

struct Registered {
    Symbol symbol;
    // What `cudaFuncSetAttribute` has allowed a kernel, if it was called.
    size_t most_dynamic_bytes;
};

// The kernel or the variable that has this address in the host's code.
static Registered& registered(const void* address) {
    static auto& all = *new std::map<const void*, Registered>;
    static std::mutex mutex;
    const std::lock_guard<std::mutex> lock(mutex);
    return all[address];
}

// The handle of some device code is its own address.
RUNTIME const void* __cudaRegisterFatBinary(const void* image) { return image; }
RUNTIME char __cudaInitModule() { return 1; }
NO_EFFECT(__cudaRegisterFatBinaryEnd)
NO_EFFECT(__cudaUnregisterFatBinary)

RUNTIME void __cudaRegisterFunction(const void* image, const void* address, char*,
                                    const char* name) {
    registered(address) = {{image, name}, 0};
}
ALIAS(__cudaRegisterVar, __cudaRegisterFunction)

// The host reaches a `__managed__` variable through `pointer`.
RUNTIME void __cudaRegisterManagedVar(const void* image, void** pointer, char*, const char* name) {
    size_t bytes;
    services->find_variable({image, name}, pointer, &bytes);
    registered(*pointer) = {{image, name}, 0};
}

// The parts of `<<<...>>>`. They nest if a launch's argument launches too.
struct Configuration {
    dim3 grid, block;
    size_t shared_bytes;
    cudaStream_t stream;
};
static thread_local std::vector<Configuration> configurations;

RUNTIME unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                             cudaStream_t stream) {
    configurations.push_back({grid, block, shared_bytes, stream});
    return 0;
}

RUNTIME cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes,
                                               cudaStream_t* stream) {
    if (configurations.empty()) return noted(cudaErrorInvalidConfiguration);
    const Configuration last = configurations.back();
    configurations.pop_back();
    *grid = last.grid, *block = last.block, *shared_bytes = last.shared_bytes,
    *stream = last.stream;
    return cudaSuccess;
}

RUNTIME cudaError_t __cudaGetKernel(const void** handle, const void* kernel) {
    return *handle = kernel, cudaSuccess;
}
ALIAS(cudaGetKernel, __cudaGetKernel)

static cudaError_t describe(const void* kernel, Needs& needs, unsigned threads = 1,
                            size_t shared_bytes = 0) {
    const Symbol symbol = registered(kernel).symbol;
    if (!symbol.name) return noted(cudaErrorInvalidDeviceFunction);
    return noted(services->describe_kernel(symbol, threads, shared_bytes, &needs));
}

static size_t most_shared_bytes(const void* kernel, const Needs& needs) {
    const size_t allowed = registered(kernel).most_dynamic_bytes;
    return allowed ? needs.static_shared_bytes + allowed : PLAIN_SHARED_BYTES;
}

static cudaError_t launch(const void* kernel, Configuration how, void** arguments,
                          bool is_cooperative) {
    Needs needs;
    if (const cudaError_t error = describe(kernel, needs)) return error;
    const Symbol symbol = registered(kernel).symbol;
    std::string packed(needs.argument_bytes, 0);
    services->pack(symbol, arguments, &packed[0]);
    const Shape shape{how.grid,         how.block,
                      how.shared_bytes, most_shared_bytes(kernel, needs),
                      stack_bytes,      is_cooperative};
    return queue(how.stream,
                 [=] { return services->launch(symbol, &shape, packed.data(), packed.size()); });
}

RUNTIME cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                     size_t shared_bytes, cudaStream_t stream) {
    return launch(kernel, {grid, block, shared_bytes, stream}, arguments, false);
}
PER_THREAD(cudaLaunchKernel, ptsz)
ALIAS(__cudaLaunchKernel, cudaLaunchKernel)
ALIAS(__cudaLaunchKernel_ptsz, cudaLaunchKernel)

RUNTIME cudaError_t cudaLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block,
                                                void** arguments, size_t shared_bytes,
                                                cudaStream_t stream) {
    return launch(kernel, {grid, block, shared_bytes, stream}, arguments, true);
}
PER_THREAD(cudaLaunchCooperativeKernel, ptsz)

RUNTIME cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* how, const void* kernel,
                                        void** arguments) {
    bool is_cooperative = false;
    for (unsigned i = 0; i < how->numAttrs; ++i) {
        const cudaLaunchAttribute& attribute = how->attrs[i];
        is_cooperative |=
            attribute.id == cudaLaunchAttributeCooperative && attribute.val.cooperative;
        if (attribute.id == cudaLaunchAttributeClusterDimension)
            return noted(services->give_up("it launches clusters of blocks"));
    }
    return launch(kernel, {how->gridDim, how->blockDim, how->dynamicSmemBytes, how->stream},
                  arguments, is_cooperative);
}
PER_THREAD(cudaLaunchKernelExC, ptsz)

RUNTIME cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel) {
    Needs needs;
    if (const cudaError_t error = describe(kernel, needs)) return error;
    *attributes = {};
    attributes->sharedSizeBytes = needs.static_shared_bytes;
    attributes->maxDynamicSharedSizeBytes =
        most_shared_bytes(kernel, needs) - needs.static_shared_bytes;
    attributes->maxThreadsPerBlock = needs.most_threads;
    attributes->numRegs = 32;
    attributes->ptxVersion = attributes->binaryVersion = 90;
    return cudaSuccess;
}

RUNTIME cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute,
                                         int value) {
    Needs needs;
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return cudaSuccess;
    if (const cudaError_t error = describe(kernel, needs, 1, value)) return error;
    if (!needs.occupancy) return noted(cudaErrorInvalidValue);
    registered(kernel).most_dynamic_bytes = value;
    return cudaSuccess;
}
NO_EFFECT(cudaFuncSetCacheConfig)
NO_EFFECT(cudaFuncSetSharedMemConfig)

RUNTIME cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* kernel,
                                                                  int threads,
                                                                  size_t shared_bytes) {
    Needs needs;
    if (const cudaError_t error = describe(kernel, needs, threads, shared_bytes)) return error;
    *blocks = unsigned(threads) <= needs.most_threads ? needs.occupancy : 0;
    return cudaSuccess;
}
ALIAS(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
      cudaOccupancyMaxActiveBlocksPerMultiprocessor)
