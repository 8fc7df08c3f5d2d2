// Allocating, copying and filling.
#pragma once
#include "interpreter/kernels.h"

static cudaError_t allocate(void** address, size_t bytes, bool host_can_use) {
    *address = nullptr;
    // No GPU has so much. A size like this is a negative number, or one that overflowed.
    if (bytes >> 37) return noted(cudaErrorMemoryAllocation);
    return bytes ? noted(services->allocate(address, bytes, host_can_use)) : cudaSuccess;
}

RUNTIME cudaError_t cudaMalloc(void** address, size_t bytes) {
    return allocate(address, bytes, false);
}
ALIAS(cudaMallocAsync, cudaMalloc)
ALIAS(cudaMallocAsync_ptsz, cudaMalloc)

RUNTIME cudaError_t cudaMallocManaged(void** address, size_t bytes) {
    return allocate(address, bytes, true);
}
ALIAS(cudaMallocHost, cudaMallocManaged)
ALIAS(cudaHostAlloc, cudaMallocManaged)

RUNTIME cudaError_t cudaMallocPitch(void** address, size_t* pitch, size_t width, size_t height) {
    *pitch = (width + 511) / 512 * 512;
    return cudaMalloc(address, *pitch * height);
}

RUNTIME cudaError_t cudaFree(void* address) {
    return address ? noted(services->free(address)) : cudaSuccess;
}
ALIAS(cudaFreeHost, cudaFree)

// A graph keeps its memory, so that it can run again.
RUNTIME cudaError_t cudaFreeAsync(void* address, cudaStream_t stream) {
    return capture && stream ? cudaSuccess : cudaFree(address);
}
PER_THREAD(cudaFreeAsync, ptsz)

RUNTIME cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
    Gpu gpu{};
    const cudaError_t error = services->describe_gpu(&gpu);
    *free = *total = gpu.free_bytes;
    return noted(error);
}

RUNTIME cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, void* address) {
    bool host_can_use = true;
    const bool is_known = !services->locate(address, &host_can_use);
    *attributes = {};
    attributes->type = !is_known      ? cudaMemoryTypeUnregistered
                       : host_can_use ? cudaMemoryTypeManaged
                                      : cudaMemoryTypeDevice;
    attributes->devicePointer = is_known ? address : nullptr;
    attributes->hostPointer = host_can_use ? address : nullptr;
    return cudaSuccess;
}

RUNTIME cudaError_t cudaHostGetDevicePointer(void** on_device, void* address) {
    bool host_can_use;
    *on_device = address;
    if (!services->locate(address, &host_can_use)) return cudaSuccess;
    return noted(services->give_up("its kernels use registered host memory"));
}

NO_EFFECT(cudaHostRegister)
NO_EFFECT(cudaHostUnregister)
NO_EFFECT(cudaMemAdvise)
NO_EFFECT(cudaMemPrefetchAsync)
NO_EFFECT(cudaStreamAttachMemAsync)
NO_EFFECT(cudaMemPoolSetAttribute)

// The addresses say which way a copy goes, as they do with unified addressing.
RUNTIME cudaError_t cudaMemcpyAsync(char* to, const char* from, size_t bytes, cudaMemcpyKind,
                                    cudaStream_t stream) {
    return bytes ? queue(stream, [=] { return services->copy(to, from, bytes); }) : cudaSuccess;
}
PER_THREAD(cudaMemcpyAsync, ptsz)

RUNTIME cudaError_t cudaMemcpy(char* to, const char* from, size_t bytes) {
    return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, nullptr);
}
PER_THREAD(cudaMemcpy, ptds)

RUNTIME cudaError_t cudaMemcpy2D(char* to, size_t to_pitch, const char* from, size_t from_pitch,
                                 size_t width, size_t height) {
    for (size_t row = 0; row < height; ++row)
        if (const cudaError_t error =
                cudaMemcpy(to + row * to_pitch, from + row * from_pitch, width))
            return error;
    return cudaSuccess;
}
PER_THREAD(cudaMemcpy2D, ptds)

RUNTIME cudaError_t cudaMemsetAsync(void* to, int byte, size_t bytes, cudaStream_t stream) {
    return bytes ? queue(stream, [=] { return services->fill(to, byte, bytes); }) : cudaSuccess;
}
PER_THREAD(cudaMemsetAsync, ptsz)

RUNTIME cudaError_t cudaMemset(void* to, int byte, size_t bytes) {
    return cudaMemsetAsync(to, byte, bytes, nullptr);
}
PER_THREAD(cudaMemset, ptds)

static cudaError_t find_variable(const void* variable, void** address, size_t* bytes) {
    const Symbol symbol = registered(variable).symbol;
    return noted(symbol.name ? services->find_variable(symbol, address, bytes)
                             : cudaErrorInvalidSymbol);
}

RUNTIME cudaError_t cudaGetSymbolAddress(void** address, const void* variable) {
    size_t bytes;
    return find_variable(variable, address, &bytes);
}

RUNTIME cudaError_t cudaGetSymbolSize(size_t* bytes, const void* variable) {
    void* address;
    return find_variable(variable, &address, bytes);
}

RUNTIME cudaError_t cudaMemcpyToSymbolAsync(const void* variable, const char* from, size_t bytes,
                                            size_t offset, cudaMemcpyKind kind,
                                            cudaStream_t stream) {
    void* to;
    if (const cudaError_t error = cudaGetSymbolAddress(&to, variable)) return error;
    return cudaMemcpyAsync(static_cast<char*>(to) + offset, from, bytes, kind, stream);
}
PER_THREAD(cudaMemcpyToSymbolAsync, ptsz)

RUNTIME cudaError_t cudaMemcpyToSymbol(const void* variable, const char* from, size_t bytes,
                                       size_t offset) {
    return cudaMemcpyToSymbolAsync(variable, from, bytes, offset, cudaMemcpyDefault, nullptr);
}
PER_THREAD(cudaMemcpyToSymbol, ptds)

RUNTIME cudaError_t cudaMemcpyFromSymbolAsync(char* to, const void* variable, size_t bytes,
                                              size_t offset, cudaMemcpyKind kind,
                                              cudaStream_t stream) {
    void* from;
    if (const cudaError_t error = cudaGetSymbolAddress(&from, variable)) return error;
    return cudaMemcpyAsync(to, static_cast<char*>(from) + offset, bytes, kind, stream);
}
PER_THREAD(cudaMemcpyFromSymbolAsync, ptsz)

RUNTIME cudaError_t cudaMemcpyFromSymbol(char* to, const void* variable, size_t bytes,
                                         size_t offset) {
    return cudaMemcpyFromSymbolAsync(to, variable, bytes, offset, cudaMemcpyDefault, nullptr);
}
PER_THREAD(cudaMemcpyFromSymbol, ptds)
