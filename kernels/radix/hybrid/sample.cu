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
        const u32 start = u32(u64(stratum) * len / STRATA) + __umulhi(noise, stretch / RUN) * RUN;
        codes[i] = order.encode(keys[start + threadIdx.x % RUN]);
    }
}

struct Sampler {
    u32 counts[CELLS];
    BlockExtent extents[2];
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

    // Whether no 32nd of the extent holds much more than its share.
    DEVICE bool is_even(const Sample& codes, Extent extent) {
        constexpr u32 PARTS = 32, MOST = SAMPLE / PARTS * 13 / 10;
        count(codes, EvenMap{Ruler::over(extent, PARTS)});
        __syncthreads();
        return !__syncthreads_or(counts[threadIdx.x] > MOST);
    }

    // A cell's count is noisy, so it moves towards its neighbours' mean, by two deviations at most.
    DEVICE float smoothed(u32 cell) const {
        constexpr u32 RADIUS = 4;
        const u32 first = larger(cell, RADIUS) - RADIUS, end = smaller(cell + RADIUS + 1, CELLS);
        u32 sum = 0;
        for (u32 other = first; other < end; ++other) sum += counts[other];
        const float own = counts[cell], doubt = 2 * sqrtf(own + 1);
        return smaller(larger(float(sum) / float(end - first), own - doubt), own + doubt);
    }

    // Turns the counts into the curve. Weights are whole numbers, so that the sums are exact and
    // the curve cannot fall.
    DEVICE void shape_curve() {
        constexpr float SIXTEENTHS = 16;
        const u32 cell = 2 * threadIdx.x;
        const u32 first = SIXTEENTHS * smoothed(cell), second = SIXTEENTHS * smoothed(cell + 1);
        const u32 before = scan.exclusive_sum(first + second);
        const float scale = 65534.0f / float(scan.total());
        const u32 start = before * scale, middle = (before + first) * scale,
                  end = (before + first + second) * scale;
        curve.cells[cell] = start << 16 | (middle - start);
        curve.cells[cell + 1] = middle << 16 | (end - middle);
    }

    // Whether the sample itself piles up under a map onto `groups` buckets.
    DEVICE bool is_skewed(const Sample& codes, Ruler ruler, u32 groups) {
        clear();
        __syncthreads();
        count(codes, ShapedMap{ruler, &curve, groups});
        __syncthreads();
        const u32 most = 3 * SAMPLE / groups + 3 * RUN;
        return __syncthreads_or(larger(counts[threadIdx.x], counts[THREADS + threadIdx.x]) > most);
    }
};

// The sample's extremes fall a little short of the input's.
DEVICE Extent widened(Extent extent) {
    const Key margin = (extent.high - extent.low) / 256;
    return {extent.low - smaller(margin, extent.low), extent.high + smaller(margin, ~extent.high)};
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
#pragma unroll 2
    for (u32 round = 1; round < rounds; ++round) {
        draw_sample(more, keys, len, order, round);
#pragma unroll
        for (u32 i = 0; i < SAMPLE_ITEMS; ++i) extent.include(more[i]);
    }
    sampler.clear();
    const Ruler ruler = Ruler::over(sampler.extents[1].combine(extent), Curve::MARKS);
    const auto cell_of = [&](Key code) { return ruler.mark(code) >> Curve::FRACTION_BITS; };
    sampler.count(codes, cell_of);
#pragma unroll 2
    for (u32 round = 1; round < rounds; ++round) {
        draw_sample(more, keys, len, order, round);
        sampler.count(more, cell_of);
    }
    __syncthreads();
    const u32 occupied =
        __syncthreads_count(sampler.counts[2 * threadIdx.x] | sampler.counts[2 * threadIdx.x + 1]);
    sampler.shape_curve();
    const bool skewed = sampler.is_skewed(codes, ruler, smaller(buckets, CELLS));
    copy_in_block(plan->curve, sampler.curve);
    if (threadIdx.x == 0) plan->ruler = ruler;

    // Floats leave most cells empty, but seldom this many.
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
    if (threadIdx.x == 0) plan->path = path, plan->sample_misled = plan->blocks_counted = 0;
}
EXPORT_KERNEL(hybrid_sample, THREADS, 0)
