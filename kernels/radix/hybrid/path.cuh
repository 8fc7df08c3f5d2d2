// How the hybrid sort will finish. The sample proposes; the exact counts may overrule it.
#pragma once
#include "common/base.cuh"

enum class Path : u32 {
    EVEN_BUCKETS,   // buckets of equal width
    SHAPED_BUCKETS, // buckets whose widths follow the sample
    FEW_KEYS,       // count each distinct key, and write the runs
    SORTED,         // nothing to do
    SWEEP,          // too skewed: radix/adaptive_sweep.cu takes over
};
