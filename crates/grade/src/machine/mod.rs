//! The third layer: building a submission and running it, confined. The sweep and `inspect` build through it too.
//!
//! A [`Machine`] has a device, nvcc and the rules of confinement. It builds a [`Submission`] into a [`Built`] library.
//! A [`Runner`] tries inputs on that, in a child process.

mod build;
mod child;
pub mod clocks;
mod connection;
mod control;
pub mod files;
mod own;
mod row;
mod runner;
mod sandbox;
mod sanitizer;
mod stop;
mod submission;
mod tools;
mod whole_program;

pub use build::Built;
pub use child::wire::Mode;
pub use child::{Watch, is_child, serve, time_reference};
pub use control::Control;
pub use own::{Inspector, OwnSort};
pub use row::SweepRow;
pub use runner::{Run, Runner};
pub use sanitizer::Sanitizer;
pub use stop::Stop;
pub use submission::Submission;
pub use tools::{GradeDevice, Machine};
pub use whole_program::{Seen, ShownArray, run_program};
