//! The GPU sorts named odd-even: transposition, as [`OddEvenNaive`] and the tuned [`OddEven`], and
//! Batcher's network, [`OddEvenMerge`]. All take any length.

mod merge;
mod naive;
mod tuned;

pub use merge::OddEvenMerge;
pub use naive::OddEvenNaive;
pub use tuned::OddEven;
