//! Where one sort's time goes: each kernel and copy, and the host's share.

use crate::arrays::Arrays;
use gpusort_core::{GpuSort, Info, Result, Scratch, Sort, Task};
use gpusort_device::{Clock, Device, DeviceKind, Span};
use gpusort_keys::Distribution;
use gpusort_workload::Input;
use gpusort_workload::Reference;

/// All calls of one kernel or copy, or one kind of the host's work.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Activity {
    /// A kernel's name, or what else it was.
    pub name: String,
    /// How often it happened.
    pub calls: usize,
    /// All of its time, in milliseconds.
    pub total_ms: f64,
    /// Its shortest call.
    pub min_ms: f64,
    /// Its longest call.
    pub max_ms: f64,
}

/// Several runs of allocating, uploading from ordinary memory, sorting and downloading.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Profile {
    /// The sort.
    pub sort: Info,
    /// What it sorted.
    pub task: Task,
    /// The keys' distribution.
    pub distribution: Distribution,
    /// The device's name.
    pub device: String,
    /// The number of runs.
    pub runs: usize,
    /// The device's work, longest first.
    pub on_device: Vec<Activity>,
    /// The calling thread's, longest first.
    pub on_host: Vec<Activity>,
    /// What was wrong with the last run's result, if anything.
    pub fault: Option<String>,
}

impl Profile {
    /// Takes a profile in this process, after one run that compiles and loads the kernels.
    pub fn take(
        sort: &dyn GpuSort,
        device: &Device,
        task: Task,
        distribution: Distribution,
        seed: u64,
        runs: usize,
    ) -> Result<Self> {
        gpusort_core::capability::check_task(sort, &task)?;
        let stream = device.stream()?;
        // An input that the device cannot hold is refused before the host makes it.
        drop(device.alloc::<u8>(task.len.saturating_mul(task.item_bytes()))?);
        let reference = Reference::new(Input::generate(task, distribution, seed));
        let (info, mut output) = (sort.info(), Input::zeroed(task));
        let mut run = || -> Result<()> {
            let (mut arrays, mut scratch) =
                (Arrays::unset(device, task, 0, 0)?, Scratch::default());
            arrays.upload(&stream, reference.input.views())?;
            let data = arrays.data()?;
            let queue = || sort.sort(&stream, data, task.options, &mut scratch);
            if device.kind() == DeviceKind::Host {
                stream.named(&info.name, queue)
            } else {
                queue()
            }?;
            stream.synchronize()?;
            arrays.download(&stream, output.views_mut())
        };
        run()?;
        let mut spans = device.profile(|| (0..runs).try_for_each(|_| run()))?;
        // On the host, the copies and allocations are this function's own, and no part of the sort.
        spans.retain(|span| device.kind() != DeviceKind::Host || span.name == info.name);
        Ok(Self {
            fault: reference.verify(&info, output.views_mut()).err(),
            sort: info,
            task,
            distribution,
            device: device.properties().name.clone(),
            runs,
            on_device: activities(&spans, Clock::Device),
            on_host: activities(&spans, Clock::Host),
        })
    }
}

fn activities(spans: &[Span], clock: Clock) -> Vec<Activity> {
    let mut activities: Vec<Activity> = Vec::new();
    for span in spans.iter().filter(|span| span.clock == clock) {
        let ms = span.time.as_secs_f64() * 1e3;
        match activities.iter_mut().find(|activity| activity.name == span.name) {
            Some(known) => {
                (known.calls, known.total_ms) = (known.calls + 1, known.total_ms + ms);
                (known.min_ms, known.max_ms) = (known.min_ms.min(ms), known.max_ms.max(ms));
            }
            None => {
                let name = span.name.clone();
                activities.push(Activity { name, calls: 1, total_ms: ms, min_ms: ms, max_ms: ms });
            }
        }
    }
    activities.sort_by(|a, b| b.total_ms.total_cmp(&a.total_ms));
    activities
}
