// Three serial sorts, moved onto the GPU as they are: one thread, on global memory. They show that
// offloading alone is slower than staying on the CPU. A GPU thread waits far longer for each load
// than a CPU core does. A GPU is fast only because it hides that latency, by running thousands of
// other threads in the meantime.
//
// A display's watchdog kills a launch that takes seconds. So each sort's nested loops are written
// as one loop, which stops after `steps` iterations and saves its variables. The host launches the
// kernel again until the sort has ended.
#include "common/items.cuh"

// The loop variables that one launch leaves for the next, and whether the sort has ended. The host
// zeroes them before the first launch.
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

// Insertion sort, which is stable. The key that started at `outer` is now at `inner`. It moves
// towards the front, one swap at a time, until the key before it is no larger.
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

// Selection sort. `inner` scans for the smallest key from `outer` on, and `best` is the position of
// the smallest so far. At the end of the scan, that key is swapped to `outer`.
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

// Heapsort, on a max-heap of the first `size` keys. `inner` is the position of the key that is
// being sifted down.
extern "C" __global__ void __launch_bounds__(1)
    offload_heap(Array array, Progress* progress, u32 steps) {
    auto [round, inner, size, _] = *progress;
    const u64 parents = array.len / 2;
    for (; steps > 0; --steps) {
        u64 child = 2 * inner + 1;
        if (child + 1 < size && array.less(child, child + 1)) ++child;
        if (child < size && array.less(inner, child)) {
            // Sift down: swap the key with its larger child.
            array.swap(inner, child);
            inner = child;
        } else if (round < parents) {
            // Build the heap: start to sift the next parent, from the last one to the root.
            inner = parents - ++round, size = array.len;
        } else if (size > 1) {
            // Extract: move the largest key behind the heap, and start to sift the new root.
            array.swap(0, --size);
            inner = 0;
        } else {
            break;
        }
    }
    *progress = {round, inner, size, steps > 0};
}
EXPORT_KERNEL(offload_heap, 1, 0)
