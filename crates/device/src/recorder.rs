//! Recording where the time of a sort goes, on the device and on the host.

use crate::{Error, Result, cuda, lock};
use std::sync::Mutex;
use std::time::{Duration, Instant};

/// Which clock a [`Span`] was read from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
#[doc(hidden)]
pub enum Clock {
    /// The device ran a kernel, a copy or a fill.
    Device,
    /// The calling thread launched, allocated or waited.
    Host,
}

/// One timed piece of work.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Span {
    /// Whose time it is.
    pub clock: Clock,
    /// A kernel's name, or what else was done.
    pub name: String,
    /// How long it took.
    pub time: Duration,
}

pub(crate) enum Record {
    Done(Span),
    Queued(String, [cuda::Event; 2]),
}

/// Holds records while a profile is being taken.
#[derive(Default)]
pub(crate) struct Recorder(Mutex<Option<Vec<Record>>>);

impl Recorder {
    pub fn is_on(&self) -> bool {
        lock(&self.0).is_some()
    }

    pub fn push(&self, record: Record) {
        if let Some(records) = &mut *lock(&self.0) {
            records.push(record);
        }
    }

    pub fn timed<T>(&self, clock: Clock, name: &str, work: impl FnOnce() -> T) -> T {
        if !self.is_on() {
            return work();
        }
        let start = Instant::now();
        let result = work();
        self.push(Record::Done(Span { clock, name: name.into(), time: start.elapsed() }));
        result
    }

    /// Runs `work`, and gives the spans that were recorded meanwhile.
    pub fn during<E: From<Error>>(
        &self,
        work: impl FnOnce() -> std::result::Result<(), E>,
    ) -> std::result::Result<Vec<Span>, E> {
        let slot = &self.0;
        *lock(slot) = Some(Vec::new());
        let outcome = work();
        let records = lock(slot).take().unwrap_or_default();
        outcome?;
        let spans = records.into_iter().map(|record| match record {
            Record::Done(span) => Ok(span),
            Record::Queued(name, [start, end]) => {
                Ok(Span { clock: Clock::Device, name, time: end.since(&start)? })
            }
        });
        Ok(spans.collect::<Result<_>>()?)
    }
}
