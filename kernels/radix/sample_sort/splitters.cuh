// From a group's sample to its splitters, in one block. The host defines MOST_WAYS, IS_STABLE, and
// what radix/bucket/bucket_sort.cuh needs.
#pragma once
#include "radix/bucket/bucket_sort.cuh"
#include "radix/sample_sort/plan.cuh"

static_assert(MOST_WAYS <= THREADS, "one thread looks after each way");

// How many ways a group should have: with splitters, and as equal parts of a ruler. Equal parts
// vary less, so they can be fuller on average and still fit.
struct WantedWays {
    u32 split, even;
};

// Lives in shared memory. Every thread calls each function.
struct SplitterChooser {
    BucketSorter sorter;
    BlockExtent extent;
    BlockScan<u32> scan;
    u32 histogram[MOST_WAYS];
    // For each distinct splitter, the first of the wanted ways that chose it.
    u32 first_chooser[MOST_WAYS + 1];
    Split split;
    u32 jobs;

    // Chooses how to split a group, from the `samples` codes that the block holds. It sets `split`,
    // except for `first_job`, and writes the group's splitters if it needs any.
    //
    // It also prepares one job for each wanted way. If several wanted ways chose the same splitter,
    // they become one way, and their jobs share the writing of that splitter's copies. Each thread
    // below `jobs` fills in the way, share and ruler of its `job`, and returns that job's number
    // within the group.
    DEVICE u32 choose(const Level& level, u32 group, const Held& held, u32 samples,
                      WantedWays wanted, u32 bins, Job& job) {
        if (threadIdx.x < MOST_WAYS) histogram[threadIdx.x] = 0;
        const Ruler ruler = Ruler::over(extent.combine(extent_of(held, samples)), wanted.even);

        // Evenly spread keys need no splitters: a multiplication finds their way.
        if (wanted.split == 1 || samples == 0 || is_even(held, samples, ruler, wanted.even)) {
            if (threadIdx.x == 0) split = {wanted.even, Map::RULER, 0, ruler}, jobs = wanted.even;
            // The ways at the ends also take whatever lies beyond the sample.
            job.way = threadIdx.x;
            if (samples && job.way > 0 && job.way < ruler.mark(ruler.extent.high))
                job.ruler = Ruler::over(ruler.extent_of(job.way), bins);
            __syncthreads();
            return job.way;
        }

        // Otherwise each way starts at its quantile of the sorted sample.
        sorter.sort(held, samples, Ruler::over(ruler.extent, BINS));
        const auto quantile = [&](u32 way) {
            const bool is_inner = way > 0 && way < wanted.split;
            return is_inner ? sorter.codes[spaced(way * samples / wanted.split)] : Word(0);
        };
        const Word splitter = quantile(threadIdx.x);

        // A splitter is common if the sorted sample has the same key an eighth of a way before or
        // after it.
        const u32 place = threadIdx.x * samples / wanted.split,
                  reach = samples / wanted.split / 8 + 1;
        const auto equals = [&](u32 other) {
            return other < samples && sorter.codes[spaced(other)] == splitter;
        };
        const bool is_common =
            threadIdx.x < wanted.split && (equals(place - reach) || equals(place + reach));
        const bool has_common = __syncthreads_or(is_common);

        // Keep one of each distinct splitter.
        const bool is_first = threadIdx.x == 0 ||
                              (threadIdx.x < wanted.split && splitter != quantile(threadIdx.x - 1));
        const u32 way = scan.exclusive_sum(is_first) + is_first - 1, ways = scan.total();
        Word* row = level.splitters + group * MOST_WAYS;
        if (threadIdx.x < MOST_WAYS - ways) row[threadIdx.x] = 0;
        if (is_first) row[MOST_WAYS - ways + way] = splitter, first_chooser[way] = threadIdx.x;
        if (threadIdx.x == 0)
            split = {ways, has_common ? Map::COMMON_SPLITTERS : Map::SPLITTERS, 0, ruler},
            jobs = first_chooser[ways] = wanted.split;
        __syncthreads();

        if (IS_STABLE && is_first) {
            const bool was_chosen_again = first_chooser[way + 1] > threadIdx.x + 1;
            level.commons[(group + 1) * MOST_WAYS - ways + way] =
                is_common || was_chosen_again || way == 0 ? splitter : splitter - 1;
        }

        // The first to choose a splitter sorts its way. The others' jobs come after all of those.
        job.way = way, job.ruler.extent.low = splitter;
        job.share = threadIdx.x - first_chooser[way];
        job.shares = first_chooser[way + 1] - first_chooser[way];
        if (is_first) return way;
        job.tiles = 0;
        return ways + threadIdx.x - way - 1;
    }

    // Whether equal parts of the ruler would share the keys well enough: Pearson's chi-squared
    // test, and a bound on the fullest part. Each allows for a little real unevenness, and for the
    // noise of the sample up to three or four standard deviations.
    DEVICE bool is_even(const Held& held, u32 samples, Ruler ruler, u32 ways) {
        constexpr float ALLOWED_VARIANCE = 0.01f, ALLOWED_FULLEST = 1.2f;
        // With fewer values to a way, most keys would equal a splitter, which is faster still.
        constexpr u32 FEWEST_VALUES = 2;
        if (ruler.extent.high - ruler.extent.low < FEWEST_VALUES * ways) return false;

        for_each_in_bucket(samples,
                           [&](u32 i, u32) { atomicAdd(&histogram[ruler.mark(held[i])], 1u); });
        __syncthreads();
        // A ruler may stop short of its last mark, which is then left out.
        const u32 whole_ways = larger(ruler.mark(ruler.extent.high), 1u);
        const u32 count = threadIdx.x < whole_ways ? histogram[threadIdx.x] : 0;
        const u32 last = whole_ways < ways ? histogram[whole_ways] : 0;
        scan.exclusive_sum(count * count);
        const float keys = samples - last, mean = keys / whole_ways;
        const float chi_squared = scan.total() / mean - keys;
        return __syncthreads_count(larger(count, last) > ALLOWED_FULLEST * mean + 4 * sqrtf(mean) ||
                                   chi_squared > ways + 3 * sqrtf(2.0f * ways) +
                                                     ALLOWED_VARIANCE * keys) == 0;
    }
};
