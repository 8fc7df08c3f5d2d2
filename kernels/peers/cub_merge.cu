// CUB's stable merge sort, in place.
#include "peers/peer.cuh"
#include <cub/device/device_merge_sort.cuh>
#include <cuda/std/limits>

// `<` is no order once there are NaNs, so floats are compared as signed integers that order alike.
template <class Signed, class Float>
__device__ Signed ordered_bits(Float key) {
    Signed bits;
    memcpy(&bits, &key, sizeof bits);
    return bits < 0 ? bits ^ cuda::std::numeric_limits<Signed>::max() : bits;
}

struct GoesBefore {
    __device__ static int32_t rank(float key) { return ordered_bits<int32_t>(key); }
    __device__ static int64_t rank(double key) { return ordered_bits<int64_t>(key); }
    template <class Integer>
    __device__ static Integer rank(Integer key) {
        return key;
    }

    __device__ bool operator()(Key a, Key b) const {
        return PEER_DESCENDING ? rank(b) < rank(a) : rank(a) < rank(b);
    }
};

static cudaError_t run(Call& call, PEER_COUNT len) {
    using Sort = cub::DeviceMergeSort;
#if PEER_VALUE_BYTES
    return Sort::StableSortPairs(call.scratch, call.scratch_bytes, call.keys[0], call.values[0],
                                 len, GoesBefore{}, call.stream);
#else
    return Sort::StableSortKeys(call.scratch, call.scratch_bytes, call.keys[0], len, GoesBefore{},
                                call.stream);
#endif
}
