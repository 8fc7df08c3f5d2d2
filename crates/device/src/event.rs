//! Marks in a stream, which other streams can wait for.

use crate::{Device, Error, Result, Stream, cuda};
use std::time::Duration;

/// A reusable mark. Off a GPU, work is done as it is queued, so there is nothing to wait for.
#[doc(hidden)]
pub struct Event(Option<cuda::Event>);

impl Device {
    /// An event for this device's streams to record.
    #[doc(hidden)]
    pub fn event(&self) -> Result<Event> {
        self.cuda().map(cuda::Context::event).transpose().map(Event)
    }
}

impl Event {
    /// Waits for the work that came before this event was last recorded, if it ever was.
    pub fn wait(&self) -> Result<()> {
        self.0.as_ref().map_or(Ok(()), cuda::Event::wait)
    }

    /// Whether that work is done.
    pub fn is_done(&self) -> Result<bool> {
        self.0.as_ref().map_or(Ok(true), cuda::Event::is_done)
    }

    /// Waits for this event, and gives a GPU's time from an `earlier` one to it.
    pub fn since(&self, earlier: &Self) -> Result<Duration> {
        let both = self.0.as_ref().zip(earlier.0.as_ref());
        let (later, earlier) = both.ok_or_else(|| Error::needs_gpu("time events"))?;
        later.since(earlier)
    }
}

impl Stream {
    /// Puts `event` after everything queued so far.
    #[doc(hidden)]
    pub fn record(&self, event: &Event) -> Result<()> {
        self.cuda
            .as_ref()
            .zip(event.0.as_ref())
            .map_or(Ok(()), |(stream, event)| event.record(stream))
    }

    /// Makes later work wait, on the device, for where `event` was last recorded. It may be another GPU's.
    #[doc(hidden)]
    pub fn wait_for(&self, event: &Event) -> Result<()> {
        self.cuda
            .as_ref()
            .zip(event.0.as_ref())
            .map_or(Ok(()), |(stream, event)| stream.wait_for(event))
    }

    /// Whether its work is being recorded as a graph, by anyone.
    #[doc(hidden)]
    pub fn is_capturing(&self) -> Result<bool> {
        self.cuda.as_ref().map_or(Ok(false), cuda::Stream::is_capturing)
    }

    /// Whether everything queued so far is done.
    #[doc(hidden)]
    pub fn is_idle(&self) -> Result<bool> {
        self.cuda.as_ref().map_or(Ok(true), cuda::Stream::is_idle)
    }
}
