//! Ranking the [forms](gpusort_core::reporting::Reporting::forms) of a peer, so that it is timed at its best.

use crate::budget::sample_count;
use gpusort_core::{GpuSort, Result, Task};
use std::time::Duration;

/// Enough to rank the forms. The samples that are reported are taken afresh.
const MOST_SAMPLES: usize = 7;

pub struct Form {
    pub name: &'static str,
    pub sort: Box<dyn GpuSort>,
    /// Whether it is the sort's first form, which must be right on every input.
    pub is_default: bool,
}

/// The forms of `sort`, fastest first. `time` takes one sample, and is told if that is a form's first.
pub fn fastest_first(
    sort: &dyn GpuSort,
    task: &Task,
    budget: f64,
    mut time: impl FnMut(&dyn GpuSort, bool) -> Result<Duration>,
) -> Result<Vec<Form>> {
    let mut ranked = Vec::new();
    for (index, (name, sort)) in sort.reporting().forms(task).into_iter().enumerate() {
        time(&*sort, true)?;
        let mut times = vec![time(&*sort, false)?];
        while times.len() < sample_count(times[0].as_secs_f64(), budget).min(MOST_SAMPLES) {
            times.push(time(&*sort, false)?);
        }
        times.sort();
        ranked.push((times[times.len() / 2], Form { name, sort, is_default: index == 0 }));
    }
    ranked.sort_by_key(|&(median, _)| median);
    Ok(ranked.into_iter().map(|(_, form)| form).collect())
}
