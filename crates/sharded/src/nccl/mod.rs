//! Ranks in several processes, joined by NCCL.
//!
//! Another rank may be gone at any time. So the communicator is non-blocking: each call returns at once, this thread
//! polls for its end, and after the timeout it aborts the communicator.

mod id_file;
mod launch;
mod library;

pub use launch::Launch;
pub use library::nccl_version;

use crate::communicator::{Communicator, Post};
use gpusort_core::{Error, Result};
use gpusort_device::{CallersContext, Device, Stream};
use library::{BYTES, Config, Handle, IN_PROGRESS, Id, Nccl};
use std::ffi::c_int;
use std::time::{Duration, Instant};

/// NCCL gets this long to stop its kernels and close its sockets.
const CLOSING_TIME: Duration = Duration::from_secs(10);

/// A wait polls without a pause for this long, so that it adds nothing to a sort's time.
const BUSY_WAITING: Duration = Duration::from_millis(200);

/// This process's connection to the others. After an error it is of no more use.
pub struct Ranks {
    nccl: &'static Nccl,
    launch: Launch,
    device: Device,
    /// None once it is closed.
    communicator: Option<Handle>,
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
        let (_callers_context, mut communicator, mut config) =
            (CallersContext::keep(), 0, Config::NON_BLOCKING);
        device.make_current()?;
        // SAFETY: it reads the configuration, and writes one handle.
        let status = unsafe { (nccl.init_rank)(&mut communicator, ranks, id, rank, &mut config) };
        let communicator = Some(communicator).filter(|&handle| handle != 0);
        let mut own = Self { nccl, launch: launch.clone(), device: device.clone(), communicator };
        let absent = || {
            Err(Error::Ranks(format!(
                "not all {ranks} ranks arrived within {:?}; check that each started, or raise GPUSORT_RANK_TIMEOUT",
                launch.timeout
            )))
        };
        let joined =
            own.finish(status, "join the ranks", launch.timeout, None).unwrap_or_else(absent);
        own.settle(Some(joined)).map(|()| own)
    }

    /// Waits for the call that gave `status`, and for any `stream`. None if that takes longer than `timeout`.
    fn finish(
        &self,
        status: c_int,
        action: &str,
        timeout: Duration,
        stream: Option<&Stream>,
    ) -> Option<Result<()>> {
        let (start, check) = (Instant::now(), |status| {
            self.nccl.check(if status == IN_PROGRESS { 0 } else { status }, action)
        });
        let is_done = || {
            check(status)?;
            // A kernel that NCCL gave up on also leaves its stream idle, so errors are asked for second.
            let (is_idle, mut state) = (stream.map_or(Ok(true), Stream::is_idle)?, 0);
            // SAFETY: the handle is live, and it writes one integer.
            check(unsafe { (self.nccl.async_error)(self.open()?, &mut state) })?;
            check(state).map(|()| is_idle && state != IN_PROGRESS)
        };
        loop {
            match is_done() {
                Ok(false) if start.elapsed() < BUSY_WAITING => std::thread::yield_now(),
                Ok(false) if start.elapsed() < timeout => {
                    std::thread::sleep(Duration::from_millis(1))
                }
                Ok(false) => return None,
                other => return Some(other.map(drop)),
            }
        }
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
        let Some(communicator) = self.communicator else { return };
        let _callers_context = CallersContext::keep();
        let finished = self.device.make_current().ok().and_then(|()| {
            // SAFETY: the handle is live.
            self.finish(unsafe { (self.nccl.finalize)(communicator) }, "finish", CLOSING_TIME, None)
        });
        self.close(if finished == Some(Ok(())) { self.nccl.destroy } else { self.nccl.abort });
    }

    /// Closing can block even so. It gets a thread of its own, which is then the handle's only user.
    fn close(&mut self, how: unsafe extern "C" fn(Handle) -> c_int) {
        let Some(communicator) = self.communicator.take() else { return };
        let (device, (sender, closed)) = (self.device.clone(), std::sync::mpsc::channel());
        // SAFETY: the handle is live, and is not used again.
        let work =
            move || sender.send(device.make_current().map(|()| unsafe { how(communicator) }));
        if std::thread::Builder::new().spawn(work).is_ok() {
            let _ = closed.recv_timeout(CLOSING_TIME);
        }
    }

    /// `call` gets the communicator and the stream. Its work is on the stream once this returns.
    fn queue(&mut self, stream: &Stream, call: impl FnOnce(Handle, Handle) -> c_int) -> Result<()> {
        if stream.device().ordinal() != self.device.ordinal() {
            return Err(Error::Invalid(
                "the shard is not on the GPU that this rank met the others with".into(),
            ));
        }
        let (_callers_context, communicator) = (CallersContext::keep(), self.open()?);
        self.device.make_current()?;
        let status = call(communicator, stream.raw().unwrap_or_default() as Handle);
        let outcome = self.finish(status, "reach another rank", self.launch.timeout, None);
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
            statuses.into_iter().find(|status| ![0, IN_PROGRESS].contains(status)).unwrap_or(0)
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
        let outcome = self.finish(0, "reach another rank", self.launch.timeout, Some(streams[0]));
        self.settle(outcome)
    }
}

impl Drop for Ranks {
    fn drop(&mut self) {
        self.leave();
    }
}
