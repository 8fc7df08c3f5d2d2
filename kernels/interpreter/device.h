// What the device says about itself. It is an H100 in all that a program can ask.
#pragma once
#include "interpreter/streams.h"
#include <cstring>

// What a block gets without asking for more.
constexpr size_t PLAIN_SHARED_BYTES = 48 << 10;

static size_t stack_bytes = 1024;

RUNTIME cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
    Gpu gpu;
    if (device != 0) return noted(cudaErrorInvalidDevice);
    if (const cudaError_t error = services->describe_gpu(&gpu)) return noted(error);
    cudaDeviceProp& p = *properties = {};
    std::strcpy(p.name, "interpreted H100");
    p.major = 9;
    p.warpSize = 32;
    p.multiProcessorCount = gpu.multiprocessors;
    p.maxThreadsPerBlock = p.maxThreadsDim[0] = p.maxThreadsDim[1] = 1024;
    p.maxThreadsDim[2] = 64;
    p.maxGridSize[0] = INT32_MAX;
    p.maxGridSize[1] = p.maxGridSize[2] = UINT16_MAX;
    p.maxThreadsPerMultiProcessor = 2048;
    p.maxBlocksPerMultiProcessor = 32;
    p.regsPerBlock = p.regsPerMultiprocessor = p.totalConstMem = 64 << 10;
    p.sharedMemPerBlock = PLAIN_SHARED_BYTES;
    p.sharedMemPerBlockOptin = gpu.shared_bytes;
    p.reservedSharedMemPerBlock = 1024;
    p.sharedMemPerMultiprocessor = gpu.shared_bytes + p.reservedSharedMemPerBlock;
    p.totalGlobalMem = gpu.free_bytes;
    p.l2CacheSize = 50 << 20;
    p.memoryBusWidth = 5120;
    p.asyncEngineCount = 3;
    p.unifiedAddressing = p.managedMemory = p.concurrentManagedAccess = p.canMapHostMemory = 1;
    p.concurrentKernels = p.cooperativeLaunch = p.memoryPoolsSupported = 1;
    return cudaSuccess;
}
ALIAS(cudaGetDeviceProperties_v2, cudaGetDeviceProperties)

RUNTIME cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
    cudaDeviceProp p;
    if (const cudaError_t error = cudaGetDeviceProperties(&p, device)) return error;
#define ATTRIBUTE(name, known) attribute == cudaDevAttr##name ? int(known):
    // clang-format off
    *value = ATTRIBUTE(ComputeCapabilityMajor, p.major)
             ATTRIBUTE(WarpSize, p.warpSize)
             ATTRIBUTE(MultiProcessorCount, p.multiProcessorCount)
             ATTRIBUTE(MaxThreadsPerBlock, p.maxThreadsPerBlock)
             ATTRIBUTE(MaxBlockDimX, p.maxThreadsDim[0])
             ATTRIBUTE(MaxBlockDimY, p.maxThreadsDim[1])
             ATTRIBUTE(MaxBlockDimZ, p.maxThreadsDim[2])
             ATTRIBUTE(MaxGridDimX, p.maxGridSize[0])
             ATTRIBUTE(MaxGridDimY, p.maxGridSize[1])
             ATTRIBUTE(MaxGridDimZ, p.maxGridSize[2])
             ATTRIBUTE(MaxThreadsPerMultiProcessor, p.maxThreadsPerMultiProcessor)
             ATTRIBUTE(MaxBlocksPerMultiprocessor, p.maxBlocksPerMultiProcessor)
             ATTRIBUTE(MaxRegistersPerBlock, p.regsPerBlock)
             ATTRIBUTE(MaxRegistersPerMultiprocessor, p.regsPerMultiprocessor)
             ATTRIBUTE(TotalConstantMemory, p.totalConstMem)
             ATTRIBUTE(MaxSharedMemoryPerBlock, p.sharedMemPerBlock)
             ATTRIBUTE(MaxSharedMemoryPerBlockOptin, p.sharedMemPerBlockOptin)
             ATTRIBUTE(MaxSharedMemoryPerMultiprocessor, p.sharedMemPerMultiprocessor)
             ATTRIBUTE(ReservedSharedMemoryPerBlock, p.reservedSharedMemPerBlock)
             ATTRIBUTE(L2CacheSize, p.l2CacheSize)
             ATTRIBUTE(GlobalMemoryBusWidth, p.memoryBusWidth)
             ATTRIBUTE(AsyncEngineCount, p.asyncEngineCount)
             ATTRIBUTE(ClockRate, 1980000)
             ATTRIBUTE(MemoryClockRate, 2619000)
             ATTRIBUTE(UnifiedAddressing, 1)
             ATTRIBUTE(ManagedMemory, 1)
             ATTRIBUTE(ConcurrentManagedAccess, 1)
             ATTRIBUTE(CanMapHostMemory, 1)
             ATTRIBUTE(ConcurrentKernels, 1)
             ATTRIBUTE(CooperativeLaunch, 1)
             ATTRIBUTE(MemoryPoolsSupported, 1)
             0;
    // clang-format on
    return cudaSuccess;
}

RUNTIME cudaError_t cudaGetDeviceCount(int* count) { return *count = 1, cudaSuccess; }
RUNTIME cudaError_t cudaGetDevice(int* device) { return *device = 0, cudaSuccess; }
RUNTIME cudaError_t cudaSetDevice(int device) {
    return noted(device ? cudaErrorInvalidDevice : cudaSuccess);
}

RUNTIME cudaError_t cudaRuntimeGetVersion(int* version) {
    return *version = __CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10, cudaSuccess;
}
ALIAS(cudaDriverGetVersion, cudaRuntimeGetVersion)

RUNTIME cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
    if (least) *least = 0;
    if (greatest) *greatest = -5;
    return cudaSuccess;
}

RUNTIME cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
    if (limit != cudaLimitStackSize) return cudaSuccess;
    if (value > 512 << 10) return noted(cudaErrorInvalidValue);
    return stack_bytes = value, cudaSuccess;
}

// On a GPU this frees the grader's arrays too, and the verdict depends on when it is called.
RUNTIME cudaError_t cudaDeviceReset() {
    return noted(services->give_up("it calls cudaDeviceReset"));
}

NO_EFFECT(cudaSetDeviceFlags)
NO_EFFECT(cudaDeviceSetCacheConfig)
NO_EFFECT(cudaDeviceSetSharedMemConfig)
NO_EFFECT(cudaProfilerStart)
NO_EFFECT(cudaProfilerStop)
