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
    "common/intrinsics.cuh",
    "common/items.cuh",
    "common/positions.cu",
    "common/scan.cuh",
    "common/search.cuh",
    "common/stream_keys.cuh",
    "emulator/cuda.h",
    "emulator/library.h",
    "emulator/runtime.h",
    "grade/control.cu",
    "grade/entry.cuh",
    "grade/so.h",
    "grade/solve.h",
    "grade/timer.h",
    "grade/utils.h",
    "merge/merge.cu",
    "merge/order.cuh",
    "merge/own_key.cuh",
    "merge/parts.cuh",
    "merge/path.cuh",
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
    "radix/counting.cu",
    "radix/digits.cuh",
    "radix/hybrid/bins.cuh",
    "radix/hybrid/bucket_sort.cuh",
    "radix/hybrid/count.cu",
    "radix/hybrid/dictionary.cuh",
    "radix/hybrid/finish.cu",
    "radix/hybrid/one_bucket.cu",
    "radix/hybrid/partition.cu",
    "radix/hybrid/path.cuh",
    "radix/hybrid/plan.cuh",
    "radix/hybrid/ruler.cuh",
    "radix/hybrid/sample.cu",
    "radix/hybrid/window.cuh",
    "radix/look_back.cuh",
    "radix/one_tile.cu",
    "radix/onesweep.cu",
    "radix/rank.cuh",
    "radix/runs.cuh",
    "radix/scan.cu",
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
