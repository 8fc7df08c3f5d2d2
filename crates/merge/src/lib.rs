//! The stable GPU sorts that merge: [`Merge`], the same sort under a [`Comparator`] of your own, and
//! [`Segmented`] for many independent runs.

mod comparator;
mod merge;
mod passes;
mod segmented;
mod tuning;

pub use comparator::Comparator;
pub use merge::Merge;
pub use segmented::Segmented;
#[doc(hidden)]
pub use tuning::Merging;
