//! One sort on one kind of input at many sizes: counted where that is quick enough, and estimated at all of them.

use crate::model::{Card, grown};
use crate::{Inspection, Status, format_size};
use std::collections::BTreeMap;

/// The interpreter keeps some 40 bytes of history for each word that a kernel touches.
const MOST_KEYS: usize = 1 << 22;
/// The first size on the way to a large one. Even a quadratic sort is quick on so few keys.
const FEWEST_KEYS: usize = 1 << 10;
/// Many a sort needs a whole tile of keys. Below this, a fault at a size that nobody asked for is passed over.
const WHOLE_TILES: usize = 1 << 14;
/// Beside the interpreter, host code runs with cold caches. It may lose this long to that, and this much more in each call.
const HOST_NOISE_MS: f64 = 1.0;
const HOST_NOISE_A_CALL_MS: f64 = 0.05;

/// It remembers its runs, since one size leads the way to the next.
pub struct Series<'a> {
    card: &'a Card,
    run: &'a dyn Fn(usize) -> Inspection,
    runs: BTreeMap<usize, Inspection>,
}

impl<'a> Series<'a> {
    /// `run` interprets the sort on so many keys.
    pub fn new(card: &'a Card, run: &'a dyn Fn(usize) -> Inspection) -> Self {
        Self { card, run, runs: BTreeMap::new() }
    }

    /// Counts the sort at this size if it can be. Otherwise it is [`estimate`](Self::estimate).
    pub fn count(&mut self, len: usize, instructions: u64) -> Inspection {
        if self.is_affordable(len, Inspection::INSTRUCTIONS) && !self.at(len).was_too_long() {
            return self.runs[&len].clone().estimated(self.card, len, None);
        }
        self.estimate(len, instructions)
    }

    /// Doubles the keys towards `len` while a run should take at most `instructions`, and grows the counts from there. The
    /// sizes are halves of `len`, so a sort that pads to a power of two pads them all alike.
    pub fn estimate(&mut self, len: usize, instructions: u64) -> Inspection {
        let halves = Vec::from_iter((0..=len.max(1).ilog2()).map(|times| len.div_ceil(1 << times)));
        let first = halves.iter().rposition(|&half| half >= FEWEST_KEYS).unwrap_or(0);
        let mut last = first;
        for doublings in (0..=first).rev() {
            let half = halves[doublings];
            if doublings < first
                && (!self.is_affordable(half, instructions) || self.at(half).was_too_long())
            {
                break;
            }
            last = doublings;
            if self.at(half).status.is_fault() && half >= WHOLE_TILES {
                break;
            }
        }
        if last == 0 || self.runs[&halves[last]].status != Status::Ok {
            return self.runs[&halves[last]].clone().estimated(self.card, len, None);
        }
        let mut traces = Vec::new();
        for &half in halves[last..].iter().take(3).rev() {
            let run = self.at(half);
            if run.status != Status::Ok {
                return run.clone().estimated(self.card, len, None);
            }
            traces.push(run.trace.clone());
        }
        let trace = grown([&traces[0], &traces[1], &traces[2]], last as i32);
        self.runs[&halves[last]].clone().estimated(self.card, len, Some(trace))
    }

    /// Every run so far, by ascending size.
    pub fn runs(&self) -> impl Iterator<Item = &Inspection> {
        self.runs.values()
    }

    fn at(&mut self, len: usize) -> &Inspection {
        self.runs.entry(len).or_insert_with(|| (self.run)(len))
    }

    /// Goes by the last two shorter runs, and expects work that grows at least as the keys do.
    fn is_affordable(&self, len: usize, instructions: u64) -> bool {
        let mut shorter = self.runs.range(..len).rev().map(|(_, run)| run);
        let size =
            |run: &Inspection| (run.task.len as f64, run.total().total().instructions as f64);
        let expected = match (shorter.next(), shorter.next()) {
            _ if self.runs.contains_key(&len) => return true,
            (None, _) => 0.0,
            (Some(last), _) if last.was_too_long() => f64::INFINITY,
            (Some(last), before) => {
                let (keys, work) = size(last);
                let power = before.map(size).map_or(1.0, |it| (work / it.1).log(keys / it.0));
                work * (len as f64 / keys).powf(if power > 1.0 { power.min(2.0) } else { 1.0 })
            }
        };
        len <= MOST_KEYS && expected <= instructions as f64
    }
}

impl Inspection {
    /// Whether the host code, which the model cannot time, surely took longer than all else would.
    pub fn is_mostly_host_code(&self, card: &Card) -> bool {
        let calls: f64 = self.trace.calls.iter().map(|it| it.count).sum();
        let noise = HOST_NOISE_MS + (calls + self.trace.total().launches) * HOST_NOISE_A_CALL_MS;
        self.host_code_ms > noise + card.predict(self.trace.clone(), 0.0).range_ms[1]
    }

    /// As a result for `len` keys. If the run had fewer, the `trace` was grown from it.
    fn estimated(mut self, card: &Card, len: usize, trace: Option<gpusort_ptx::Trace>) -> Self {
        self.task = self.task.with_len(len);
        if self.status != Status::Ok {
            return self;
        }
        if self.trace.kernels.is_empty() {
            self.remarks.insert(0, "it launches no kernel, so it has no estimate".into());
            return self;
        }
        if self.is_mostly_host_code(card) {
            let remark = format!(
                "it has no estimate, since most of its time is its own code on the CPU: {:.1} ms here for {} keys",
                self.host_code_ms,
                format_size(self.counted)
            );
            self.remarks.insert(0, remark);
            return self;
        }
        let doublings = (len as f64 / self.counted as f64).log2();
        let prediction = card.predict(trace.unwrap_or_else(|| self.trace.clone()), doublings);
        // A submission can forge its counts.
        if prediction.split.parts().iter().all(|part| (0.0..f64::MAX).contains(&part.1)) {
            self.advice = card.advise(&prediction, &self.kernels, &self.trace);
            self.prediction = Some(prediction);
        }
        self
    }
}
