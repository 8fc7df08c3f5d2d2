//! The trait that a sort implements, and the methods that call it.

use crate::trace::Trace;
use crate::{Data, Error, Info, Job, Options, Result, Scratch, Side, Task, positions};
use bytemuck::Pod;
use gpusort_device::{Device, Program, Properties, SliceMut, Stream};
use gpusort_keys::{Bits, Key, with_bits};
use std::time::Duration;

/// A sorting algorithm. Callers use the methods of [`Sort`], which every `GpuSort` has.
pub trait GpuSort: Send + Sync {
    /// Its name and properties.
    fn info(&self) -> Info;

    /// Queues the sort on the job's stream, and says where the result will lie. It should do all
    /// that can fail (compiling, asking for memory) before it moves a key.
    fn run(&self, job: &mut Job) -> Result<Side>;

    /// Refuses, with the reason, a task that this sort cannot do here.
    fn supports(&self, _task: &Task) -> Result<()> {
        Ok(())
    }

    /// Whether it can order by a [range of bits](Options::with_bits). If not, it is never asked to.
    fn takes_bit_ranges(&self) -> bool {
        false
    }

    /// Whether it can sort [segments](Data::with_segments). If not, it is never given any.
    fn takes_segments(&self) -> bool {
        false
    }

    /// Whether it waits for the device in mid-sort, so that no CUDA graph can capture it.
    fn waits_for_device(&self) -> bool {
        false
    }

    /// The device code that `task` needs on such a device.
    fn programs(&self, _device: &Properties, _task: &Task) -> Vec<Program> {
        Vec::new()
    }

    /// Compiles what `task` needs, so that the first run need not.
    fn prepare(&self, device: &Device, task: &Task) -> Result<()> {
        let programs = self.programs(device.properties(), task);
        Ok(programs.iter().try_for_each(|program| device.module(program).map(drop))?)
    }

    /// The lengths at which it fills a tile or changes path, for these types on such a device. The
    /// conformance suite tests around each.
    fn boundaries(&self, _device: &Properties, _task: &Task) -> Vec<usize> {
        Vec::new()
    }

    /// The number of digit passes, for a radix sort that always makes the same number.
    #[doc(hidden)]
    fn passes(&self, _task: &Task) -> Option<u32> {
        None
    }

    /// The names and times of the phases of its last run on a GPU, if it keeps them. It waits for that run.
    #[doc(hidden)]
    fn phases(&self) -> Result<Vec<(&'static str, Duration)>> {
        Ok(Vec::new())
    }

    /// The device memory that it holds itself, apart from any [`Scratch`].
    #[doc(hidden)]
    fn own_bytes(&self) -> usize {
        0
    }

    /// The other processes, if this one sorts only a share of each array.
    #[doc(hidden)]
    fn team(&self) -> Option<&dyn Team> {
        None
    }

    /// Runs the steps of the algorithm on a few small keys, and records what each did.
    #[doc(hidden)]
    fn trace(&self, _stream: &Stream, _keys: &[u8]) -> Result<Trace> {
        Err(Error::Unsupported(format!(
            "{} has no drawing; the radix, bitonic and odd-even sorts have",
            self.info().name
        )))
    }

    /// The documented ways to call another library's sort, each with a name, if there are several. The
    /// first is the one that `run` uses. A sweep reports the fastest that sorts its input correctly.
    #[doc(hidden)]
    fn forms(&self, _task: &Task) -> Vec<(&'static str, Box<dyn GpuSort>)> {
        Vec::new()
    }

    /// The names and versions of other software that its speed depends on.
    #[doc(hidden)]
    fn versions(&self) -> Vec<(String, String)> {
        Vec::new()
    }
}

/// Processes that each hold the same array, sort it together, and are timed in step. All must make the
/// same calls.
#[doc(hidden)]
pub trait Team {
    /// The number of this process's GPU.
    fn gpu(&self) -> Result<usize>;

    /// Waits for all, and gives the longest of their times. It fails unless all give the same digest of their `input`.
    fn slowest(&self, stream: &Stream, input: u64, time: Duration) -> Result<Duration>;

    /// After a sort, fills in the others' shares of the result.
    fn gather(&self, stream: &Stream, data: Data) -> Result<()>;
}

/// The ways to call a [`GpuSort`].
pub trait Sort: GpuSort {
    /// Refuses, with the reason, a task that makes no sense or that this sort cannot do here.
    #[doc(hidden)]
    fn accepts(&self, task: &Task) -> Result<()> {
        if !task.orders_whole_keys() {
            let (bits, key) = (task.bits(), task.key);
            if bits.start > bits.end || bits.end > key.bits() {
                return Err(Error::Invalid(format!(
                    "{bits:?} is not within the {} bits of {key}",
                    key.bits()
                )));
            }
            if task.options.nan_last && key.is_float() {
                return Err(Error::Invalid(
                    "a range of bits cannot tell a NaN; drop it, or `nan_last`".into(),
                ));
            }
            if !self.takes_bit_ranges() {
                return Err(Error::Unsupported(format!(
                    "{} orders whole keys only; a range of bits needs a radix sort, and no segments",
                    self.info().name
                )));
            }
        }
        self.supports(task)
    }

