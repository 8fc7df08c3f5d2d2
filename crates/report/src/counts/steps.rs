//! The counts that explain each step from one of a user's sorts to the next.

use crate::step::Step;
use crate::units::{count, significant};
use gpusort_measure::Inspection;
use gpusort_measure::model::Prediction;

/// Counts that differ by less than this factor are much the same.
const SAME: f64 = 1.1;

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

fn step(old: &Inspection, new: &Inspection) -> Option<String> {
    let predictions = [old.prediction.as_ref()?, new.prediction.as_ref()?];
    let why = |part: usize, is_saved: bool| {
        let reason = |&(name, value, format): &Reason| {
            let [old, new] = predictions.map(|it| value(it, new.task.len as f64));
            // Only more occupancy is better. A count that moves against the time does not explain it.
            let explains = (new < old) == (is_saved != (name == "occupancy"));
            (explains && old.max(new) > SAME * old.min(new))
                .then(|| format!("{name} from {} to {}", format(old), format(new)))
        };
        match Vec::from_iter(REASONS[part].iter().filter_map(reason)).join("; ").as_str() {
            "" if is_saved => " (other work now hides it)".into(),
            "" => " (other work used to hide it)".into(),
            reasons => format!(" ({reasons})"),
        }
    };
    Some(Step { before: &old.estimate()?, after: &new.estimate()? }.in_words(why))
}
