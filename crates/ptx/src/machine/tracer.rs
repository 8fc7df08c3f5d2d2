//! Gathering a [`Trace`]: each block's demand as it ends, and the host's calls.

use super::block::Block;
use super::timing::Chain;
use super::{Launch, Machine, volume};
use crate::code::Code;
use crate::{BlockNeeds, Calls, Demand, KernelTrace, Service, Site, Trace};
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

/// Finding a site's line is slow. Past this many sites, a call counts with an earlier one of its function.
const MOST_SITES: usize = 64;

/// The keys are addresses, so one multiplication spreads them well enough.
#[derive(Default)]
struct Spread(u64);

impl Hasher for Spread {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    fn write_u64(&mut self, word: u64) {
        self.0 = (self.0 ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(26);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

type ByAddress<T> = HashMap<u64, T, BuildHasherDefault<Spread>>;

#[derive(Default)]
pub struct Tracer {
    /// Each with the threads of its largest launch.
    kernels: Vec<(KernelTrace, u64)>,
    /// Each with its site, and the digest of that.
    calls: Vec<(Calls, Site, usize)>,
    /// Whether the GPU has been given work since the host last waited.
    is_busy: bool,
    /// The calls that made that wait.
    waiter: Option<usize>,
    /// These are of the running launch.
    demand: Demand,
    longest: Chain,
    /// For each 64 neighbouring sectors, those that were read and those that were written.
    sectors: ByAddress<[u64; 2]>,
    atomics: ByAddress<u64>,
}

impl Tracer {
    /// Notes that a sector of global memory is read or written.
    pub fn touch(&mut self, sector: u64, is_written: bool) {
        self.sectors.entry(sector / 64).or_default()[usize::from(is_written)] |= 1 << (sector % 64);
    }

    /// Notes atomic operations on a sector that must follow one another.
    pub fn contend(&mut self, sector: u64, operations: u64) {
        *self.atomics.entry(sector).or_default() += operations;
    }

    pub(super) fn end_block(&mut self, block: &Block) {
        let spent = || block.warps.iter().map(|warp| &warp.timing.spent);
        let slots = spent().map(|it| it.slots).sum::<u64>() as f64;
        let passes = spent().map(|it| it.passes).sum::<u64>() as f64;
        let chain = spent().map(|it| it.floor).fold(Chain::default(), Chain::later);
        let (sum, [cycles, near, far]) = (&mut self.demand, chain.parts());
        sum.blocks += 1.0;
        sum.slots += slots;
        sum.passes += passes;
        sum.l2_sectors += spent().map(|it| it.l2_sectors).sum::<u64>() as f64;
        sum.stored_lines += spent().map(|it| it.stored_lines).sum::<u64>() as f64;
        sum.chain_cycles += cycles;
        sum.chain_near_trips += near;
        sum.chain_far_trips += far;
        sum.busiest_slots = sum.busiest_slots.max(slots);
        sum.busiest_passes = sum.busiest_passes.max(passes);
        self.longest = self.longest.later(chain);
    }

    pub(super) fn end_launch(&mut self, code: &Code, launch: &Launch) {
        self.give_work();
        let mut own = Demand { launches: 1.0, ..std::mem::take(&mut self.demand) };
        [own.longest_cycles, own.longest_near_trips, own.longest_far_trips] =
            std::mem::take(&mut self.longest).parts();
        for [read, written] in std::mem::take(&mut self.sectors).into_values() {
            own.footprint += f64::from((read | written).count_ones());
            own.moved_sectors += f64::from(read.count_ones() + written.count_ones());
        }
        own.contended_atomics =
            std::mem::take(&mut self.atomics).into_values().max().unwrap_or(0) as f64;

        let place = self.kernels.iter().position(|known| known.0.name == code.name);
        let (kernel, most_threads) = match place {
            Some(place) => &mut self.kernels[place],
            None => self.kernels.push_mut(Default::default()),
        };
        kernel.demand = Demand::combine([kernel.demand, own], |[a, b]| a + b);
        let threads = volume(launch.block);
        if threads * volume(launch.grid) > *most_threads {
            let shared_bytes = (code.static_shared_bytes + launch.shared_bytes) as u32;
            kernel.needs = BlockNeeds { threads: threads as u32, shared_bytes, ..code.needs };
            (kernel.name, *most_threads) = (code.name.clone(), threads * volume(launch.grid));
        }
    }

    /// A wait counts only now, since every sort must end in one.
    fn give_work(&mut self) {
        self.is_busy = true;
        if let Some(waiter) = self.waiter.take() {
            self.calls[waiter].0.waits += 1.0;
        }
    }

    fn call(&mut self, name: &str, service: Service, bytes: u64, has_waited: bool) {
        let (digest, is_full) = (Site::digest_here(), self.calls.len() >= MOST_SITES);
        let is_same = |(calls, _, own): &(Calls, _, _)| {
            calls.service == service && calls.name == name && (is_full || *own == digest)
        };
        let place = self.calls.iter().position(is_same).unwrap_or_else(|| {
            let (name, (line, count, bytes, waits)) = (name.into(), Default::default());
            self.calls.push((
                Calls { name, service, line, count, bytes, waits },
                Site::here(),
                digest,
            ));
            self.calls.len() - 1
        });
        self.calls[place].0.count += 1.0;
        self.calls[place].0.bytes += bytes as f64;
        if service.is_transfer() {
            self.give_work();
        }
        if has_waited && std::mem::take(&mut self.is_busy) {
            self.waiter = Some(place);
        }
    }
}

impl Machine {
    /// Starts to count, and to gather a [`Trace`] too, which slows kernels further.
    pub fn start_tracing(&mut self) {
        self.start_counting();
        self.tracer = Some(Box::default());
    }

    /// Whether it is gathering one.
    pub fn is_tracing(&self) -> bool {
        self.tracer.is_some()
    }

    /// Stops that. None if it had not started.
    pub fn take_trace(&mut self) -> Option<Trace> {
        let Tracer { kernels, calls, .. } = *self.tracer.take()?;
        let kernels = kernels.into_iter().map(|kernel| kernel.0).collect();
        let mut trace = Trace { kernels, ..Trace::default() };
        let has_effect =
            |(calls, ..): &(Calls, _, _)| calls.service != Service::Wait || calls.waits > 0.0;
        for (calls, site, _) in calls.into_iter().filter(has_effect) {
            let calls = Calls { line: site.line(), ..calls };
            match trace.calls.iter_mut().find(|known| known.is_like(&calls)) {
                Some(known) => {
                    known.count += calls.count;
                    known.bytes += calls.bytes;
                    known.waits += calls.waits;
                }
                None => trace.calls.push(calls),
            }
        }
        Some(trace)
    }

    /// Enters a call of the host's in the trace, if there is one. It `has_waited` if the GPU's work is now done.
    pub(crate) fn trace_call(
        &mut self,
        name: &str,
        service: Service,
        bytes: u64,
        has_waited: bool,
    ) {
        if let Some(tracer) = &mut self.tracer {
            tracer.call(name, service, bytes, has_waited);
        }
    }
}
