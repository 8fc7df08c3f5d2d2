//! The [`GpuSort`] trait that every sort implements, on a GPU or on the CPU, and the checked way to
//! call one, [`Sort`].

mod data;
mod error;
mod info;
mod job;
mod positions;
mod segments;
mod sort;
mod task;
#[doc(hidden)]
pub mod trace;

pub use data::{Columns, Data, Side};
pub use error::{Error, Result};
pub use gpusort_keys::Options;
pub use info::{Family, Growth, Info, Place};
pub use job::{Job, Layout, Memory, Scratch};
#[doc(hidden)]
pub use positions::number as number_positions;
pub use segments::Segments;
pub use sort::{GpuSort, Sort, Team};
pub use task::Task;
