// Cutting a merge of several runs into tiles, without reading the runs.
//
// Every SPACING-th key of the array is a *sample*, kept in a small array of its own. Each sample
// finds its rank among the samples of all the runs that merge. Every SAMPLES_PER_TILE-th then
// starts a tile, and looks for its exact place in each run, which lies between two of that run's
// samples. A tile is thus within SPACING keys a run of its nominal size. The host defines these
// three and WAYS.
#pragma once
#include "merge/path.cuh"

static_assert((SAMPLES_PER_TILE + WAYS) * SPACING + WAYS * ITEMS <= TILE, "any tile fits a block");
static_assert(TILE % SPACING == 0, "each run starts at a sample");

// One pass merges each group of `ways` neighbouring runs.
struct Pass {
    u64 len, run_len;
    u32 ways, tiles_per_group;

    DEVICE u64 run_start(u64 group, u32 run) const { return (group * ways + run) * run_len; }
    DEVICE u64 length_of(u64 group, u32 run) const {
        const u64 start = run_start(group, run);
        return run < ways && start < len ? smaller(len - start, run_len) : 0;
    }
};

// How many keys of each run come before a tile.
struct Split {
    u64 taken[WAYS];
};

// How many of each run's `lens` keys at `starts` come before `key`, which is from run `own`. Ties
// go to the earlier run. The searches advance together, so that their loads overlap.
template <class Start>
DEVICE void count_before(Key key, u32 own, const Key* keys, Start starts, const u32 (&lens)[WAYS],
                         u32 longest, u32 (&counts)[WAYS]) {
#pragma unroll
    for (u32 run = 0; run < WAYS; ++run) counts[run] = 0;
    for (u32 step = 1u << (31 - __clz(longest)); step > 0; step /= 2) {
        Key probes[WAYS];
#pragma unroll
        for (u32 run = 0; run < WAYS; ++run) {
            const u32 next = counts[run] + step;
            probes[run] = next <= lens[run] ? keys[starts(run) + next - 1] : key;
        }
#pragma unroll
        for (u32 run = 0; run < WAYS; ++run) {
            const u32 next = counts[run] + step;
            const bool before =
                run < own ? !goes_before(key, probes[run]) : goes_before(probes[run], key);
            if (next <= lens[run] && before) counts[run] = next;
        }
    }
}

DEVICE void find_split(const Key* keys, const Key* samples, Pass pass, u32 sample, Split* splits) {
    const u32 per_run = pass.run_len / SPACING, group = sample / per_run / pass.ways;
    const u32 own = sample / per_run % pass.ways, index = sample % per_run;
    const u32 total = (pass.len + SPACING - 1) / SPACING, first = group * pass.ways * per_run;
    const Key key = samples[sample];

    u32 lens[WAYS], earlier[WAYS], rank = index;
#pragma unroll
    for (u32 run = 0; run < WAYS; ++run)
        lens[run] = run < pass.ways && run != own
                        ? length_within(total, first + u64(run) * per_run, per_run)
                        : 0;
    count_before(
        key, own, samples, [&](u32 run) { return first + run * per_run; }, lens, per_run, earlier);
#pragma unroll
    for (u32 run = 0; run < WAYS; ++run) rank += earlier[run];
    if (rank % SAMPLES_PER_TILE != 0) return;

    const auto known = [&](u32 run) {
        return earlier[run] ? u64(earlier[run] - 1) * SPACING + 1 : 0;
    };
    u32 further[WAYS];
#pragma unroll
    for (u32 run = 0; run < WAYS; ++run)
        lens[run] =
            earlier[run] ? length_within(pass.length_of(group, run), known(run), SPACING - 1) : 0;
    count_before(
        key, own, keys, [&](u32 run) { return pass.run_start(group, run) + known(run); }, lens,
        SPACING - 1, further);
    Split& split = splits[u64(group) * pass.tiles_per_group + rank / SAMPLES_PER_TILE];
#pragma unroll
    for (u32 run = 0; run < WAYS; ++run)
        split.taken[run] = run == own ? u64(index) * SPACING : known(run) + further[run];
}
