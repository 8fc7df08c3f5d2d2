//! An interpreter of PTX, the assembly language that NVIDIA's compilers make of CUDA. It runs what a GPU would
//! run, a warp at a time, finds illegal accesses and races, and counts what each line of source does.
//! `docs/interpreter.md` describes the machine.
//!
//! A [`Module`] is parsed text. A [`Machine`] has memory, and launches a module's kernels. [`runtime`] connects a
//! machine to host code that nvcc has built.
//!
//! It is internal to gpusort, and may change in any release.
#![doc(hidden)]

mod code;
mod counts;
mod cubin;
mod decode;
mod finding;
mod machine;
mod module;
mod nameless;
mod real;
pub mod runtime;
mod site;
mod source;
mod syntax;
mod trace;
mod types;
mod waste;

pub use counts::{KernelCounts, Tally};
pub use finding::{Finding, Flaw};
pub use machine::Visibility;
pub use machine::{Allocation, Conduct, Kernel, Launch, Limits, Machine, Origin, Settings};
pub use module::Module;
pub use nameless::Nameless;
pub use site::Site;
pub use source::Line;
pub use trace::{BlockNeeds, Calls, Demand, KernelTrace, Service, Trace};
pub use waste::{Cause, Waste};

use serde::{Deserialize, Serialize};

/// The result of loading or running PTX.
pub type Result<T> = std::result::Result<T, Stop>;

/// Why a kernel did not run to its end.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
pub enum Stop {
    /// The interpreter lacks something. The kernel may well be right.
    #[error("the PTX interpreter cannot run it: {0}")]
    Unsupported(String),
    /// A GPU would not have launched it.
    #[error("{0}")]
    Refused(String),
    /// A GPU would have stopped it with an error.
    #[error("{0}")]
    Fault(Box<Finding>),
    /// It would never end, or it went past [`Limits::without_progress`] or [`Limits::launches`].
    #[error("{0}")]
    Endless(String),
    /// It went past [`Limits::instructions`].
    #[error("it takes more than {0} warp instructions")]
    OverBudget(u64),
}
