//! How two sorts' counts differ, in words.

use crate::units::{count, significant};
use gpusort_measure::Totals;

/// A count is worth a mention if it is this many times the other sort's.
const TELLING: f64 = 1.25;
const MOST_CLAUSES: usize = 3;

struct Measure {
    verb: &'static str,
    noun: &'static str,
    is_per_key: bool,
    total: fn(Totals) -> u64,
}

const MEASURES: [Measure; 4] = [
    Measure {
        verb: "moves",
        noun: "bytes through global memory",
        is_per_key: true,
        total: |it| it.global_bytes,
    },
    Measure { verb: "makes", noun: "launches", is_per_key: false, total: |it| it.launches },
    Measure {
        verb: "runs",
        noun: "warp instructions",
        is_per_key: true,
        total: |it| it.instructions,
    },
    Measure {
        verb: "makes",
        noun: "accesses to shared memory",
        is_per_key: true,
        total: |it| it.shared_wavefronts,
    },
];

/// Clauses such as `makes fewer launches (7 against 11)`, the weightiest first: where `own` has clearly less than
/// `other` on `n` keys, and where it has clearly more.
pub fn fewer_and_more(own: Totals, other: Totals, n: usize) -> [Vec<String>; 2] {
    [("fewer", own, other), ("more", other, own)].map(|(word, low, high)| {
        let telling =
            MEASURES.iter().filter(|it| (it.total)(high) as f64 > TELLING * (it.total)(low) as f64);
        let clause = |measure: &Measure| {
            let [own, other] = [own, other].map(|counts| match (measure.total)(counts) as f64 {
                total if measure.is_per_key && total > 0.0 => significant(total / n as f64),
                total => count(total),
            });
            let unit = if measure.is_per_key { " a key" } else { "" };
            format!("{} {word} {} ({own}{unit} against {other})", measure.verb, measure.noun)
        };
        telling.take(MOST_CLAUSES).map(clause).collect()
    })
}
