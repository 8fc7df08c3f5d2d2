// The last step of a sharded sort. The cuts give each place one *slice* of every sorted run, and
// the place merges its slices straight into its shard, reading them wherever they lie. This is one
// pass of the multiway merge of merge/merge.cu. The host defines BLOCKS_PER_SM, and what
// merge/multiway_tile.cuh needs.
#include "merge/multiway_tile.cuh"
#include "sharded/runs.cuh"

// This place's slices, described in shared memory. Its methods present them to merge/splits.cuh as
// a single group of runs, whose samples are read from the runs themselves.
struct Slices {
    Runs runs;
    // Prefix sums of the slices' numbers of samples.
    u32 samples_before[WAYS + 1];

    // Sets the members. Every thread of the block must call it. `cuts` has a row with the slices'
    // starts and then a row with their ends. If it is null, the slices are the whole runs.
    //
    // A faulty comparator can give slices whose lengths do not add up to the shard's. They are then
    // all made empty, so that nothing is written out of bounds.
    DEVICE void load(const Runs& whole, const u64* cuts, u64 shard_len) {
        if (warp_index() == 0) {
            const u32 run = lane_index();
            const u64 begin = run < WAYS && cuts ? cuts[run] : 0;
            const u64 end = run >= WAYS ? 0 : cuts ? cuts[WAYS + run] : whole.lens[run];
            u64 len = larger(begin, end) - begin;
            if (warp_sum(len) != shard_len) len = 0;
            const u32 so_far = warp_inclusive_sum(u32((len + SPACING - 1) / SPACING));
            if (run < WAYS)
                runs.keys[run] = whole.keys[run] + begin, runs.lens[run] = len,
                samples_before[run + 1] = so_far;
            if (run == 0) samples_before[0] = 0;
        }
        __syncthreads();
    }

    DEVICE u64 length_of(u32, u32 run) const { return run < WAYS ? runs.lens[run] : 0; }
    DEVICE Key* keys_of(u32, u32 run) const { return runs.keys[run % WAYS]; }
    DEVICE Key sample_of(u32, u32 run, u32 index) const {
        return runs.keys[run][u64(index) * SPACING];
    }
    DEVICE u32 sample_count() const { return samples_before[WAYS]; }
    DEVICE u64 first_tile(u32) const { return 0; }
    DEVICE u32 tile_count() const {
        return (sample_count() + SAMPLES_PER_TILE - 1) / SAMPLES_PER_TILE;
    }

    DEVICE Sample sample(u32 number) const {
        const u32 run =
            binary_search(0u, u32(WAYS), [&](u32 i) { return samples_before[i + 1] <= number; });
        return {0, run, number - samples_before[run],
                sample_of(0, run, number - samples_before[run])};
    }
};

// Finds where each tile of the shard starts in each slice.
extern "C" __global__ void __launch_bounds__(WAYS* WARP)
    sharded_find_splits(const __grid_constant__ Runs whole, const u64* cuts, u64 shard_len,
                        Split* splits) {
    __shared__ Slices slices;
    slices.load(whole, cuts, shard_len);
#if WAYS == 2
    // Two runs need no samples: each thread finds the start of one tile on the merge path.
    const u64 tile = grid_thread_index(),
              before = smaller(tile * SAMPLES_PER_TILE * SPACING, shard_len);
    if (tile >= slices.tile_count()) return;
    const u64 first = taken_from_first<false>(slices.runs, before);
    splits[tile] = {{first, before - first}};
#else
    __shared__ u32 ranks[WAYS][WARP];
    find_splits(slices, splits, ranks);
#endif
}
EXPORT_KERNEL(sharded_find_splits, WAYS* WARP, 0)

// Each block merges one tile. The host does not know the slices' lengths, so it may launch more
// blocks than there are tiles.
extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    sharded_merge(const __grid_constant__ Runs whole, const u64* cuts, u64 shard_len,
                  const Split* splits, Key* shard) {
    __shared__ Slices slices;
    __shared__ MultiwayTile tile;
    auto& shared = dynamic_shared<SharedRuns>();

    // Find the slices, and the part of each that belongs to this tile.
    slices.load(whole, cuts, shard_len);
    if (blockIdx.x >= slices.tile_count()) return;
    if (const u32 run = lane_index(); warp_index() == 0)
        tile.find_parts({slices.keys_of(0, run), nullptr}, slices.length_of(0, run),
                        splits + blockIdx.x, blockIdx.x + 1 == slices.tile_count());

    // Load the parts, merge them, and store the tile.
    tile.merge(shared, WAYS);
    store_tile(shared, {shard, nullptr}, tile.output_start, tile.len(),
               [](Key key) { return key; });
}
EXPORT_KERNEL(sharded_merge, THREADS, sizeof(SharedRuns))
