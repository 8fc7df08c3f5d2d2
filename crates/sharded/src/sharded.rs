//! The one call, and its choice of engine.

use crate::communicator::{Communicator, Copies};
use crate::merge::MOST_RUNS;
use crate::pool::{self, Pool};
use crate::shard::Member;
use crate::{Ranks, Shard, distributed, shared_va};
use bytemuck::Pod;
use gpusort_core::{Error, Options, Result, Scratch, SortOrder};
use gpusort_device::DeviceKind;
use gpusort_keys::Key;
use gpusort_merge::Comparator;
use std::time::Duration;

/// How the places reach each other's keys.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// `SharedVa` if the shards allow it, and otherwise `Distributed`.
    #[default]
    Automatic,
    /// They read them in place: for up to 32 shards in one GPU, or in GPUs with peer access.
    SharedVa,
    /// They send them: through NCCL between processes, and by copies within one.
    Distributed,
}

impl std::fmt::Display for Engine {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Automatic => "automatic",
            Self::SharedVa => "shared-va",
            Self::Distributed => "distributed",
        })
    }
}

/// A sharded sort, and the memory that it reuses: one copy of each shard, and a little more. A shard in
/// host memory takes a second copy. Wait for a sort's streams before using it on others.
#[derive(Default)]
pub struct Sharded {
    engine: Engine,
    pub(crate) ranks: Option<Ranks>,
    pub(crate) pools: Vec<Pool>,
    /// For each host-backed shard, its keys on the device.
    staged: Vec<Scratch>,
    last_used: Option<Engine>,
}

impl Sharded {
    /// One that always uses this engine.
    pub fn new(engine: Engine) -> Self {
        Self { engine, ..Self::default() }
    }

    /// Makes it one rank of several. Each then makes the same calls, with its one shard.
    #[must_use]
    pub fn with_ranks(self, ranks: Ranks) -> Self {
        Self { ranks: Some(ranks), ..self }
    }

    /// Sorts the shards as one array, and says which engine did. The result is ready for later work on each
    /// shard's stream, and in host-backed shards at once. `SharedVa` only queues work.
    ///
    /// After an error each shard still holds its own keys, perhaps in another order, and ranks must meet anew.
    pub fn sort<K: Key>(&mut self, shards: &mut [Shard<K>], options: Options) -> Result<Engine> {
        self.sort_in(SortOrder::BuiltIn(K::TYPE, options), &mut Shard::as_bytes(shards))
    }

    /// The same in an order of your own. Keys that tie stay in the order of their shards and places. An
    /// inconsistent comparator loses no key, but leaves the order unspecified.
    pub fn sort_by<T: Pod>(
        &mut self,
        shards: &mut [Shard<T>],
        order: &Comparator<T>,
    ) -> Result<Engine> {
        self.sort_in(order.order(), &mut Shard::as_bytes(shards))
    }

    /// Sorts shards that hold the bytes of the order's keys.
    pub(crate) fn sort_in(&mut self, order: SortOrder, shards: &mut [Shard<u8>]) -> Result<Engine> {
        let outcome = self.try_sort(order, shards);
        self.last_used = outcome.as_ref().ok().copied();
        // A rank that went on after an error would pair its next sort with the others' current one.
        outcome.inspect_err(|_| self.ranks.iter_mut().for_each(Ranks::leave))
    }

    /// Waits for the last sort, which ran on GPUs, and gives the name and time of each of its phases.
    pub fn phases(&self) -> Result<Vec<(&'static str, Duration)>> {
        self.last_used.map_or(Ok(Vec::new()), |engine| {
            pool::phases(&self.pools, engine == Engine::Distributed)
        })
    }

    /// The device memory that it holds now.
    pub fn bytes(&self) -> usize {
        self.pools.iter().map(Pool::bytes).chain(self.staged.iter().map(Scratch::bytes)).sum()
    }

