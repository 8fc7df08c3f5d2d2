//! What lasts from one run of the grader to the next: the class's record, and the instructor's adjustments.

mod adjustments;
mod imported;
mod record;

pub use adjustments::{Adjustments, Review};
pub use record::{Basis, Entry, Record};
