// The hybrid sort's first kernel: one block looks at a sample and proposes a path.
//
// The host defines SAMPLE_ITEMS, the keys that each thread takes in a round, and PLAN_BYTES.
#include "common/scan.cuh"
#include "radix/hybrid/plan.cuh"

constexpr u32 THREADS = 1024, SAMPLE = THREADS * SAMPLE_ITEMS, CELLS = Curve::CELLS;
static_assert(sizeof(Plan) <= PLAN_BYTES && CELLS == 2 * THREADS);

// The sample is one run of neighbours from each of STRATA equal stretches of the input. A run
// costs no more to fetch than one key.
constexpr u32 RUN = 8, STRATA = SAMPLE / RUN;

using Sample = Key[SAMPLE_ITEMS];

// Its twin in crates/radix builds an input that misleads it.
DEVICE void draw_sample(Sample& codes, const Key* keys, u32 len, KeyOrder order, u32 round) {
    const u32 stretch = len / STRATA;
#pragma unroll
    for (u32 i = 0; i < SAMPLE_ITEMS; ++i) {
        const u32 stratum = (i * THREADS + threadIdx.x) / RUN;
        u32 noise = (round * STRATA + stratum + 1) * 0x9E3779B1u;
        noise = (noise ^ noise >> 15) * 0x85EBCA6Bu;
        u32 start = u32(u64(stratum) * len / STRATA) + __umulhi(noise, stretch / RUN) * RUN;
        // Input that was ever sorted has its extremes at its ends.
        if (round == 0 && stratum == 0) start = 0;
        if (round == 0 && stratum == STRATA - 1) start = len - RUN;
        codes[i] = order.encode(keys[start + threadIdx.x % RUN]);
    }
}

struct Sampler {
    u32 counts[CELLS], counts_before[CELLS + 1];
    BlockExtent extents[3];
    BlockScan<u32> scan;
    union {
        Curve curve;
        Dictionary dictionary;
    };

    // Every thread calls each function. Counts are whole after the next barrier.
    DEVICE void clear() { counts[threadIdx.x] = counts[THREADS + threadIdx.x] = 0; }

    template <class Map>
    DEVICE void count(const Sample& codes, Map map) {
#pragma unroll
        for (u32 i = 0; i < SAMPLE_ITEMS; ++i) atomicAdd(&counts[map(codes[i])], 1u);
    }

    // Pearson's test on 32 equal parts of the extent. Uniform keys fail it once in 100,000 sorts.
    DEVICE bool is_even(const Sample& codes, Extent extent) {
        constexpr u32 SHARE = SAMPLE / WARP, CHI_SQUARED = 77;
        const Ruler ruler = Ruler::over(extent, WARP << 16);
        count(codes, [&](Key code) { return ruler.mark(code) >> 16; });
        __syncthreads();
        const u32 excess = counts[lane_index()] - SHARE;
        return __syncthreads_or(warp_sum(excess * excess) <= CHI_SQUARED * SHARE);
    }

    // A generous estimate of a cell's count, since a bucket too small costs little and one too
    // large much. The mean over a wider stretch is less noisy but blurs a real step, so each is
    // held within two deviations of the narrower ones. `clump` keys of the sample are worth one
    // independent draw.
    DEVICE float weight(u32 cell, float clump) const {
        constexpr u32 RADII[] = {0, 2, 8, 32};
        float low = 0, high = SAMPLE * 1e3f, estimate = 0, doubt = 0;
#pragma unroll
        for (const u32 radius : RADII) {
            const u32 first = larger(cell, radius) - radius,
                      end = smaller(cell + radius + 1, CELLS);
            const float sum = counts_before[end] - counts_before[first],
                        per_cell = __fdividef(1, end - first);
            const float variance = clump * (sum + clump);
            doubt = 2 * variance * rsqrtf(variance) * per_cell;
            estimate = smaller(larger(sum * per_cell, low), high);
            low = larger(low, estimate - doubt);
            high = smaller(high, estimate + doubt);
        }
        return estimate + doubt;
    }

