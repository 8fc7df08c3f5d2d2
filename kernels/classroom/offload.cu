// Three serial sorts, moved onto the GPU as they are: one thread, on global memory. They show that
// offloading alone is slower than staying on the CPU. A GPU thread waits far longer for each load
// than a CPU core does, and the GPU's speed comes from running thousands of others meanwhile.
//
// A display's watchdog kills a launch that takes seconds. So each loop nest is written as one loop
// whose variables outlive the launch, and a launch stops after `steps` comparisons.
#include "common/items.cuh"

// The loop variables, and whether the loop has ended. They start at zero.
struct Progress {
    u64 outer, inner, best, has_ended;
};

struct Array {
    Columns data;
    u64 len;
    KeyOrder order;

    DEVICE bool less(u64 a, u64 b) const {
        return order.encode(data.keys[a]) < order.encode(data.keys[b]);
    }
    DEVICE void swap(u64 a, u64 b) const {
        const Item of_a = data.load(a, order), of_b = data.load(b, order);
        data.store(a, of_b, order);
        data.store(b, of_a, order);
    }
};

// Key `outer` sinks into the sorted keys before it, and has got to place `inner`. Stable.
extern "C" __global__ void __launch_bounds__(1)
    offload_insertion(Array array, Progress* progress, u32 steps) {
    auto [outer, inner, best, _] = *progress;
    for (; steps > 0 && outer < array.len; --steps) {
        if (inner > 0 && array.less(inner, inner - 1)) {
            array.swap(inner, inner - 1);
            --inner;
        } else {
            inner = ++outer;
        }
    }
    *progress = {outer, inner, best, steps > 0};
}
EXPORT_KERNEL(offload_insertion, 1, 0)

// The smallest key from place `outer` on is sought. Up to place `inner`, it is at `best`.
extern "C" __global__ void __launch_bounds__(1)
    offload_selection(Array array, Progress* progress, u32 steps) {
    auto [outer, inner, best, _] = *progress;
    for (; steps > 0 && outer < array.len; --steps) {
        if (++inner < array.len) {
            if (array.less(inner, best)) best = inner;
        } else {
            array.swap(outer, best);
            inner = best = ++outer;
        }
    }
    *progress = {outer, inner, best, steps > 0};
}
EXPORT_KERNEL(offload_selection, 1, 0)

// Each round sinks one key, now at place `inner`, into a max-heap of `size` keys. The first len / 2
// rounds build the heap. Each later one first moves its root behind it.
extern "C" __global__ void __launch_bounds__(1)
    offload_heap(Array array, Progress* progress, u32 steps) {
    auto [round, inner, size, _] = *progress;
    const u64 parents = array.len / 2;
    for (; steps > 0; --steps) {
        u64 child = 2 * inner + 1;
        if (child + 1 < size && array.less(child, child + 1)) ++child;
        if (child < size && array.less(inner, child)) {
            array.swap(inner, child);
            inner = child;
        } else if (round < parents) {
            inner = parents - ++round, size = array.len;
        } else if (size > 1) {
            array.swap(0, --size);
            inner = 0;
        } else {
            break;
        }
    }
    *progress = {round, inner, size, steps > 0};
}
EXPORT_KERNEL(offload_heap, 1, 0)
