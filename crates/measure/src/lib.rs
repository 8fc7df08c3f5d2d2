//! Timing and checking any `GpuSort`: the [`Sweep`], the [`conformance`] suite, the [`Results`]
//! format, and the [`worker`] process that keeps a faulty sort from taking the rest down.
//!
//! It is internal to gpusort, and may change in any release.
#![doc(hidden)]

mod arrays;
mod bit_range;
mod budget;
mod cell;
mod check;
pub mod conformance;
mod contrast;
mod counting;
mod diff;
mod emulation;
mod error;
mod estimate;
mod floor;
mod forms;
mod inspection;
mod load;
mod loaded;
mod machine;
pub mod model;
mod profile;
mod results;
mod segment_length;
mod series;
mod sizes;
mod store;
mod sweep;
mod timer;
pub mod worker;

pub use bit_range::BitRange;
pub use check::{Check, CheckDevice, Verdict};
pub use contrast::{Contrast, Shift, Span};
pub use diff::{Change, Diff};
pub use error::{Error, Result};
pub use estimate::{Basis, Estimate, Split};
pub use floor::{Floor, Read};
pub use inspection::Inspection;
pub use machine::{Gpu, Machine};
pub use profile::{Activity, Profile};
pub use results::{Cell, Kind, Results, Spread, Status, Totals};
pub use segment_length::SegmentLength;
pub use series::Series;
pub use sizes::{format_size, parse_sizes};
pub use store::{RESULTS_FILE, prepare_folder};
pub use sweep::{Progress, Sweep, SweepDevice};
pub use timer::{Bench, L2_OVERWRITES};
