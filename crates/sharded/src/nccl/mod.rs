//! Ranks in several processes, joined by NCCL.
//!
//! Most of NCCL's calls can block for ever when another rank is gone. So each runs on a thread of its
//! own, which this one stops waiting for after the timeout.

mod id_file;
mod launch;
mod library;

pub use launch::Launch;
pub use library::nccl_version;

use crate::communicator::{Communicator, Post};
use gpusort_core::{Error, Result};
use gpusort_device::{Device, Stream};
use library::{BYTES, Handle, Id, Nccl};
use std::ffi::c_int;
use std::time::{Duration, Instant};

/// NCCL gets this long to stop its kernels and close its sockets.
const CLOSING_TIME: Duration = Duration::from_secs(10);

/// This process's connection to the others. After an error it is of no more use.
pub struct Ranks {
    nccl: &'static Nccl,
    launch: Launch,
    device: Device,
    /// None once it is closed.
    communicator: Option<Handle>,
}

/// What `call` gives, unless that takes longer than `timeout`.
fn within<T: Send + 'static>(
    timeout: Duration,
    device: &Device,
    call: impl FnOnce() -> Result<T> + Send + 'static,
) -> Option<Result<T>> {
    let (device, (sender, outcome)) = (device.clone(), std::sync::mpsc::channel());
    let work =
        move || sender.send(device.make_current().map_err(Error::from).and_then(|()| call()));
    match std::thread::Builder::new().spawn(work) {
        Ok(_) => outcome.recv_timeout(timeout).ok(),
        Err(error) => {
            Some(Err(Error::Ranks(format!("could not start a thread for NCCL: {error}"))))
        }
    }
}

impl Ranks {
    /// Waits for every rank to call this, each with its own GPU. They find each other through
    /// `NCCL_COMM_ID` if that is set, and otherwise through the launch's [id file](Launch::or_id_file).
    pub fn meet(launch: &Launch, device: &Device) -> Result<Self> {
        if device.ordinal().is_none() {
            return Err(Error::Unsupported("NCCL ranks need real GPUs".into()));
        }
        let nccl = Nccl::find()?;
        let new_id = || {
            let mut id = Id([0; _]);
            // SAFETY: it writes one id.
            nccl.check(unsafe { (nccl.get_unique_id)(&mut id) }, "make an id").map(|()| id)
        };
        let (id, _published) = match &launch.id_file {
            // Every rank then makes the same id, from the address.
            _ if std::env::var_os("NCCL_COMM_ID").is_some() => (new_id()?, None),
            Some(path) if launch.rank() == 0 => {
                let id = new_id()?;
                (id, Some(id_file::publish(path, launch, &id)?))
            }
            Some(path) => (id_file::receive(path, launch)?, None),
            None => return Err(Error::Invalid(
                "the ranks have no way to meet; set NCCL_COMM_ID to HOST:PORT on rank 0's machine, or GPUSORT_ID_FILE to a path that all can see".into(),
            )),
        };
        let (rank, ranks) = (launch.rank() as c_int, launch.ranks() as c_int);
        let join = move || {
            let mut communicator = 0;
            // SAFETY: it writes one handle.
            let status = unsafe { (nccl.init_rank)(&mut communicator, ranks, id, rank) };
            nccl.check(status, "join the ranks").map(|()| communicator)
        };
        let communicator = within(launch.timeout, device, join).ok_or_else(|| {
            Error::Ranks(format!("not all {ranks} ranks arrived within {:?}; check that each started, or raise GPUSORT_RANK_TIMEOUT", launch.timeout))
        })??;
        Ok(Self {
            nccl,
            launch: launch.clone(),
            device: device.clone(),
            communicator: Some(communicator),
        })
    }

    fn open(&self) -> Result<Handle> {
        self.communicator.ok_or_else(|| {
            Error::Ranks("the ranks parted at an earlier error; they must meet again".into())
        })
    }

    /// Any failure aborts the communicator, which also ends a kernel that waits for another rank.
    fn settle(&mut self, outcome: Option<Result<()>>) -> Result<()> {
        let silence = || {
            Err(Error::Ranks(format!(
                "another rank did not answer rank {} within {:?}; it has died or is stuck, or GPUSORT_RANK_TIMEOUT is too short",
                self.launch.rank(),
                self.launch.timeout
            )))
        };
        outcome.unwrap_or_else(silence).inspect_err(|_| self.close(self.nccl.abort))
    }

