//! The conformance suite for several sorts, as the parent process runs it.

use crate::conformance::Depth;
use crate::worker::{Reply, Request, Target, Worker};
use crate::{Error, Result, Status};
use gpusort_core::{Family, Info, Place};
use std::sync::Mutex;
use std::sync::mpsc::channel;

/// Each worker compiles on every core, so a few keep any machine busy.
const MOST_WORKERS: usize = 4;

/// Where a check runs kernels.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum CheckDevice {
    /// On the first GPU if there is one, and otherwise on the emulator.
    #[default]
    Auto,
    /// On the first GPU.
    Gpu,
    /// On the emulator, as the largest and as the smallest supported GPU.
    Emulator,
}

/// What to check.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Check {
    /// The sorts. The worker must serve sorts of these names.
    pub algorithms: Vec<Info>,
    /// Where kernels run.
    pub device: CheckDevice,
    /// How much of the suite to run.
    pub depth: Depth,
}

/// How one sort did on one device.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Verdict {
    /// The sort's name.
    pub algorithm: String,
    /// The device's name.
    pub device: String,
    /// How it ended.
    pub status: Status,
    /// The number of cases passed. A sort's check ends at its first failure.
    pub cases: usize,
    /// The failing case and its fault, or why the sort was skipped.
    pub reason: Option<String>,
}

/// A device that a worker has opened.
struct Opened {
    target: Target,
    name: String,
    runs_peers: bool,
}

impl Check {
    /// The whole suite for these sorts.
    pub fn new(algorithms: Vec<Info>) -> Self {
        Self { algorithms, device: CheckDevice::Auto, depth: Depth::Full }
    }

    /// Runs in [`worker`](crate::worker) processes. It calls `warn` if it falls back on the emulator,
    /// and `report` with each verdict as it arrives.
    pub fn run(
        &self,
        warn: impl FnOnce(&str),
        mut report: impl FnMut(&Verdict),
    ) -> Result<Vec<Verdict>> {
        let devices = self.devices(warn)?;
        let host = [Opened { target: Target::Host, name: "CPU".into(), runs_peers: false }];
        let jobs = self.algorithms.iter().flat_map(|sort| {
            let devices = match sort.place {
                Place::Host => &host[..],
                Place::Kernels => &devices[..],
                _ => &devices[..1],
            };
            devices.iter().map(move |device| (sort, device))
        });
        let (jobs, (sender, verdicts)) = (Mutex::new(jobs), channel());
        std::thread::scope(|scope| {
            for _ in 0..rayon::current_num_threads().min(MOST_WORKERS) {
                let (jobs, sender) = (&jobs, sender.clone());
                scope.spawn(move || {
                    let mut worker = Worker::default();
                    while let Some((sort, device)) =
                        jobs.lock().ok().and_then(|mut jobs| jobs.next())
                    {
                        let _ = sender.send(self.verdict(&mut worker, sort, device));
                    }
                });
            }
            drop(sender);
            Ok(verdicts.iter().inspect(|verdict| report(verdict)).collect())
        })
    }

    fn devices(&self, warn: impl FnOnce(&str)) -> Result<Vec<Opened>> {
        if self.device != CheckDevice::Gpu
            && self.algorithms.iter().all(|sort| sort.place == Place::Host)
        {
            return Ok(Vec::new());
        }
        let mut worker = Worker::default();
        let mut open = |target| match worker.ask(&Request::Open(target)).map_err(Error::Worker)? {
            Reply::Opened { name, runs_peers, .. } => Ok(Opened { target, name, runs_peers }),
            Reply::Unavailable(reason) => Err(Error::Invalid(reason)),
            other => Err(Error::Worker(format!("replied {other:?}"))),
        };
        if self.device != CheckDevice::Emulator {
            match open(Target::Gpu) {
                Ok(gpu) => return Ok(vec![gpu]),
                Err(error) if self.device == CheckDevice::Auto => {
                    warn(&format!("checking kernels on the emulator: {error}"))
                }
                Err(error) => return Err(error),
            }
        }
        Ok(vec![open(Target::EmulatedH100)?, open(Target::EmulatedT4)?])
    }

    fn verdict(&self, worker: &mut Worker, sort: &Info, device: &Opened) -> Verdict {
        let target = device.target;
        // The small GPU differs only in its tiles, which the quick suite reaches too.
        let depth = if target == Target::EmulatedT4 { Depth::Quick } else { self.depth };
        let is_peer = sort.family == Family::Peer;
        let (status, cases, reason) = if sort.place == Place::Gpu
            && target != Target::Gpu
            && !(is_peer && device.runs_peers)
        {
            let other_way = if is_peer { ", or as PTX, which needs NVRTC and nvcc" } else { "" };
            (Status::Skipped, 0, Some(format!("it runs only on a real GPU{other_way}")))
        } else {
            match worker.ask(&Request::Check { sort: sort.name.clone(), target, depth }) {
                Ok(Reply::Checked { status, cases, reason }) => (status, cases, reason),
                Ok(Reply::Unavailable(reason)) | Err(reason) => (Status::Failed, 0, Some(reason)),
                Ok(other) => (Status::Failed, 0, Some(format!("the worker replied {other:?}"))),
            }
        };
        if status.is_fault() {
            worker.retire();
        }
        Verdict { algorithm: sort.name.clone(), device: device.name.clone(), status, cases, reason }
    }
}