    // Turns the counts into the curve. Weights are whole numbers, so that the sums are exact and
    // the curve cannot fall.
    DEVICE void shape_curve(float clump, u32 gap_cell) {
        const u32 cell = 2 * threadIdx.x;
        const u32 earlier = scan.exclusive_sum(counts[cell] + counts[cell + 1]);
        if (cell == 0) counts_before[0] = 0;
        counts_before[cell + 1] = earlier + counts[cell];
        counts_before[cell + 2] = earlier + counts[cell] + counts[cell + 1];
        __syncthreads();

        // Keys beyond the sample's ends, or in its gap, pile up at one mark: those cells get room.
        constexpr float ROOM = 12, SCALE = 256;
        const auto whole_weight = [&](u32 of) {
            const bool gathers_strays = of == 0 || of == CELLS - 1 || of == gap_cell;
            return u32(SCALE * (weight(of, clump) + (gathers_strays ? ROOM : 0)));
        };
        const u32 first = whole_weight(cell), second = whole_weight(cell + 1);
        const u32 before = scan.exclusive_sum(first + second);
        const float scale = 65534.0f / float(scan.total());
        const u32 start = before * scale, middle = (before + first) * scale,
                  end = (before + first + second) * scale;
        curve.cells[cell] = start << 16 | (middle - start);
        curve.cells[cell + 1] = middle << 16 | (end - middle);
    }

    // Whether the sample itself piles up under a map onto `groups` buckets.
    DEVICE bool is_skewed(const Sample& codes, Gap gap, Ruler ruler, u32 groups) {
        clear();
        __syncthreads();
        count(codes, ShapedMap{gap, ruler, &curve, groups});
        __syncthreads();
        const u32 most = 2 * SAMPLE / groups + 3 * RUN;
        return __syncthreads_or(larger(counts[threadIdx.x], counts[THREADS + threadIdx.x]) > most);
    }
};

// The sample's extremes fall a little short of the input's.
DEVICE Extent widened(Extent extent) {
    const Key margin = (extent.high - extent.low) / 256;
    return {extent.low - smaller(margin, extent.low), extent.high + smaller(margin, ~extent.high)};
}

// Narrows `round_zero` to the nearest codes on each side of the zeros: its `low` is the one above.
DEVICE void approach_zero(Extent& round_zero, const Sample& codes, KeyOrder order) {
    const Key plus = order.encode(0), minus = order.encode(~(LAST_CODE >> 1));
#pragma unroll
    for (u32 i = 0; i < SAMPLE_ITEMS; ++i) {
        if (codes[i] > larger(plus, minus)) round_zero.low = smaller(round_zero.low, codes[i]);
        if (codes[i] < smaller(plus, minus)) round_zero.high = larger(round_zero.high, codes[i]);
    }
}

// Neighbours within a run tell; the exact check is count.cu's.
DEVICE bool looks_sorted(const Sample& codes) {
    bool descends = false;
#pragma unroll
    for (u32 i = 0; i < SAMPLE_ITEMS; ++i)
        descends |= codes[i] > __shfl_down_sync(ALL_LANES, codes[i], 1);
    return !__syncthreads_or(descends);
}

