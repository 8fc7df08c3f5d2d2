//! `sharded`: the sharded sort behind the `GpuSort` trait, for sweeps and the conformance suite.

use crate::communicator::{Communicator, Post, Span, gather_words};
use crate::merge::{self, MOST_RUNS};
use crate::{Engine, Launch, Ranks, Shard, Sharded, shared_va, splitters};
use gpusort_core::reporting::{Reporting, Team};
use gpusort_core::{Data, Error, Family, GpuSort, Growth, Info, Job, Result, Scratch, Side, Task};
use gpusort_device::{Device, DeviceKind, Event, Program, Properties, Stream};
use gpusort_keys::ValueType;
use gpusort_radix::Radix;
use std::num::NonZeroUsize;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

/// `sharded`: cuts one array into even shards, and sorts them as [`Sharded`] does. Keys only.
#[doc(hidden)]
pub struct ShardedSort {
    places: usize,
    engine: Engine,
    launch: Option<Launch>,
    /// An error is kept, so that ranks that failed to meet are not waited for again.
    state: Mutex<Option<Result<State>>>,
}

struct State {
    streams: Vec<Stream>,
    sharded: Sharded,
    fork: Event,
    words: Scratch,
}

impl Default for ShardedSort {
    fn default() -> Self {
        Self::new(NonZeroUsize::MIN.saturating_add(1), Engine::Automatic)
    }
}

impl ShardedSort {
    /// Over this many [places](Device::places) of the stream's device.
    pub fn new(places: NonZeroUsize, engine: Engine) -> Self {
        Self { places: places.get(), engine, launch: None, state: Mutex::default() }
    }

    /// As one rank of a sweep. Every rank has the whole array, and sorts only its share of it. Each checks the whole
    /// result. Such a sweep has no times with transfers, and stops at its first fault.
    #[doc(hidden)]
    pub fn launched(launch: Launch) -> Self {
        Self {
            places: launch.ranks(),
            engine: Engine::Distributed,
            launch: Some(launch),
            state: Mutex::default(),
        }
    }

    fn lens(&self, len: usize) -> Vec<usize> {
        (0..self.places)
            .map(|place| len / self.places + usize::from(place < len % self.places))
            .collect()
    }

    fn is_distributed(&self) -> bool {
        self.engine == Engine::Distributed
            || (self.engine == Engine::Automatic && self.places > MOST_RUNS)
    }

    fn with_state<T>(
        &self,
        device: &Device,
        work: impl FnOnce(&mut State) -> Result<T>,
    ) -> Result<T> {
        let open = || {
            let sharded = Sharded::new(self.engine);
            let (streams, sharded) = match &self.launch {
                Some(launch) => {
                    (vec![device.stream()?], sharded.with_ranks(Ranks::meet(launch, device)?))
                }
                None => (device.places(self.places)?, sharded),
            };
            Ok(State { streams, sharded, fork: device.event()?, words: Scratch::default() })
        };
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        state.take_if(|state| {
            state
                .as_ref()
                .map_or(self.launch.is_none(), |state| !state.streams[0].device().is_same(device))
        });
        work(state.get_or_insert_with(open).as_mut().map_err(|error| error.clone())?)
    }

    fn with_ranks<T>(
        &self,
        stream: &Stream,
        work: impl FnOnce(&mut Ranks, &mut Scratch) -> Result<T>,
    ) -> Result<T> {
        self.with_state(stream.device(), |State { sharded, words, .. }| {
            work(
                sharded
                    .ranks
                    .as_mut()
                    .ok_or_else(|| Error::Invalid("there are no other ranks".into()))?,
                words,
            )
        })
    }
}

impl GpuSort for ShardedSort {
    fn info(&self) -> Info {
        let engine = if self.is_distributed() { Engine::Distributed } else { Engine::SharedVa };
        let places = if self.launch.is_some() { "NCCL ranks" } else { "places" };
        let summary =
            format!("radix in each of {} {places}, then a merge: the {engine} engine", self.places);
        Info::new("sharded", Family::Radix, Growth::Linear, summary)
    }

