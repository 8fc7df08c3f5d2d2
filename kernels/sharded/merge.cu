// One place's merge of its slice of every run, read where it lies, straight into its shard. The
// host defines BLOCKS_PER_SM, and what merge/multiway_tile.cuh needs.
#include "merge/multiway_tile.cuh"
#include "sharded/runs.cuh"

// Lives in shared memory. To merge/splits.cuh the slices are one group of runs.
struct Slices {
    Runs runs;
    // A running total.
    u32 samples_before[WAYS + 1];

    // Every thread calls it. `cuts` has the row at which the slices start, and then the one at
    // which they end; without it they are whole runs. Only a comparator that is no order makes
    // slices that do not add up to the shard, and then nothing is merged.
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

// Two runs need no samples: a thread finds each tile's start on the merge path.
extern "C" __global__ void __launch_bounds__(WAYS* WARP)
    sharded_find_splits(const __grid_constant__ Runs whole, const u64* cuts, u64 shard_len,
                        Split* splits) {
    __shared__ Slices slices;
    slices.load(whole, cuts, shard_len);
#if WAYS == 2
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

// There may be more blocks than tiles.
extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS_PER_SM)
    sharded_merge(const __grid_constant__ Runs whole, const u64* cuts, u64 shard_len,
                  const Split* splits, Key* shard) {
    __shared__ Slices slices;
    __shared__ MultiwayTile tile;
    auto& shared = dynamic_shared<SharedRuns>();
    slices.load(whole, cuts, shard_len);
    if (blockIdx.x >= slices.tile_count()) return;
    if (const u32 run = lane_index(); warp_index() == 0)
        tile.find_parts({slices.keys_of(0, run), nullptr}, slices.length_of(0, run),
                        splits + blockIdx.x, blockIdx.x + 1 == slices.tile_count());
    tile.merge(shared, WAYS);
    store_tile(shared, {shard, nullptr}, tile.output_start, tile.len(),
               [](Key key) { return key; });
}
EXPORT_KERNEL(sharded_merge, THREADS, sizeof(SharedRuns))
