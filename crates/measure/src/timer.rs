//! The one method of timing, used for every row of a sweep and by the Criterion benches.

use crate::loaded::Loaded;
use crate::{SegmentLength, forms};
use gpusort_core::{GpuSort, Options, Result, Task};
use gpusort_device::{Buffer, Device, DeviceKind, PinnedBuffer, Stream};
use gpusort_keys::{Distribution, Key, ValueType};
use gpusort_workload::Input;
use gpusort_workload::Reference;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Writing this many times a GPU's L2 leaves none of the input in it.
pub const L2_OVERWRITES: usize = 5;

/// More than the last-level cache that one core of common CPUs can use.
pub(crate) const CPU_CACHE_BYTES: usize = 64 << 20;

/// What is costly to set up on one device, and outlasts each input.
pub(crate) struct Timer {
    stream: Stream,
    /// Whether the device is idle before and after each timed sort.
    from_idle: bool,
    cache_filler: Buffer<u8>,
    /// A GPU's end of its transfers.
    pinned: Option<PinnedBuffer>,
}

impl Timer {
    pub fn new(device: &Device, from_idle: bool) -> Result<Self> {
        let bytes = if device.kind() == DeviceKind::Gpu {
            L2_OVERWRITES * device.properties().l2_bytes
        } else {
            CPU_CACHE_BYTES
        };
        Ok(Self {
            stream: device.stream()?,
            from_idle,
            cache_filler: device.alloc(bytes)?,
            pinned: None,
        })
    }

    pub fn device(&self) -> &Device {
        self.stream.device()
    }

    pub fn load(&mut self, reference: Arc<Reference>) -> Result<Loaded> {
        Loaded::new(&self.stream, reference)
    }

    /// One sample of the sort alone. Outside the timed span the input is restored, the spare arrays
    /// lose any earlier answer, and the cache is overwritten.
    pub fn time(&mut self, loaded: &mut Loaded, sort: &dyn GpuSort) -> Result<Duration> {
        let stream = &self.stream;
        loaded.restore(stream, sort)?;
        stream.fill(self.cache_filler.slice_mut(), 0)?;
        let team = sort.reporting().team().map(|team| (team, loaded.reference.input.digest()));
        let settle = || if self.from_idle { stream.synchronize() } else { Ok(()) };
        let timed = || {
            settle()?;
            loaded.sort(stream, sort)?;
            Result::Ok(settle()?)
        };
        let Some((team, input)) = team else {
            return stream.time(timed);
        };
        // All get the same time, so all go on to make the same choices.
        team.slowest(stream, input, Duration::ZERO)?;
        team.slowest(stream, input, stream.time(timed)?)
    }

    /// One sample, by the host's clock, of uploading from pinned memory, sorting and downloading.
    pub fn time_end_to_end(&mut self, loaded: &mut Loaded, sort: &dyn GpuSort) -> Result<Duration> {
        let stream = &self.stream;
        let [keys, values] =
            pinned_columns(&mut self.pinned, stream.device(), &loaded.widest_task())?;
        let [key_bytes, value_bytes] = loaded.original.bytes();
        loaded.original.download(stream, [&mut keys[..key_bytes], &mut values[..value_bytes]])?;
        stream.fill(self.cache_filler.slice_mut(), 0)?;
        stream.synchronize()?;
        let start = Instant::now();
        loaded.work.upload(stream, [&keys[..key_bytes], &values[..value_bytes]])?;
        loaded.sort(stream, sort)?;
        loaded.download(stream, [keys, values])?;
        Ok(start.elapsed())
    }

    /// What is wrong with the last run's result, if anything.
    pub fn fault(&mut self, loaded: &mut Loaded, sort: &dyn GpuSort) -> Result<Option<String>> {
        if let Some(team) = sort.reporting().team() {
            team.gather(&self.stream, loaded.work.data()?)?;
        }
        let (device, task) = (self.stream.device(), loaded.widest_task());
        let mut plain = None;
        let room = match device.kind() {
            DeviceKind::Gpu => pinned_columns(&mut self.pinned, device, &task)?,
            _ => plain.insert(Input::zeroed(task)).views_mut(),
        };
        loaded.fault(&self.stream, sort, room)
    }
}

fn pinned_columns<'a>(
    pinned: &'a mut Option<PinnedBuffer>,
    device: &Device,
    task: &Task,
) -> Result<[&'a mut [u8]; 2]> {
    let (key_bytes, value_bytes) = (task.len * task.key.bytes(), task.len * task.value.bytes());
    let values_at = key_bytes.next_multiple_of(size_of::<u64>());
    let kept = pinned.take().filter(|buffer| buffer.len() >= values_at + value_bytes);
    let buffer = kept.map_or_else(|| PinnedBuffer::new(device, values_at + value_bytes), Ok)?;
    let (keys, values) = pinned.insert(buffer).split_at_mut(values_at);
    Ok([&mut keys[..key_bytes], &mut values[..value_bytes]])
}

/// One input on a GPU or the host, for timing sorts in this process by the sweep's method.
pub struct Bench {
    timer: Timer,
    loaded: Loaded,
}

impl Bench {
    /// Makes the input and its reference, and loads it onto `device`.
    pub fn new(device: &Device, task: Task, distribution: Distribution, seed: u64) -> Result<Self> {
        Self::of_input(device, Input::generate(task, distribution, seed))
    }

    /// Like [`new`](Self::new), for uniform keys in segments.
    pub fn segmented(
        device: &Device,
        task: Task,
        length: SegmentLength,
        seed: u64,
    ) -> Result<Self> {
        let input = Input::generate(task, Distribution::Uniform, seed);
        Self::of_input(device, input.with_segmenting(Some(length.0), seed).with_local_positions())
    }

    /// Like [`new`](Self::new), for the caller's own keys.
    pub fn of_keys<K: Key>(device: &Device, keys: &[K]) -> Result<Self> {
        let task = Task::new(keys.len(), K::TYPE, ValueType::None, Options::default());
        Self::of_input(device, Input::of_keys(task, bytemuck::cast_slice(keys), 0))
    }

    /// Like [`new`](Self::new), for any input.
    pub fn of_input(device: &Device, input: Input) -> Result<Self> {
        let mut timer = Timer::new(device, false)?;
        let loaded = timer.load(Arc::new(Reference::new(input)))?;
        Ok(Self { timer, loaded })
    }

    /// One sample. The first for each sort also pays for compiling and allocating.
    pub fn time(&mut self, sort: &dyn GpuSort) -> Result<Duration> {
        self.timer.time(&mut self.loaded, sort)
    }

    /// The fastest of the [forms](gpusort_core::reporting::Reporting::forms) of `sort` on this input, if it has several.
    pub fn fastest_form(&mut self, sort: &dyn GpuSort) -> Result<Option<Box<dyn GpuSort>>> {
        const BUDGET_SECONDS: f64 = 2.0;
        let task = self.loaded.task();
        let ranked = forms::fastest_first(sort, &task, BUDGET_SECONDS, |form, _| self.time(form))?;
        Ok(ranked.into_iter().next().map(|form| form.sort))
    }

    /// What is wrong with the result of the last sample, which `sort` made, if anything.
    pub fn fault(&mut self, sort: &dyn GpuSort) -> Result<Option<String>> {
        self.timer.fault(&mut self.loaded, sort)
    }
}