    /// Refuses, with the reason, unless this sort takes segments.
    #[doc(hidden)]
    fn accepts_segments(&self) -> Result<()> {
        if self.takes_segments() {
            return Ok(());
        }
        let name = self.info().name;
        Err(Error::Unsupported(format!("{name} sorts whole arrays only; use `segmented`")))
    }

    /// Queues a sort of arrays in the memory of the stream's device. The result lies in the input
    /// arrays, unless spare ones were lent and this returns [`Side::Spare`].
    ///
    /// Once it has run for the same task with the same scratch, it neither allocates device memory
    /// nor waits for the device, unless it [says so](GpuSort::waits_for_device).
    fn sort(
        &self,
        stream: &Stream,
        data: Data,
        options: Options,
        scratch: &mut Scratch,
    ) -> Result<Side> {
        let task = data.task(options);
        data.check_on(stream.device())?;
        self.accepts(&task)?;
        data.segments.map_or(Ok(()), |_| self.accepts_segments())?;
        let mut job = Job { stream, task, data, scratch };
        let has_work = task.len > 0 && !task.bits().is_empty();
        let side = if has_work { self.run(&mut job)? } else { Side::Input };
        if side == Side::Input && job.data.ends_in_spare {
            let memory = job.with_spare(0)?;
            return memory.input.copy_to(stream, memory.spare).map(|()| Side::Spare);
        }
        if side == Side::Spare && job.data.spare.is_none() {
            let memory = job.with_spare(0)?;
            memory.spare.copy_to(stream, memory.input)?;
            return Ok(Side::Input);
        }
        Ok(side)
    }

    /// Sorts a host slice on the stream's device: copies it there, sorts, and copies it back.
    fn sort_slice<K: Key>(&self, stream: &Stream, keys: &mut [K], options: Options) -> Result<()> {
        let (mut buffer, mut scratch) = (stream.upload_new(keys)?, Scratch::default());
        self.sort(stream, Data::keys(buffer.slice_mut()), options, &mut scratch)?;
        Ok(stream.download(buffer.slice(), keys)?)
    }

    /// Like [`sort_slice`](Self::sort_slice), with a value of 4 or 8 bytes for each key.
    fn sort_slice_pairs<K: Key, V: Pod>(
        &self,
        stream: &Stream,
        keys: &mut [K],
        values: &mut [V],
        options: Options,
    ) -> Result<()> {
        if keys.len() != values.len() {
            return Err(Error::UnequalLengths { keys: keys.len(), values: values.len() });
        }
        let (mut key_buffer, mut value_buffer) =
            (stream.upload_new(keys)?, stream.upload_new(values)?);
        let mut scratch = Scratch::default();
        self.sort(
            stream,
            Data::pairs(key_buffer.slice_mut(), value_buffer.slice_mut())?,
            options,
            &mut scratch,
        )?;
        stream.download(key_buffer.slice(), keys)?;
        Ok(stream.download(value_buffer.slice(), values)?)
    }

    /// Queues a sort of `keys` that also fills `positions` with where each sorted key was, counting
    /// from 0. Equal keys keep their order, so the sort must be stable. `P` is `u32` or `u64`.
    #[doc(hidden)]
    fn argsort<K: Key, P: Bits>(
        &self,
        stream: &Stream,
        mut keys: SliceMut<K>,
        mut positions: SliceMut<P>,
        options: Options,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let info = self.info();
        if !info.stable {
            return Err(Error::Unsupported(format!(
                "argsort needs a stable sort, and {} is not; use `radix`",
                info.name
            )));
        }
        let data = Data::pairs(keys.reborrow(), positions.reborrow())?;
        data.check_on(stream.device())?;
        self.accepts(&data.task(options))?;
        positions::number(stream, positions.reborrow())?;
        self.sort(stream, Data::pairs(keys, positions)?, options, scratch).map(drop)
    }

    /// The positions of a host slice's keys in sorted order, like NumPy's stable `argsort`. Equal
    /// keys keep their order with any sort: after an unstable one, the host puts them back in it.
    #[doc(hidden)]
    fn argsort_slice<K: Key>(
        &self,
        stream: &Stream,
        keys: &[K],
        options: Options,
    ) -> Result<Vec<usize>> {
        let mut buffer = stream.upload_new(keys)?;
        with_bits!(if u32::try_from(keys.len()).is_ok() { 4 } else { 8 }, P => {
            let mut sorted: Vec<P> = (0..keys.len() as u64).map(P::from_low_bits).collect();
            let mut numbers = stream.upload_new(&sorted)?;
            let data = Data::pairs(buffer.slice_mut(), numbers.slice_mut())?;
            self.sort(stream, data, options, &mut Scratch::default())?;
            stream.download(numbers.slice(), &mut sorted)?;
            let mut positions: Vec<usize> = sorted.iter().map(|n| n.to_word() as usize).collect();
            if !self.info().stable {
                let bits: &[K::Bits] = bytemuck::cast_slice(keys);
                positions.chunk_by_mut(|&a, &b| bits[a] == bits[b]).for_each(<[_]>::sort_unstable);
            }
            Ok(positions)
        })
    }
}

impl<S: GpuSort + ?Sized> Sort for S {}
