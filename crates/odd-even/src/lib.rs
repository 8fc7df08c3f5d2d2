//! GPU odd-even transposition sorts: [`OddEvenNaive`] and the tuned [`OddEven`]. Both work in place
//! on any length.

mod naive;
mod tuned;

pub use naive::OddEvenNaive;
pub use tuned::OddEven;
