// Finding the way of a key, and counting the keys of a way. The host defines MOST_WAYS, a power of
// two.
#pragma once
#include "radix/sample_sort/plan.cuh"

// The smallest power of two that is at least `number`.
DEVICE u32 power_of_two_from(u32 number) { return 1u << (32 - __clz(number - 1)); }

// Undoes `spaced`, given a place in bytes: it multiplies by ROW / (ROW + 1), and rounds up.
DEVICE u32 unspaced(u32 bytes) {
    constexpr u64 ROW = 128 / WORD_BYTES, FRACTION = (ROW << 32) / (ROW + 1);
    return (bytes * (FRACTION / WORD_BYTES + 1) + FRACTION) >> 32;
}

struct Way {
    u32 number;
    bool equals_splitter;
};

// One group's row of splitters, in shared memory. The row's length is a power of two, so a binary
// search takes the same steps for every key. The places that one step looks at are evenly spaced,
// and `spaced` puts them in different banks.
struct Splitters {
    Word padded[spaced(MOST_WAYS)];

    // Every thread calls it. They are ready after `finish_copies` and a barrier.
    DEVICE void fetch(const Word* row) {
        if (threadIdx.x < MOST_WAYS) start_copy(&padded[spaced(threadIdx.x)], &row[threadIdx.x]);
    }

    // The last splitter that is at most each code. The COUNT searches take their steps together, so
    // that their loads overlap. A code equals its splitter if it equals that one's twin in
    // `commons`.
    template <u32 COUNT>
    DEVICE void search(const Word* codes, Split split, const Splitters& commons,
                       Way (&found)[COUNT]) const {
        const u32 ways = split.ways;
        // With fewer ways, the first steps would only pass over the row's padding.
        u32 offsets[COUNT];
#pragma unroll
        for (u32& offset : offsets)
            offset = spaced(MOST_WAYS - power_of_two_from(ways)) * WORD_BYTES;
#pragma unroll
        for (u32 step = MOST_WAYS / 2; step > 0; step /= 2) {
            if (step >= ways) continue;
            const u32 bytes = spaced(step) * WORD_BYTES;
#pragma unroll
            for (u32 i = 0; i < COUNT; ++i)
                if (at_byte(padded + spaced(step), offsets[i]) <= codes[i]) offsets[i] += bytes;
        }

#pragma unroll
        for (u32 i = 0; i < COUNT; ++i)
            found[i] = {unspaced(offsets[i]) - (MOST_WAYS - ways), false};
        if (split.map != Map::COMMON_SPLITTERS) return;
#pragma unroll
        for (u32 i = 0; i < COUNT; ++i)
            found[i].equals_splitter = at_byte(commons.padded, offsets[i]) == codes[i];
    }

    DEVICE u32 way_of(Word code, Split split) const {
        if (split.map == Map::RULER) return split.ruler.nearest_mark(code);
        Way found[1];
        search(&code, split, *this, found);
        return found[0].number;
    }
};

// Adds to the count of one way. Notes if it is now over capacity. Gives up if it has grown too
// long, or if too many keys lie beyond their buckets' capacity.
DEVICE void add_to_way(const Plan& plan, const Level& level, u32 group, u32 way, Count added) {
    constexpr u32 EXCESS_ONE_IN = 8;
    if (added.all() == 0) return;
    const u32 earlier = level.counts[group * MOST_WAYS + way].add(added),
              now = earlier + added.between;
    if (now <= larger(earlier, level.capacity)) return;

    const u32 excess = atomicAdd(&plan.status->excess, now - larger(earlier, level.capacity));
    if (now > level.limit || excess > plan.len / EXCESS_ONE_IN) {
        store_flag(&plan.status->gave_up, 1u);
    } else if (earlier <= level.capacity) {
        const u32 place = atomicAdd(&plan.status->oversized, 1u);
        const u32 job = level.splits[group].first_job + way;
        if (place < plan.most_early) plan.early_jobs[place] = job, plan.jobs[job].is_early = true;
    }
}