    /// Closes the communicator once what it has sent is on its way.
    pub(crate) fn leave(&mut self) {
        self.close(self.nccl.destroy);
    }

    fn close(&mut self, how: unsafe extern "C" fn(Handle) -> c_int) {
        if let Some(communicator) = self.communicator.take() {
            // SAFETY: the handle is live, and is not used again.
            within(CLOSING_TIME, &self.device, move || Ok(unsafe { how(communicator) }));
        }
    }

    /// `call` gets the communicator and the stream.
    fn queue(
        &mut self,
        stream: &Stream,
        call: impl FnOnce(Handle, Handle) -> c_int + Send + 'static,
    ) -> Result<()> {
        if stream.device().ordinal() != self.device.ordinal() {
            return Err(Error::Invalid(
                "the shard is not on the GPU that this rank met the others with".into(),
            ));
        }
        let (nccl, communicator, stream) =
            (self.nccl, self.open()?, stream.raw().unwrap_or_default() as Handle);
        let outcome = within(self.launch.timeout, &self.device, move || {
            nccl.check(call(communicator, stream), "reach another rank")
        });
        self.settle(outcome)
    }
}

impl Communicator for Ranks {
    fn ranks(&self) -> (usize, usize) {
        (self.launch.rank(), self.launch.ranks())
    }

    unsafe fn all_to_all(&mut self, posts: &[Post]) -> Result<()> {
        let (nccl, sent, received) = (self.nccl, posts[0].sent.clone(), posts[0].received.clone());
        // SAFETY: passed on to the caller. The group is ended whatever its calls give.
        self.queue(posts[0].stream, move |communicator, stream| unsafe {
            let mut statuses = vec![(nccl.group_start)()];
            for (transfer, spans) in [(nccl.send, sent), (nccl.receive, received)] {
                for (rank, span) in (0..).zip(spans).filter(|(_, span)| span.bytes > 0) {
                    statuses.push(transfer(
                        span.address,
                        span.bytes,
                        BYTES,
                        rank,
                        communicator,
                        stream,
                    ));
                }
            }
            statuses.push((nccl.group_end)());
            statuses.into_iter().find(|&status| status != 0).unwrap_or(0)
        })
    }

    unsafe fn all_gather(&mut self, posts: &[Post]) -> Result<()> {
        let (nccl, from, to) = (self.nccl, posts[0].sent[0], posts[0].received[0]);
        // SAFETY: passed on to the caller.
        self.queue(posts[0].stream, move |communicator, stream| unsafe {
            (nccl.all_gather)(from.address, to.address, from.bytes, BYTES, communicator, stream)
        })
    }

    fn wait(&mut self, streams: &[&Stream]) -> Result<()> {
        let (start, communicator) = (Instant::now(), self.open()?);
        let is_done = || {
            // A kernel that NCCL gave up on also leaves its stream idle, so errors are asked for second.
            let (is_idle, mut status) = (streams[0].is_idle()?, 0);
            // SAFETY: the handle is live, and it writes one integer.
            let asked = unsafe { (self.nccl.async_error)(communicator, &mut status) };
            self.nccl.check(asked, "report")?;
            self.nccl.check(status, "reach another rank").map(|()| is_idle)
        };
        let outcome = loop {
            match is_done() {
                Ok(false) if start.elapsed() < self.launch.timeout => std::thread::yield_now(),
                Ok(false) => break None,
                other => break Some(other.map(drop)),
            }
        };
        self.settle(outcome)
    }
}

impl Drop for Ranks {
    fn drop(&mut self) {
        self.leave();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_that_blocks_is_left_behind() {
        let (patience, (_held, never)) =
            (Duration::from_millis(50), std::sync::mpsc::channel::<()>());
        assert_eq!(within(patience, &Device::host(), move || Ok(never.recv().is_ok())), None);
        assert_eq!(within(CLOSING_TIME, &Device::host(), || Ok(7)), Some(Ok(7)));
    }
}
