//! Predicting whether a cell fits its time budget, and how many samples it can have.

use gpusort_core::{Growth, Result};
use std::collections::BTreeMap;

/// Every sort is quick on this many keys.
pub const FIRST_PILOT: usize = 1024;

/// Each pilot has this many times the keys of the last, so takes at most its square in time.
const PILOT_STEP: usize = 4;

const MOST_SAMPLES: usize = 21;

/// One sort's times on one kind of input: seconds by length.
#[derive(Default)]
pub struct History(BTreeMap<usize, f64>);

impl History {
    pub fn record(&mut self, len: usize, seconds: f64) {
        self.0.insert(len, seconds.max(f64::MIN_POSITIVE));
    }

    /// The seconds that `len` keys are expected to take, if that is over `budget`. Where the times
    /// so far leave doubt, it calls `pilot` to time shorter inputs.
    pub fn overrun(
        &mut self,
        len: usize,
        growth: Growth,
        budget: f64,
        mut pilot: impl FnMut(usize) -> Result<f64>,
    ) -> Result<Option<f64>> {
        loop {
            let mut known = self.0.range(..=len).rev().map(|(&len, &seconds)| (len, seconds));
            let Some((last_len, last)) = known.next() else {
                if len <= FIRST_PILOT {
                    return Ok(None);
                }
                self.record(FIRST_PILOT, pilot(FIRST_PILOT)?);
                continue;
            };
            let by_theory = last * growth.work(len) / growth.work(last_len);
            if by_theory <= budget {
                return Ok(None);
            }
            let next_len = last_len * PILOT_STEP;
            if next_len < len && last * (PILOT_STEP.pow(2) as f64) < budget {
                self.record(next_len, pilot(next_len)?);
                continue;
            }
            // Until a GPU is full its time grows more slowly than the work: go by the trend.
            let ratio = |a: usize, b: usize| a as f64 / b as f64;
            let by_trend = known.find(|&(len, _)| 2 * len <= last_len).map_or(
                by_theory,
                |(earlier_len, earlier)| {
                    let exponent = (last / earlier).ln() / ratio(last_len, earlier_len).ln();
                    last * ratio(len, last_len).powf(exponent.max(1.0))
                },
            );
            return Ok(Some(by_theory.min(by_trend)).filter(|&seconds| seconds > budget));
        }
    }
}

/// How many samples to take of a run of `seconds`: what fits a quarter of the budget, but three if
/// they fit the whole.
pub fn sample_count(seconds: f64, budget: f64) -> usize {
    let fitting = (budget / seconds) as usize;
    (fitting / 4).max(fitting.min(3)).clamp(1, MOST_SAMPLES)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The prediction for a sort with these times, and the seconds spent on pilots.
    fn predict(len: usize, growth: Growth, seconds: impl Fn(f64) -> f64) -> (Option<f64>, f64) {
        let mut spent = 0.0;
        let overrun = History::default().overrun(len, growth, 2.0, |len| {
            spent += seconds(len as f64);
            Ok(seconds(len as f64))
        });
        (overrun.unwrap(), spent)
    }

    #[test]
    fn a_slow_cell_is_skipped_cheaply_with_a_fair_estimate() {
        let (overrun, spent) = predict(1 << 24, Growth::Quadratic, |n| 1e-9 * n * n);
        assert!(
            (overrun.unwrap() / 281_475.0 - 1.0).abs() < 0.01 && spent < 2.0,
            "{overrun:?} {spent}"
        );
    }

    #[test]
    fn latency_does_not_pass_for_work() {
        assert_eq!(predict(1 << 28, Growth::LogSquared, |n| 1e-4 + 1e-10 * n).0, None);
        // Quadratic work, but bound by one launch for each key.
        assert_eq!(predict(500_000, Growth::Quadratic, |n| 3.5e-6 * n).0, None);
    }

    #[test]
    fn slow_cells_take_fewer_samples() {
        assert_eq!(
            [0.0, 0.001, 0.1, 0.5, 0.9, 1.9, 5.0].map(|run| sample_count(run, 2.0)),
            [21, 21, 5, 3, 2, 1, 1]
        );
    }
}
