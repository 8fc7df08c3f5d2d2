// Thrust's stable sort, in place. Left alone it would allocate and wait for the device in every
// call; here it draws on scratch made beforehand and does not wait, like every other row.
#include "peers/peer.cuh"
#include <thrust/functional.h>
#include <new>
#include <thrust/execution_policy.h>
#include <thrust/sort.h>
#include <thrust/system_error.h>

using GoesBefore = std::conditional_t<PEER_DESCENDING, thrust::greater<Key>, thrust::less<Key>>;

constexpr size_t ALIGNMENT = 256;
static size_t aligned(size_t bytes) { return (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT; }

struct ScratchAllocator {
    using value_type = char;
    char* next;
    size_t left;

    char* allocate(std::ptrdiff_t wanted) {
        const size_t bytes = aligned(wanted);
        if (bytes > left) throw std::bad_alloc();
        left -= bytes;
        next += bytes;
        return next - bytes;
    }
    void deallocate(char*, size_t) {}
};

// Thrust has no way to ask. It needs a second copy of the data and what CUB's radix sort needs for
// itself, which half as much again, and a fixed part for short arrays, covers.
static size_t scratch_bound(size_t len) {
    return len * (sizeof(Key) + PEER_VALUE_BYTES) / 2 * 3 + (size_t(4) << 20);
}

static cudaError_t run(Call& call, PEER_COUNT len) {
    if (!call.scratch) {
        call.scratch_bytes = scratch_bound(len);
        return cudaSuccess;
    }
    ScratchAllocator allocator{static_cast<char*>(call.scratch), call.scratch_bytes};
    const auto policy = thrust::cuda::par_nosync(allocator).on(call.stream);
    try {
#if PEER_VALUE_BYTES
        thrust::stable_sort_by_key(policy, call.keys[0], call.keys[0] + len, call.values[0],
                                   GoesBefore{});
#else
        thrust::stable_sort(policy, call.keys[0], call.keys[0] + len, GoesBefore{});
#endif
    } catch (const thrust::system_error& error) {
        return static_cast<cudaError_t>(error.code().value());
    } catch (const std::bad_alloc&) {
        return cudaErrorMemoryAllocation;
    }
    return cudaSuccess;
}
