//! GPU bitonic sorts: [`BitonicNaive`] and the tuned [`Bitonic`]. Both work in place on any length,
//! and neither is stable.

mod naive;
mod rungs;
mod tuned;
mod tuning;

pub use naive::BitonicNaive;
#[doc(hidden)]
pub use rungs::Rung;
pub use tuned::Bitonic;

/// The number of stages for `len` keys. Stage `s`, from 1, leaves sorted runs of `2^s`.
fn stages(len: usize) -> u32 {
    len.next_power_of_two().ilog2()
}
