//! A record of a few keys going through a sort's own kernels, for drawing.

use crate::{Columns, Data, Error, Options, Result, Task};
use gpusort_device::Stream;
use std::ops::Range;

/// What [`Reporting::trace`](crate::reporting::Reporting::trace) gives.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trace {
    /// The steps.
    pub steps: Steps,
    /// How the sort that was asked differs from these steps, if it does.
    pub note: Option<String>,
}

/// The steps of one kind of algorithm.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Steps {
    /// A sorting network's.
    Network(Vec<Round>),
    /// A least-significant-digit radix sort's.
    Radix(Vec<Pass>),
}

/// Comparisons that a network makes at the same time.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Round {
    /// The group of rounds that it belongs to, from 1.
    pub stage: u32,
    /// For each comparator, the place that gets the smaller key and the one that gets the larger.
    pub comparators: Vec<(usize, usize)>,
    /// The keys before the round.
    pub before: Vec<u8>,
    /// And after it.
    pub after: Vec<u8>,
}

/// One digit's count, scan and scatter.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pass {
    /// The digit's bits.
    pub bits: Range<u32>,
    /// The keys before the pass.
    pub before: Vec<u8>,
    /// The number of keys with each digit.
    pub counts: Vec<u32>,
    /// Where each digit's keys start.
    pub offsets: Vec<u32>,
    /// For each place afterwards, the place that its key came from.
    pub sources: Vec<u32>,
    /// The keys after the pass.
    pub after: Vec<u8>,
}

impl Trace {
    /// A radix sort's trace.
    pub fn of_passes(passes: Vec<Pass>) -> Self {
        Self { steps: Steps::Radix(passes), note: None }
    }

    /// A network's trace, from its schedule of (stage, round) and the way to `launch` one round.
    ///
    /// The comparators are observed, not described: on falling keys a round swaps at every one that
    /// points up the array, and on rising keys at every one that points down.
    pub fn of_network<R>(
        stream: &Stream,
        keys: &[u8],
        schedule: impl Iterator<Item = (u32, R)>,
        launch: impl Fn(&R, &Columns, &Task) -> Result<()>,
    ) -> Result<Self> {
        let len = u8::try_from(keys.len())
            .map_err(|_| Error::Invalid(format!("a trace has {} keys at most", u8::MAX)))?;
        let (mut before, mut rounds) = (keys.to_vec(), Vec::new());
        for (stage, round) in schedule {
            let apply = |keys: &[u8]| -> Result<Vec<u8>> {
                let mut buffer = stream.upload_new(keys)?;
                let data = Data::keys(buffer.slice_mut());
                launch(&round, data.columns(), &data.task(Options::default()))?;
                Ok(stream.download_new(buffer.slice())?)
            };
            let mut comparators = Vec::new();
            for probe in [(0..len).collect::<Vec<u8>>(), (0..len).rev().collect()] {
                let moved = apply(&probe)?;
                let got_smaller = (0..probe.len()).filter(|&place| moved[place] < probe[place]);
                let partner = |place: usize| probe.iter().position(|&key| key == moved[place]);
                comparators.extend(got_smaller.filter_map(|place| Some((place, partner(place)?))));
            }
            let after = apply(&before)?;
            let before = std::mem::replace(&mut before, after.clone());
            rounds.push(Round { stage, comparators, before, after });
        }
        Ok(Self { steps: Steps::Network(rounds), note: None })
    }

    /// The rounds of a network that is given as a list of (stage, comparators), and run on the host.
    pub fn model_rounds(
        keys: &[u8],
        schedule: impl Iterator<Item = (u32, Vec<(usize, usize)>)>,
    ) -> Vec<Round> {
        let mut keys = keys.to_vec();
        let round = |(stage, comparators): (u32, Vec<(usize, usize)>)| {
            let before = keys.clone();
            for &(smaller, larger) in &comparators {
                if keys[smaller] > keys[larger] {
                    keys.swap(smaller, larger);
                }
            }
            Round { stage, comparators, before, after: keys.clone() }
        };
        schedule.map(round).collect()
    }

    /// Sets [`note`](Self::note).
    #[must_use]
    pub fn with_note(self, note: &str) -> Self {
        Self { note: Some(note.into()), ..self }
    }
}
