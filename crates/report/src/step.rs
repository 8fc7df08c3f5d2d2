//! The step from one of a user's sorts to the next, by their estimates: whether it paid, and in which parts.

use crate::lists::in_words;
use crate::units::rough_time;
use gpusort_measure::{Estimate, format_size};

/// A part is named as a cause if it changes by this share of the largest change.
const TELLING: f64 = 0.2;
/// Next to the whole time, a change of less than this share is no cause.
const NOTICEABLE: f64 = 0.02;

/// Two estimates for one input.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub before: &'a Estimate,
    pub after: &'a Estimate,
}

/// The name of a part of an estimate, as a sentence has it.
pub fn part_in_words(part: &str) -> &str {
    if part == "host" { "the host" } else { part }
}

impl Step<'_> {
    pub fn gains(self) -> bool {
        self.after.estimated_ms < self.before.estimated_ms
    }

    /// Whether either estimate lies in the other's range.
    pub fn is_close(self) -> bool {
        let holds = |own: &Estimate, other: &Estimate| {
            (own.low_ms..=own.high_ms).contains(&other.estimated_ms)
        };
        holds(self.before, self.after) || holds(self.after, self.before)
    }

    /// `why` gives the words that follow a part's change, from its place in the split and whether time was saved.
    pub fn in_words(self, why: impl Fn(usize, bool) -> String) -> String {
        let [old, new] = [self.before, self.after].map(|it| it.estimated_ms);
        let ([from, to], times) = ([old, new].map(rough_time), old.max(new) / old.min(new));
        let change = match () {
            () if from == to => format!("stays at {to}"),
            () if self.is_close() => {
                format!("goes from {from} to {to}, which is too close to call")
            }
            () if self.gains() => {
                format!("falls from {from} to {to}, which is {times:.1} times as fast")
            }
            () => format!("rises from {from} to {to}, which is {times:.1} times as long"),
        };
        format!(
            "From {} to {}: at {} keys the estimate {change}.{}",
            self.before.algorithm,
            self.after.algorithm,
            format_size(self.after.n),
            self.causes(why)
        )
    }

    /// The parts that changed most: the savings, and then the losses.
    fn causes(self, why: impl Fn(usize, bool) -> String) -> String {
        let parts = self.before.split.parts().into_iter().zip(self.after.split.parts()).enumerate();
        let mut saved =
            Vec::from_iter(parts.map(|(place, ((name, old), (_, new)))| (place, name, old - new)));
        saved.sort_by(|a, b| b.2.abs().total_cmp(&a.2.abs()));
        let whole = self.before.estimated_ms.min(self.after.estimated_ms);
        let least = (TELLING * saved[0].2.abs()).max(NOTICEABLE * whole);
        let clauses = [("saves", 1.0), ("loses", -1.0)].into_iter().filter_map(|(verb, sign)| {
            let telling = saved.iter().filter(|part| sign * part.2 >= least);
            let telling = Vec::from_iter(telling.map(|&(place, name, ms)| {
                let time = rough_time(ms.abs());
                format!("{time} on {}{}", part_in_words(name), why(place, ms > 0.0))
            }));
            (!telling.is_empty()).then(|| format!("{verb} {}", in_words(&telling)))
        });
        let clauses = Vec::from_iter(clauses).join(", and ");
        if clauses.is_empty() { clauses } else { format!(" By the model, it {clauses}.") }
    }
}
