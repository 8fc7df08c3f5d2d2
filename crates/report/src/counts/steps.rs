//! What changed from each of a user's sorts to the next, and why it paid.

use crate::units::{count, rough_time, significant};
use gpusort_measure::model::Prediction;
use gpusort_measure::{Inspection, format_size};

/// Estimates, or counts, that differ by less than this factor are much the same.
const SAME: f64 = 1.1;
/// A part is worth naming if it changes by this share of the largest change.
const TELLING: f64 = 0.15;

/// Something that decides a part of the time: its name, its value for so many keys, and how that is written.
type Reason = (&'static str, fn(&Prediction, f64) -> f64, fn(f64) -> String);

/// For each part, in the order of [`Split::parts`](gpusort_measure::Split::parts).
const REASONS: [&[Reason]; 5] = [
    &[
        ("launches", |it, _| it.trace.total().launches, count),
        ("blocks", |it, _| it.trace.total().blocks, count),
    ],
    &[
        (
            "bytes a key through L2",
            |it, keys| 32.0 * it.trace.total().l2_sectors / keys,
            significant,
        ),
        (
            "passes a key through shared memory and L1",
            |it, keys| it.trace.total().passes / keys,
            significant,
        ),
        ("contended atomics", |it, _| it.trace.total().contended_atomics, count),
    ],
    &[("machine instructions a key", |it, keys| it.trace.total().slots / keys, significant)],
    &[
        ("occupancy", occupancy, |share| format!("{:.0}%", 100.0 * share)),
        ("trips to L2 in a row", |it, _| it.trace.total().longest_far_trips, count),
        (
            "trips to shared memory or L1 in a row",
            |it, _| it.trace.total().longest_near_trips,
            count,
        ),
    ],
    &[
        ("waits", |it, _| it.trace.calls.iter().fold(0.0, |sum, calls| sum + calls.waits), count),
        (
            "calls besides launches",
            |it, _| it.trace.calls.iter().fold(0.0, |sum, calls| sum + calls.count),
            count,
        ),
    ],
];

/// That of the kernel which loses most to latency.
fn occupancy(prediction: &Prediction, _: f64) -> f64 {
    let worst =
        prediction.kernels.iter().max_by(|a, b| a.split.latency_ms.total_cmp(&b.split.latency_ms));
    worst.map_or(0.0, |kernel| kernel.occupancy)
}

/// A text for each two sorts that follow one another, at the largest size that both have an estimate for.
pub fn between(sizes: &[Vec<&Inspection>]) -> Vec<String> {
    let has_estimate = |&sort: &usize| sizes.iter().any(|runs| runs[sort].prediction.is_some());
    let sorts = Vec::from_iter((0..sizes[0].len()).filter(has_estimate));
    let step =
        |pair: &[usize]| sizes.iter().rev().find_map(|runs| step(runs[pair[0]], runs[pair[1]]));
    sorts.windows(2).filter_map(step).collect()
}

/// An estimate deserves only two digits.
fn times(ratio: f64) -> String {
    format!("{ratio:.1e}").parse().unwrap_or(ratio).to_string()
}

fn step(old: &Inspection, new: &Inspection) -> Option<String> {
    let (before, after) = (old.prediction.as_ref()?, new.prediction.as_ref()?);
    let [from, to] = [before, after].map(|it| it.split.total_ms());
    let verdict = match from / to {
        gain if gain > SAME => format!("{} times as fast", times(gain)),
        gain if gain < 1.0 / SAME => format!("{} times as slow", times(1.0 / gain)),
        _ => "much the same".into(),
    };
    let mut text = format!(
        "From {} to {}, on {} keys, the estimate goes from {} to {}, which is {verdict}.",
        old.algorithm,
        new.algorithm,
        format_size(new.task.len),
        rough_time(from),
        rough_time(to)
    );

    let parts = before.split.parts().into_iter().zip(after.split.parts()).zip(REASONS);
    let mut changes =
        Vec::from_iter(parts.map(|(((name, old), (_, new)), reasons)| (name, old - new, reasons)));
    changes.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    let least = (TELLING * changes[0].1.abs()).max(0.02 * from.min(to));
    for (name, saved, reasons) in changes.into_iter().filter(|change| change.1.abs() >= least) {
        let reason = |&(name, value, format): &Reason| {
            let [old, new] = [before, after].map(|it| value(it, new.task.len as f64));
            // Only more occupancy is better. A count that moves against the time does not explain it.
            let explains = (new < old) == ((saved > 0.0) != (name == "occupancy"));
            (explains && old.max(new) > SAME * old.min(new))
                .then(|| format!("{name} from {} to {}", format(old), format(new)))
        };
        let reasons = Vec::from_iter(reasons.iter().filter_map(reason));
        let why = match reasons.is_empty() {
            true if saved > 0.0 => ", which other work now hides".into(),
            true => ", which other work used to hide".into(),
            false => format!(" ({})", reasons.join("; ")),
        };
        let (verb, name) = (
            if saved > 0.0 { "saves" } else { "loses" },
            if name == "host" { "the host" } else { name },
        );
        text += &format!(" It {verb} {} on {name}{why}.", rough_time(saved.abs()));
    }
    Some(text)
}
