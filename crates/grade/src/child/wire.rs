//! What the parent and a running submission's process say to each other.
//!
//! The child sends `Started`, and `Ready` once the library is loaded. Then for each run the parent
//! sends a [`Load`] and the arrays; the child `Ready`; the parent one byte; and the child `Done`,
//! then `Ready` and the arrays. The submission can write here too, so the parent trusts none of it.

/// The number of keys, and whether the run is timed.
pub type Load = [u64; 2];

/// A [`Signal`], and a number.
pub type Frame = [u64; 2];

pub const LONGEST_ERROR: u64 = 1000;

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
}

impl Signal {
    pub fn of(word: u64) -> Option<Self> {
        [Self::Started, Self::Ready, Self::Alive, Self::Done, Self::Failed]
            .into_iter()
            .find(|&signal| signal as u64 == word)
    }
}