DEVICE Path propose(Plan* plan, const Key* keys, u32 len, KeyOrder order, u32 buckets, u32 rounds) {
    __shared__ Sampler sampler;
    Sample codes, more;
    draw_sample(codes, keys, len, order, 0);
    Extent extent = Extent::empty();
#pragma unroll
    for (u32 i = 0; i < SAMPLE_ITEMS; ++i) extent.include(codes[i]);
    sampler.clear();
    const Extent first_extent = sampler.extents[0].combine(extent);
    const bool sorted = looks_sorted(codes);
    if (threadIdx.x == 0) plan->sample_is_sorted = sorted;

    // Most integer inputs end here.
    const bool spans_buckets = first_extent.high - first_extent.low >= Dictionary::CAPACITY;
    if (spans_buckets && sampler.is_even(codes, first_extent)) {
        if (threadIdx.x == 0) plan->ruler = Ruler::over(widened(first_extent), buckets);
        return Path::EVEN_BUCKETS;
    }

    // A curve needs a larger sample for a longer input: first for its extent, then for its shape.
    Extent round_zero = Extent::empty();
    approach_zero(round_zero, codes, order);
#pragma unroll 2
    for (u32 round = 1; round < rounds; ++round) {
        draw_sample(more, keys, len, order, round);
#pragma unroll
        for (u32 i = 0; i < SAMPLE_ITEMS; ++i) extent.include(more[i]);
        approach_zero(round_zero, more, order);
    }
    sampler.clear();
    extent = sampler.extents[1].combine(extent);
    if (KEY_IS_FLOAT) round_zero = sampler.extents[2].combine(round_zero);
    const Gap gap{round_zero.high, round_zero.low};
    const Ruler ruler = Ruler::over({gap.close(extent.low), gap.close(extent.high)}, Curve::MARKS);
    const auto cell_of = [&](Key code) {
        return ruler.mark(gap.close(code)) >> Curve::FRACTION_BITS;
    };
    sampler.count(codes, cell_of);
#pragma unroll 2
    for (u32 round = 1; round < rounds; ++round) {
        draw_sample(more, keys, len, order, round);
        sampler.count(more, cell_of);
    }
    __syncthreads();
    const u32 first = sampler.counts[2 * threadIdx.x], second = sampler.counts[2 * threadIdx.x + 1];
    const u32 occupied = __syncthreads_count(first | second);
    bool skewed = __syncthreads_or(larger(first, second) > rounds * SAMPLE / 8);
    if (!skewed) {
        // In nearly sorted input, a run's keys all tell the same story.
        const u32 cell = cell_of(codes[0]);
        const bool clumps =
            u32(__syncthreads_count(cell == __shfl_xor_sync(ALL_LANES, cell, 1))) > THREADS / 2;
        const u32 gap_mark = KEY_IS_FLOAT ? ruler.nearest_mark(gap.below) : 0;
        sampler.shape_curve(clumps ? RUN : 1, gap_mark >> Curve::FRACTION_BITS);
        skewed = sampler.is_skewed(codes, gap, ruler, smaller(buckets, CELLS));
        copy_in_block(plan->curve, sampler.curve);
        if (threadIdx.x == 0) plan->gap = gap, plan->ruler = ruler;
    }

    // Keys in so few cells may well be few.
    constexpr u32 FEW_CELLS = 48;
    if (!spans_buckets || skewed || occupied <= FEW_CELLS) {
        __syncthreads();
        if (sampler.dictionary.build(codes, first_extent.low)) {
            copy_in_block(plan->dictionary, sampler.dictionary);
            return Path::FEW_KEYS;
        }
    }
    return skewed ? Path::SWEEP : Path::SHAPED_BUCKETS;
}

// The other blocks zero `zeroed`, which saves the later kernels a launch of memset.
extern "C" __global__ void __launch_bounds__(THREADS, 1)
    hybrid_sample(const Key* keys, u32 len, KeyOrder order, Plan* plan, u32 buckets, u32 rounds,
                  u32* zeroed, u32 zeroed_len) {
    await_previous_kernel();
    if (blockIdx.x != 0) {
        for (u32 i = grid_thread_index() - THREADS; i < zeroed_len; i += (gridDim.x - 1) * THREADS)
            zeroed[i] = 0;
        return;
    }
    const Path path = propose(plan, keys, len, order, buckets, rounds);
    if (threadIdx.x == 0)
        plan->path = path, plan->sample_misled = plan->blocks_counted = plan->oversized = 0;
}
EXPORT_KERNEL(hybrid_sample, THREADS, 0)