    fn try_sort(&mut self, order: SortOrder, shards: &mut [Shard<u8>]) -> Result<Engine> {
        if matches!(order, SortOrder::BuiltIn(key, options) if options.bits(key) != (0..key.bits()))
        {
            return Err(Error::Unsupported(
                "a sharded sort orders whole keys only; use a comparator for some of their bits"
                    .into(),
            ));
        }
        let engine = self.choose(shards)?;
        if shards.is_empty() {
            return Ok(engine);
        }
        let fits = |(pool, shard): (&Pool, &Shard<u8>)| pool.device.is_same(shard.stream.device());
        self.pools.truncate(self.pools.iter().zip(&*shards).take_while(|&pair| fits(pair)).count());
        for shard in &shards[self.pools.len()..] {
            self.pools.push(Pool::new(shard.stream.device())?);
        }
        self.staged.resize_with(shards.len(), Scratch::default);

        let (mut members, mut on_host) = (Vec::new(), Vec::new());
        for (index, (shard, staged)) in shards.iter_mut().zip(&mut self.staged).enumerate() {
            let (stream, mut keys) = (shard.stream, shard.keys.reborrow());
            // The engines refuse keys of no size.
            let len = keys.slice().len().checked_div(order.key_bytes()).unwrap_or(0);
            if shard.is_on_host {
                let host = keys.into_host()?;
                keys = staged.workspace(stream.device(), host.len())?;
                stream.upload(host, keys.reborrow())?;
                on_host.push((index, host));
            }
            members.push(Member { stream, keys, len });
        }
        if engine == Engine::SharedVa {
            shared_va::sort(order, &mut members, &mut self.pools)?;
        } else {
            let mut copies = Copies(members.len());
            let communicator: &mut dyn Communicator =
                if let Some(ranks) = &mut self.ranks { ranks } else { &mut copies };
            distributed::sort(communicator, order, &mut members, &mut self.pools)?;
            if members.len() > 1 {
                // Views of one array may be read on any of their streams.
                members.iter().try_for_each(|member| member.stream.synchronize())?;
            }
        }
        for (index, host) in on_host {
            members[index].stream.download(members[index].keys.slice(), host)?;
        }
        Ok(engine)
    }

    fn choose(&self, shards: &[Shard<u8>]) -> Result<Engine> {
        if self.ranks.is_some() && shards.len() != 1 {
            return Err(Error::Invalid(format!("a rank sorts one shard, not {}", shards.len())));
        }
        for shard in shards {
            let (device, kind) = (shard.stream.device(), shards[0].stream.device().kind());
            if device.kind() != kind || (self.ranks.is_some() && kind != DeviceKind::Gpu) {
                return Err(Error::Invalid(
                    "the places must all be GPUs, or within one process all emulated".into(),
                ));
            }
            if !shard.is_on_host {
                shard.keys.slice().check_on(device)?;
            }
        }
        if self.engine == Engine::Distributed {
            return Ok(Engine::Distributed);
        }
        match (self.obstacle(shards)?, self.engine) {
            (None, _) => Ok(Engine::SharedVa),
            (Some(_), Engine::Automatic) => Ok(Engine::Distributed),
            (Some(reason), _) => Err(Error::Unsupported(format!(
                "shared-va does not apply, since {reason}; use distributed or automatic"
            ))),
        }
    }

    /// Why the places cannot read each other's keys in place, if so.
    fn obstacle(&self, shards: &[Shard<u8>]) -> Result<Option<String>> {
        if self.ranks.is_some() {
            return Ok(Some("the other shards are in other processes".into()));
        }
        if let Some(index) = shards.iter().position(|shard| shard.is_on_host) {
            return Ok(Some(format!(
                "shard {index} is in host memory, which shares no address space with a device"
            )));
        }
        if shards.len() > MOST_RUNS {
            return Ok(Some(format!(
                "it merges {MOST_RUNS} shards at most, and there are {}",
                shards.len()
            )));
        }
        for (reader, own) in shards.iter().enumerate() {
            for (holder, other) in shards.iter().enumerate() {
                if !own.stream.device().reach(other.stream.device())? {
                    return Ok(Some(format!(
                        "the GPU of shard {reader} has no peer access to that of shard {holder}"
                    )));
                }
            }
        }
        Ok(None)
    }
}