    fn run(&self, job: &mut Job) -> Result<Side> {
        let (stream, task) = (job.stream(), job.task());
        let mut sizes: Vec<usize> =
            self.lens(task.len).iter().map(|len| len * task.key.bytes()).collect();
        let mut keys = job.input().keys;
        if let Some(launch) = &self.launch {
            let (start, size) =
                (sizes[..launch.rank()].iter().sum::<usize>(), sizes[launch.rank()]);
            (sizes, keys) = (vec![size], keys.range(start..start + size)?);
        }
        self.with_state(stream.device(), |State { streams, sharded, fork, .. }| {
            stream.record(fork)?;
            streams.iter().try_for_each(|place| place.wait_for(fork))?;
            sharded.sort_in((&task).into(), &mut Shard::split(keys, streams, &sizes)?)?;
            sharded.pools.iter().try_for_each(|pool| stream.wait_for(&pool.marks.merged))?;
            Ok(Side::Input)
        })
    }

    fn supports(&self, task: &Task) -> Result<()> {
        if task.value == ValueType::None {
            return Ok(());
        }
        Err(Error::Unsupported(
            "sharded takes no values; in the library, sort structs by a comparator".into(),
        ))
    }

    fn waits_for_device(&self) -> bool {
        self.is_distributed()
    }

    fn programs(&self, device: &Properties, task: &Task) -> Vec<Program> {
        let (runs, task) = (
            self.places.min(MOST_RUNS),
            &Task::new(task.len, task.key, ValueType::None, task.options),
        );
        let search = if self.is_distributed() {
            splitters::program(task.into())
        } else {
            shared_va::selection(task.into(), runs)
        };
        let own = [search, merge::build(task.into(), device, runs).map(|built| built.0)]
            .into_iter()
            .flatten();
        own.chain(Radix.programs(device, &task.with_len(task.len.div_ceil(self.places)))).collect()
    }

    fn prepare(&self, device: &Device, task: &Task) -> Result<()> {
        let place = self.with_state(device, |state| Ok(state.streams[0].device().clone()))?;
        Ok(self
            .programs(place.properties(), task)
            .iter()
            .try_for_each(|program| place.module(program).map(drop))?)
    }

    /// Fewer keys than places, and several tiles to merge in each.
    fn boundaries(&self, _: &Properties, _: &Task) -> Vec<usize> {
        vec![self.places, 20_000 * self.places]
    }

    fn reporting(&self) -> &dyn Reporting {
        self
    }
}

impl Reporting for ShardedSort {
    fn phases(&self) -> Result<Vec<(&'static str, Duration)>> {
        let state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let on_gpu = state
            .iter()
            .flatten()
            .find(|state| state.streams[0].device().kind() == DeviceKind::Gpu);
        on_gpu.map_or(Ok(Vec::new()), |state| state.sharded.phases())
    }

    fn own_bytes(&self) -> usize {
        let state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        state.iter().flatten().map(|state| state.sharded.bytes()).sum()
    }

    fn team(&self) -> Option<&dyn Team> {
        self.launch.as_ref().map(|_| self as _)
    }
}

impl Team for ShardedSort {
    fn gpu(&self) -> Result<usize> {
        self.launch.as_ref().map_or(Ok(0), Launch::gpu)
    }

    fn slowest(&self, stream: &Stream, input: u64, time: Duration) -> Result<Duration> {
        self.with_ranks(stream, |ranks, words| {
            let room = words.workspace(stream.device(), (self.places + 1) * size_of::<[u64; 2]>())?;
            // SAFETY: that is room for two words of each rank, and two more.
            let all = unsafe {
                gather_words(
                    ranks,
                    &[(stream, vec![input, time.as_nanos() as u64], room.slice().address())],
                )
            }?;
            if let Some(rank) = all.iter().position(|words| words[0] != input) {
                return Err(Error::Ranks(format!("rank {rank} is at another input; it may lack the memory for this one, or have other flags")));
            }
            Ok(Duration::from_nanos(all.iter().map(|words| words[1]).max().unwrap_or(0)))
        })
    }

    fn gather(&self, stream: &Stream, data: Data) -> Result<()> {
        self.with_ranks(stream, |ranks, _| {
            let (task, rank) = (data.task(Default::default()), ranks.ranks().0);
            let sizes = self.lens(task.len).into_iter().map(|len| len * task.key.bytes());
            let mut received = Span::consecutive(data.columns().addresses()[0], sizes);
            let mut sent = vec![received[rank]; self.places];
            (sent[rank].bytes, received[rank].bytes) = (0, 0);
            // SAFETY: the shares lie apart in the borrowed array, and every rank cuts it alike.
            unsafe { ranks.all_to_all(&[Post { stream, sent, received }]) }?;
            ranks.wait(&[stream])
        })
    }
}
