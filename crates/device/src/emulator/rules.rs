//! What the emulator holds a kernel to.

/// What fresh memory holds. As a number it is large, and as a flag it is set.
pub const POISON: u8 = 0xA5;

/// How much a launch gets away with.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rules {
    /// Only what CUDA documents, as our own kernels must keep to.
    Strict,
    /// Also what works on real GPUs: blocks start in order, and threads that have returned are not
    /// waited for. Blocks run one at a time.
    Lenient,
}

impl Rules {
    /// CUDA allows a thread 512 KiB of local arrays, of which our kernels use little.
    pub fn stack_bytes(self) -> usize {
        if self == Self::Lenient { 640 << 10 } else { 128 << 10 }
    }

    pub fn excuses(self, lanes: u32) -> u32 {
        if self == Self::Lenient { lanes } else { 0 }
    }
}
