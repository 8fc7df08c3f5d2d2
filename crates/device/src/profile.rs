//! Recording where a stream's time goes, on the device and on the host.

use crate::{Device, DeviceKind, Error, Result, Stream, cuda, lock};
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

enum Record {
    Done(Span),
    Queued(String, [cuda::Event; 2]),
}

/// Holds records while a profile is being taken.
#[derive(Default)]
pub(crate) struct Recorder(Mutex<Option<Vec<Record>>>);

impl Recorder {
    fn is_on(&self) -> bool {
        lock(&self.0).is_some()
    }

    fn push(&self, record: Record) {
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
}

impl Device {
    /// Runs `work`, and gives a span for each kernel, copy, launch, allocation and wait on this
    /// device meanwhile. On a GPU an event goes on each side of each piece of work, which adds a
    /// few microseconds to it and keeps kernels from overlapping. The emulator refuses.
    #[doc(hidden)]
    pub fn profile<E: From<Error>>(
        &self,
        work: impl FnOnce() -> std::result::Result<(), E>,
    ) -> std::result::Result<Vec<Span>, E> {
        if self.kind() == DeviceKind::Emulator {
            return Err(Error::untimed_emulator().into());
        }
        let slot = &self.recorder().0;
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

impl Stream {
    /// Has a [profile](Device::profile) list what `queue` puts on this stream under `name`. This
    /// crate's own kernels and copies need no such help.
    #[doc(hidden)]
    pub fn named<T, E: From<Error>>(
        &self,
        name: &str,
        queue: impl FnOnce() -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        self.recorded(name, "launching", queue)
    }

    /// `on_host` names the time that it takes to queue the work.
    pub(crate) fn recorded<T, E: From<Error>>(
        &self,
        name: &str,
        on_host: &str,
        queue: impl FnOnce() -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        let recorder = self.device().recorder();
        let Some(stream) = self.cuda.as_ref().filter(|_| recorder.is_on()) else {
            return recorder.timed(Clock::Device, name, queue);
        };
        let start = stream.mark()?;
        let queued = recorder.timed(Clock::Host, on_host, queue)?;
        recorder.push(Record::Queued(name.into(), [start, stream.mark()?]));
        Ok(queued)
    }
}
