//! What `compare` can learn from a sort besides its result. No sort needs any of it.

use crate::trace::Trace;
use crate::{Data, GpuSort, Result, Task};
use gpusort_device::Stream;
use std::time::Duration;

/// Details for sweeps, reports and drawings, reached through [`GpuSort::reporting`].
pub trait Reporting {
    /// The number of digit passes, for a radix sort that always makes the same number.
    fn passes(&self, _task: &Task) -> Option<u32> {
        None
    }

    /// The names and times of the phases of its last run on a GPU, if it keeps them. It waits for that run.
    fn phases(&self) -> Result<Vec<(&'static str, Duration)>> {
        Ok(Vec::new())
    }

    /// The device memory that it holds itself, apart from any [`Scratch`](crate::Scratch).
    fn own_bytes(&self) -> usize {
        0
    }

    /// The other processes, if this one sorts only a share of each array.
    fn team(&self) -> Option<&dyn Team> {
        None
    }

    /// Runs the steps of the algorithm on a few small keys, and records what each did. None if it has
    /// no drawing.
    fn trace(&self, _stream: &Stream, _keys: &[u8]) -> Result<Option<Trace>> {
        Ok(None)
    }

    /// The documented ways to call another library's sort, each with a name, if there are several. The
    /// first is the one that `run` uses. A sweep reports the fastest that sorts its input correctly.
    fn forms(&self, _task: &Task) -> Vec<(&'static str, Box<dyn GpuSort>)> {
        Vec::new()
    }

    /// The names and versions of other software that its speed depends on.
    fn versions(&self) -> Vec<(String, String)> {
        Vec::new()
    }
}

/// Nothing to report.
impl Reporting for () {}

/// Processes that each hold the same array, sort it together, and are timed in step. All must make the
/// same calls.
pub trait Team {
    /// The number of this process's GPU.
    fn gpu(&self) -> Result<usize>;

    /// Waits for all, and gives the longest of their times. It fails unless all give the same digest of their `input`.
    fn slowest(&self, stream: &Stream, input: u64, time: Duration) -> Result<Duration>;

    /// After a sort, fills in the others' shares of the result.
    fn gather(&self, stream: &Stream, data: Data) -> Result<()>;
}
