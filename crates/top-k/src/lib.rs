//! [`TopK`]: the first k keys of a stable sort, for little more than one read of the keys.

mod selection;
mod sieve;
#[cfg(all(test, target_os = "linux"))]
mod tests;
mod tuning;

use gpusort_core::capability::Capabilities;
use gpusort_core::plan::{Outline, Plan};
use gpusort_core::{Family, GpuSort, Growth, Info, Job, Result, Side, Task};
use gpusort_device::Properties;
use gpusort_merge::Segmented;
use gpusort_radix::Radix;
use selection::Selection;

/// `top-k`: builds a tree of minima in one read, and walks down it to the first k keys of each segment.
/// Where k is so large a share that a whole sort is quicker, it is `radix` or `segmented`. Stable.
#[derive(Debug, Clone, Copy, Default)]
pub struct TopK;

/// The sort of all the keys of `outline`.
fn whole_sort(device: &Properties, outline: &Outline) -> Result<Plan> {
    if outline.segments.is_some() {
        Segmented.plan(device, outline)
    } else {
        Radix.plan(device, outline)
    }
}

impl GpuSort for TopK {
    fn info(&self) -> Info {
        let summary = "the first k of a stable sort, by a tree of minima";
        Info::new("top-k", Family::Radix, Growth::Linear, summary).with_stable(true)
    }

    fn run(&self, job: &mut Job) -> Result<Side> {
        let plan = self.plan(job.stream().device().properties(), job.outline())?;
        // SAFETY: the plan is this job's.
        unsafe { plan.run(job) }
    }

    fn plan(&self, device: &Properties, outline: &Outline) -> Result<Plan> {
        match Selection::new(device, outline) {
            Some(selection) => selection.plan(device, outline),
            None => whole_sort(device, &Outline { top: None, ..*outline }),
        }
    }

    fn takes_bit_ranges(&self) -> bool {
        true
    }

    fn takes_segments(&self) -> bool {
        true
    }

    /// A tile of the walk, and lengths from which a tree has one level and two.
    fn boundaries(&self, _: &Properties, task: &Task) -> Vec<usize> {
        vec![512 * tuning::piece(task), 1 << 17, 1 << 21]
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            numpy_ties: true,
            tied_zeros: true,
            positions: true,
            selects: Some(|device, outline| Selection::new(device, outline).is_some()),
            ..Capabilities::default()
        }
    }
}
