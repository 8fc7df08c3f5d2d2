//! The stored results that are built into `compare`, as the text of their `results.json`.
//!
//! It is internal to gpusort, and may change in any release.
#![doc(hidden)]

/// Sweeps on an H100, for a report from a machine with no GPU. Where two suit equally, the earlier is shown.
pub const SWEEPS: [&str; 7] = [
    include_str!("h100/default/results.json"),
    include_str!("h100/ladder/results.json"),
    include_str!("h100/u32/results.json"),
    include_str!("h100/every/results.json"),
    include_str!("h100/networks/results.json"),
    include_str!("h100/merge/results.json"),
    include_str!("h100/segmented/results.json"),
];

/// The built-in sorts' counts, up to lengths that take the interpreter minutes. They depend on no machine.
pub const COUNTS: &str = include_str!("cpu/counts/results.json");
