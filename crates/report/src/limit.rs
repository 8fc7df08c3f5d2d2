//! What holds a measured GPU sort back, from its counts and a plain copy's time.

use crate::group::{Group, Line};

/// What a launch takes among others on a stream, if its kernel does nothing. It is much the same on all GPUs.
pub const LAUNCH_MS: f64 = 0.0025;
/// A cost limits a sort if it alone would take this share of the time.
const LIMITING: f64 = 0.5;

/// The limit's name, and the longest length that was both timed and counted, for which it holds. None if that
/// cannot be told.
pub fn of(group: &Group, line: &Line) -> Option<(&'static str, usize)> {
    let (point, counts) = line.counts.last()?;
    let launches = counts.launches as f64 * LAUNCH_MS;
    let memory = copy_rate(group).map(|rate| counts.global_bytes as f64 / rate);
    let enough = LIMITING * point.time.median;
    let name = match memory {
        _ if launches >= enough && memory.is_none_or(|memory| launches > memory) => "launches",
        _ if memory? >= enough => "memory",
        _ => "work",
    };
    Some((name, point.n))
}

/// Bytes read and written in a millisecond, by the quickest copy on the GPU. A short copy shows only its launch.
fn copy_rate(group: &Group) -> Option<f64> {
    let copies = group.line("copy")?.points.iter();
    let rates =
        copies.filter(|copy| copy.end_to_end.is_some() && copy.n >= 1_000_000).map(|copy| {
            let item_bytes = copy.cell.key.bytes() + copy.cell.value.bytes();
            (2 * copy.n * item_bytes) as f64 / copy.time.median
        });
    rates.reduce(f64::max)
}
