//! What the parent and a running submission's process say to each other.
//!
//! The child sends `Started`, and `Ready` once the library is loaded. Then for each run the parent
//! sends a [`Load`], the arrays' sizes and the arrays; the child `Ready`; the parent one byte; and the child `Done`,
//! then `Ready` and the arrays. The interpreter sends a `Report` before `Done`, or in its place. A program has no
//! arrays, but files in its folder, and its process ends after `Done`.
//! The submission can write here too, so the parent trusts none of it.

use gpusort_ptx::{Conduct, Finding, KernelCounts, Line, Trace};
use serde::{Deserialize, Serialize};
use std::io::{self, Write};
use std::os::unix::net::UnixStream;
use std::sync::Mutex;

#[derive(Debug, Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Load {
    pub part: u64,
    pub variant: u64,
    pub len: u64,
    /// A [`Mode`].
    pub mode: u64,
    /// The warp instructions that the interpreter allows.
    pub instructions: u64,
    pub arrays: u64,
    /// A bit for each array.
    pub on_host: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Plain,
    /// It is timed on a GPU, and counted on the interpreter.
    Measured,
    /// The interpreter notes the kernels' conduct too.
    Watched,
    /// The interpreter counts, and gathers a trace for an estimate.
    Traced,
    /// The interpreter's launches do nothing.
    WithoutKernels,
    /// The interpreter also reports what is a flaw only if the output is wrong.
    Suspicious,
}

impl Load {
    pub fn is(self, mode: Mode) -> bool {
        self.mode == mode as u64
    }
}

/// A [`Signal`], and a number.
pub type Frame = [u64; 2];

pub const LONGEST_ERROR: u64 = 1000;
pub const LONGEST_REPORT: u64 = 16 << 20;

/// What the child saw of one run.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Report {
    /// Why the interpreter did not finish.
    pub stop: Option<gpusort_ptx::Stop>,
    pub crash: Option<Crash>,
    pub findings: Vec<Finding>,
    pub counts: Vec<KernelCounts>,
    pub conduct: Option<Conduct>,
    pub trace: Option<Trace>,
    /// The warp instructions that it took.
    pub instructions: u64,
    /// The CPU time of a function's own host code.
    pub host_seconds: f64,
    pub snapshot: Option<Snapshot>,
}

/// Of a program that was stopped after a launch.
#[derive(Debug, Serialize, Deserialize)]
pub struct Snapshot {
    pub kernel: String,
    /// For each argument that points into an allocation: its place, the allocation's size, and its first bytes.
    pub arrays: Vec<(usize, u64, Vec<u8>)>,
}

/// Of host code.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Crash {
    /// The type of the exception that nothing caught.
    pub exception: Option<String>,
    pub line: Option<Line>,
}

impl Crash {
    /// What happened, given the signal that it ended with.
    pub fn describe(&self, signal: i32) -> String {
        let what = match (&self.exception, signal) {
            (Some(name), _) => format!("an uncaught exception of type {name}"),
            (_, libc::SIGSEGV | libc::SIGBUS) => "an illegal memory access by the host, such as an index out of range or the use of a device pointer".into(),
            (_, libc::SIGFPE) => "an integer division by zero".into(),
            (_, libc::SIGABRT) => "an abort, such as a failed assert or a corrupt heap causes".into(),
            (_, libc::SIGILL | libc::SIGTRAP) => "a trap in host code, as when a function ends without the `return` that its type needs".into(),
            _ => format!("signal {signal}"),
        };
        self.line.iter().fold(what, |what, line| format!("{what}, at {line}"))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Signal {
    Started = 0x6770_0001,
    Ready,
    /// With the nanoseconds of CPU time that the process has spent outside the interpreter so far.
    HostTime,
    /// With the nanoseconds that the run took.
    Done,
    /// With the length of CUDA's message, which follows.
    Failed,
    /// With the length of a [`Report`] in JSON, which follows.
    Report,
    /// With the number of the signal. A report may follow.
    Crashed,
}

impl Signal {
    pub fn of(word: u64) -> Option<Self> {
        use Signal::*;
        let all = [Started, Ready, HostTime, Done, Failed, Report, Crashed];
        all.into_iter().find(|&signal| signal as u64 == word)
    }
}

/// Sends a frame, and what is attached to it, from any thread of the child.
pub fn send(
    mut line: &UnixStream,
    signal: Signal,
    number: u64,
    attached: &[&[u8]],
) -> io::Result<()> {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    line.write_all(bytemuck::bytes_of::<Frame>(&[signal as u64, number]))?;
    attached.iter().try_for_each(|bytes| line.write_all(bytes))
}

impl Report {
    pub fn send(&self, line: &UnixStream) -> io::Result<()> {
        let json = serde_json::to_vec(self)?;
        send(line, Signal::Report, json.len() as u64, &[&json])
    }
}
