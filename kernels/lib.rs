//! The text of every kernel, embedded so that it can be compiled for the device at hand.
//!
//! It is internal to gpusort, and may change in any release.
#![doc(hidden)]

/// One file of device code.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct File {
    /// Its path below `kernels/`, which is also how `#include` names it.
    pub path: &'static str,
    /// Its contents.
    pub text: &'static str,
}

macro_rules! files {
    ($($path:literal),* $(,)?) => { &[$(File { path: $path, text: include_str!($path) }),*] };
}

/// Every file.
pub const FILES: &[File] = files![
    "classroom/offload.cu",
    "classroom/quick.cu",
    "classroom/quick.cuh",
    "classroom/quick_leaves.cu",
    "common/base.cuh",
    "common/extent.cuh",
    "common/fresh_index.cuh",
    "common/intrinsics.cuh",
    "common/items.cuh",
    "common/merge_path.cuh",
    "common/numbering.cuh",
    "common/positions.cu",
    "common/scan.cuh",
    "common/search.cuh",
    "common/segments.cuh",
    "common/stream_keys.cuh",
    "common/ties.cuh",
    "emulator/cuda.h",
    "emulator/library.h",
    "emulator/runtime.h",
    "grade/control.cu",
    "grade/entry.cuh",
    "grade/so.h",
    "grade/solve.h",
    "grade/timer.h",
    "grade/utils.h",
    "merge/block_merge.cuh",
    "merge/merge.cu",
    "merge/multiway_tile.cuh",
    "merge/order.cuh",
    "merge/own_key.cuh",
    "merge/registers.cuh",
    "merge/splits.cuh",
    "network/bitonic.cu",
    "network/bitonic_naive.cu",
    "network/comparator.cuh",
    "network/fused_steps.cuh",
    "network/odd_even.cu",
    "network/odd_even_merge.cu",
    "network/odd_even_naive.cu",
    "network/tile.cuh",
    "peers/cub_merge.cu",
    "peers/cub_radix.cu",
    "peers/cub_segmented.cu",
    "peers/peer.cuh",
    "peers/thrust.cu",
    "radix/adaptive_sweep.cu",
    "radix/bucket/bins.cuh",
    "radix/bucket/bucket_sort.cuh",
    "radix/bucket/one_bucket.cu",
    "radix/bucket/ruler.cuh",
    "radix/bucket/window.cuh",
    "radix/claim.cuh",
    "radix/counting.cu",
    "radix/digits.cuh",
    "radix/look_back.cuh",
    "radix/offsets.cuh",
    "radix/one_tile.cu",
    "radix/onesweep.cu",
    "radix/rank.cuh",
    "radix/runs.cuh",
    "radix/sample_sort/bucket.cuh",
    "radix/sample_sort/finish.cu",
    "radix/sample_sort/first_level.cuh",
    "radix/sample_sort/gather.cuh",
    "radix/sample_sort/group.cuh",
    "radix/sample_sort/partition_array.cu",
    "radix/sample_sort/partition_groups.cu",
    "radix/sample_sort/plan.cuh",
    "radix/sample_sort/split_array.cu",
    "radix/sample_sort/split_groups.cu",
    "radix/sample_sort/splitters.cuh",
    "radix/sample_sort/survey.cu",
    "radix/sample_sort/tile_partition.cuh",
    "radix/sample_sort/ways.cuh",
    "radix/scan.cu",
    "radix/stable/bucket_sort.cuh",
    "radix/stable/finish.cu",
    "radix/stable/list_segments.cu",
    "radix/stable/partition_array.cu",
    "radix/stable/partition_groups.cu",
    "radix/stable/segments.cuh",
    "radix/stable/sort_segments.cu",
    "radix/stable/split_segments.cu",
    "radix/stable/tile_partition.cuh",
    "radix/stable/word_sort.cuh",
    "radix/sweep_tile.cuh",
    "radix/textbook.cu",
    "segmented/classify.cu",
    "segmented/merge_pieces.cu",
    "segmented/pieces.cu",
    "segmented/plan.cuh",
    "sharded/merge.cu",
    "sharded/probe.cu",
    "sharded/runs.cuh",
    "sharded/select.cu",
];

/// The file at `path`.
pub fn find(path: &str) -> Option<File> {
    FILES.iter().find(|file| file.path == path).copied()
}
