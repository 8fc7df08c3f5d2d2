//! The model that estimates a time from a [`Trace`](gpusort_ptx::Trace). `docs/estimates.md` explains it.

mod advice;
mod calibrate;
mod card;
mod growth;
mod time;

pub use advice::{Advice, Cure};
pub use calibrate::calibration_program;
pub use card::{Card, Crowding};
pub(crate) use growth::grown;
pub use time::{KernelTime, Prediction};
