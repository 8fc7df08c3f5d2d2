// The hybrid sort: 4- and 8-byte keys without values, most significant part first.
//
//   sample.cu     looks at a few keys, and draws bucket edges that should share the keys evenly
//   count.cu      counts every bucket exactly, and checks that the edges will do
//   partition.cu  moves the keys to their buckets, in one step or two
//   finish.cu     sorts each bucket in shared memory
//
// Equal keys cannot be told apart, so no step has to be stable, and cheap atomics can rank them.
// This header is what the kernels leave for each other. docs/radix.md explains the design.
#pragma once
#include "common/intrinsics.cuh"
#include "radix/hybrid/dictionary.cuh"
#include "radix/hybrid/path.cuh"
#include "radix/hybrid/ruler.cuh"

// The sample's distribution function, as a straight line across each of CELLS equal cells.
struct Curve {
    static constexpr u32 CELLS = 2048, FRACTION_BITS = 16, MARKS = CELLS << FRACTION_BITS;

    // In 65,536ths of the keys: above, the share before the cell; below, the share in it.
    u32 cells[CELLS];

    // The share of the keys, out of 2^32, that come before a mark of a ruler with MARKS marks.
    DEVICE u32 share_before(u32 mark) const {
        const u32 cell = cells[mark >> FRACTION_BITS];
        return (cell & 0xffff0000) + (cell & 0xffff) * (mark & 0xffff);
    }
};

// Floats of both signs leave most codes unused: those of the tiny numbers round zero. Closing that
// gap spends the curve's cells where the keys are.
struct Gap {
    Key below, above;

    DEVICE Key close(Key code) const {
        return KEY_IS_FLOAT ? smaller(code, below) + (larger(code, above) - above) : code;
    }
};

struct Plan {
    Path path;
    u32 sample_is_sorted;
    // Set while counting: a key is larger than the next, or is not in the dictionary.
    u32 sample_misled;
    u32 blocks_counted, oversized;
    Gap gap;
    Ruler ruler;
    union {
        Curve curve;
        Dictionary dictionary;
    };
};

// The arrays beside the plan, which the host lays out.
struct Buckets {
    u32* starts;    // one more than there are buckets
    u32* counts;    // zero at first
    u32* oversized; // the numbers of those that are over capacity
    u32 count, capacity;
};

// Both maps from code to bucket keep the order of the codes, which is all that a right result
// needs. How evenly they share the keys decides only the speed.
struct EvenMap {
    Ruler ruler;

    DEVICE u32 operator()(Key code) const { return ruler.nearest_mark(code); }
};

struct ShapedMap {
    Gap gap;
    Ruler ruler;
    const Curve* curve;
    u32 buckets;

    DEVICE u32 operator()(Key code) const {
        return __umulhi(curve->share_before(ruler.nearest_mark(gap.close(code))), buckets);
    }
};

// The whole block copies a part of the plan. It is whole after the next barrier.
template <class Part>
DEVICE void copy_in_block(Part& to, const Part& from) {
    for (u32 i = threadIdx.x; i < sizeof(Part) / sizeof(u32); i += blockDim.x)
        reinterpret_cast<u32*>(&to)[i] = reinterpret_cast<const u32*>(&from)[i];
}

// Calls `work` with the plan's map, so that its loops are compiled once for each. `curve` is room
// in shared memory.
template <class Work>
DEVICE void with_map(const Plan* plan, Curve& curve, u32 buckets, Work work) {
    if (plan->path == Path::EVEN_BUCKETS) return work(EvenMap{plan->ruler});
    copy_in_block(curve, plan->curve);
    __syncthreads();
    work(ShapedMap{plan->gap, plan->ruler, &curve, buckets});
}
