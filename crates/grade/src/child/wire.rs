//! What the parent and a running submission's process say to each other.
//!
//! The child sends `Started`, and `Ready` once the library is loaded. Then for each run the parent
//! sends a [`Load`], the arrays' sizes and the arrays; the child `Ready`; the parent one byte; and the child `Done`,
//! then `Ready` and the arrays. An emulator sends a `Report` before `Done`, or in its place. A program has no
//! arrays, but files in its folder, and its process ends after `Done`.
//! The submission can write here too, so the parent trusts none of it.

use gpusort_ptx::{Conduct, Finding, KernelCounts};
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
    pub is_on_host: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Plain,
    /// It is timed on a GPU, and counted on an emulator.
    Measured,
    /// The interpreter notes the kernels' conduct too.
    Watched,
    /// The interpreter's launches do nothing.
    WithoutKernels,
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

/// What an emulator saw in one run. The C++ one gives only counts, of launches and threads.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Report {
    /// Why it did not finish.
    pub stop: Option<gpusort_ptx::Stop>,
    pub findings: Vec<Finding>,
    /// The first launch that a GPU would have refused.
    pub refusal: Option<String>,
    pub counts: Vec<KernelCounts>,
    pub conduct: Option<Conduct>,
    /// The warp instructions that it took.
    pub instructions: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Signal {
    Started = 0x6770_0001,
    Ready,
    /// The emulator is still getting through blocks.
    Alive,
    /// With the nanoseconds that the run took.
    Done,
    /// With the length of CUDA's message, which follows.
    Failed,
    /// With the length of a [`Report`] in JSON, which follows.
    Report,
}

impl Signal {
    pub fn of(word: u64) -> Option<Self> {
        [Self::Started, Self::Ready, Self::Alive, Self::Done, Self::Failed, Self::Report]
            .into_iter()
            .find(|&signal| signal as u64 == word)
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
