// The path of `radix` for a short input of 4- or 8-byte keys: it is one bucket, and one launch.
#include "common/intrinsics.cuh"
#include "radix/bucket/bucket_sort.cuh"

extern "C" __global__ void __launch_bounds__(THREADS, 1)
    sort_one_bucket(const Key* from, Key* to, u32 len, KeyOrder order) {
    dynamic_shared<BucketSorter>().sort_array(from, to, len, order);
}
EXPORT_KERNEL(sort_one_bucket, THREADS, sizeof(BucketSorter))
