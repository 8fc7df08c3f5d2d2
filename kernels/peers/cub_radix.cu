// CUB's radix sort. It gets what our sorts get: a spare array, and the result left in either.
#include "peers/peer.cuh"
#include <cub/device/device_radix_sort.cuh>

static cudaError_t run(Call& call, PEER_COUNT len) {
    using Sort = cub::DeviceRadixSort;
    constexpr int BITS = 8 * sizeof(Key);
    cub::DoubleBuffer<Key> keys(call.keys[0], call.keys[1]);
#if PEER_VALUE_BYTES
    cub::DoubleBuffer<Value> values(call.values[0], call.values[1]);
#endif

#if PEER_VALUE_BYTES && PEER_DESCENDING
    const auto error = Sort::SortPairsDescending(call.scratch, call.scratch_bytes, keys, values,
                                                 len, 0, BITS, call.stream);
#elif PEER_VALUE_BYTES
    const auto error =
        Sort::SortPairs(call.scratch, call.scratch_bytes, keys, values, len, 0, BITS, call.stream);
#elif PEER_DESCENDING
    const auto error =
        Sort::SortKeysDescending(call.scratch, call.scratch_bytes, keys, len, 0, BITS, call.stream);
#else
    const auto error =
        Sort::SortKeys(call.scratch, call.scratch_bytes, keys, len, 0, BITS, call.stream);
#endif
    call.result_in_spare = keys.selector;
    return error;
}
