// Streams, events and graphs. Work runs as soon as it is queued, unless a graph is capturing it.
#pragma once
#include "interpreter/services.h"
#include <functional>
#include <vector>

using Work = std::function<cudaError_t()>;
using Graph = std::vector<Work>;

// It takes the work of every stream but the default one, since any may have joined the capture.
static thread_local Graph* capture = nullptr;

static cudaError_t queue(cudaStream_t stream, Work work) {
    if (!capture || !stream) return noted(work());
    capture->push_back(std::move(work));
    return cudaSuccess;
}

// With nothing ever left running, there is nothing to wait for, and hints have no effect.
RUNTIME cudaError_t cudaDeviceSynchronize() { return cudaSuccess; }
#define NO_EFFECT(name) ALIAS(name, cudaDeviceSynchronize) ALIAS(name##_ptsz, cudaDeviceSynchronize)
NO_EFFECT(cudaThreadSynchronize)
NO_EFFECT(cudaStreamSynchronize)
NO_EFFECT(cudaStreamQuery)
NO_EFFECT(cudaStreamWaitEvent)
NO_EFFECT(cudaStreamDestroy)
NO_EFFECT(cudaStreamSetAttribute)
NO_EFFECT(cudaEventRecord)
NO_EFFECT(cudaEventRecordWithFlags)
NO_EFFECT(cudaEventSynchronize)
NO_EFFECT(cudaEventQuery)
NO_EFFECT(cudaEventDestroy)
NO_EFFECT(cudaGraphUpload)

RUNTIME cudaError_t cudaStreamCreate(void** handle) {
    // The lowest handles have meanings of their own.
    static std::atomic<uintptr_t> last{1 << 12};
    *handle = reinterpret_cast<void*>(++last);
    return cudaSuccess;
}
ALIAS(cudaStreamCreateWithFlags, cudaStreamCreate)
ALIAS(cudaStreamCreateWithPriority, cudaStreamCreate)
ALIAS(cudaEventCreate, cudaStreamCreate)
ALIAS(cudaEventCreateWithFlags, cudaStreamCreate)
ALIAS(cudaDeviceGetDefaultMemPool, cudaStreamCreate)

// An interpreted time would say nothing about a GPU's, so every span has the same.
RUNTIME cudaError_t cudaEventElapsedTime(float* milliseconds) {
    *milliseconds = 1;
    return cudaSuccess;
}
ALIAS(cudaEventElapsedTime_v2, cudaEventElapsedTime)

RUNTIME cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
    return queue(stream, [=] { return function(data), cudaSuccess; });
}
PER_THREAD(cudaLaunchHostFunc, ptsz)

RUNTIME cudaError_t cudaStreamBeginCapture() {
    capture = new Graph;
    return cudaSuccess;
}
PER_THREAD(cudaStreamBeginCapture, ptsz)

RUNTIME cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
    *status = capture && stream ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone;
    return cudaSuccess;
}
PER_THREAD(cudaStreamIsCapturing, ptsz)

RUNTIME cudaError_t cudaStreamEndCapture(cudaStream_t, Graph** graph) {
    *graph = capture;
    capture = nullptr;
    return noted(*graph ? cudaSuccess : cudaErrorInvalidValue);
}
PER_THREAD(cudaStreamEndCapture, ptsz)

RUNTIME cudaError_t cudaGraphInstantiate(Graph** executable, const Graph* graph) {
    if (!graph) return noted(cudaErrorInvalidValue);
    *executable = new Graph(*graph);
    return cudaSuccess;
}
ALIAS(cudaGraphInstantiateWithFlags, cudaGraphInstantiate)

RUNTIME cudaError_t cudaGraphLaunch(const Graph* graph, cudaStream_t stream) {
    for (const Work& work : *graph)
        if (const cudaError_t error = queue(stream, work)) return error;
    return cudaSuccess;
}
PER_THREAD(cudaGraphLaunch, ptsz)

RUNTIME cudaError_t cudaGraphDestroy(Graph* graph) {
    delete graph;
    return cudaSuccess;
}
ALIAS(cudaGraphExecDestroy, cudaGraphDestroy)
