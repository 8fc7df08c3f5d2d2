//! The worker process. A CUDA fault poisons its process and a hung kernel cannot be cancelled, so
//! sorts run in a child that the parent can kill and replace.
//!
//! A program that sweeps or checks starts itself again as that child. When [`is_worker`] says so, it
//! must hand its sorts to [`serve`], and do nothing else.

mod child;
mod parent;

pub use child::serve;
pub(crate) use parent::Worker;

use crate::cell::{Method, Problem};
use crate::conformance::Depth;
use crate::{Cell, Gpu, Status};
use gpusort_core::Task;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Set in the child's environment.
const WORKER_VARIABLE: &str = "GPUSORT_WORKER";

/// Starts each of the child's replies, to tell them from whatever a sort prints.
const REPLY_MARK: &str = "\u{1}gpusort ";

/// Whether this process was started as a worker. It has its parent's arguments.
pub fn is_worker() -> bool {
    std::env::var_os(WORKER_VARIABLE).is_some()
}

/// A device, as both processes name it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Target {
    Gpu,
    Host,
    EmulatedH100,
    EmulatedT4,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Request {
    /// This many bytes follow the request: the user's own keys. There is no reply.
    Keys(usize),
    /// Opens a device. The reply is `Opened` or `Unavailable`.
    Open(Target),
    /// Compiles for these sorts and tasks, on every core. The reply is `Prepared`.
    Prepare(Vec<(String, Target, Task)>),
    /// The reply is `Measured`, with the blank cell filled in.
    Measure { blank: Box<Cell>, target: Target, problem: Problem, method: Method },
    /// Runs a sort once on the emulator. The reply is `Measured`, with no time.
    Emulate { blank: Box<Cell>, problem: Problem, instructions: u64 },
    /// Runs the conformance suite. The reply is `Checked`.
    Check { sort: String, target: Target, depth: Depth },
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Reply {
    /// More follows, within `seconds` unless the child has hung.
    Busy {
        doing: String,
        seconds: f64,
    },
    Opened {
        name: String,
        /// Whether it is a GPU, or an emulator that runs what nvcc builds.
        runs_peers: bool,
        gpu: Option<Gpu>,
        free_bytes: usize,
        versions: BTreeMap<String, String>,
    },
    Unavailable(String),
    /// The versions of the software that those sorts use.
    Prepared(BTreeMap<String, String>),
    Measured(Box<Cell>),
    Checked {
        status: Status,
        cases: usize,
        reason: Option<String>,
    },
}
