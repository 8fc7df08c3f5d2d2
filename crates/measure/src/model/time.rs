//! From a trace and a card to a time. All times here are in nanoseconds, until they go into a [`Split`].

use super::Card;
use crate::Split;
use gpusort_ptx::{Calls, KernelTrace, Service, Trace};

const SECTOR_BYTES: f64 = 32.0;
/// The driver packs allocations of less than half a page into a page that it already has.
const SMALL_ALLOCATION_BYTES: f64 = (1 << 20) as f64;

/// The factor by which each part may be off, in the order of [`Split::parts`].
const DOUBT: [f64; 5] = [1.2, 1.35, 1.35, 1.35, 2.0];
/// The range grows by this factor for each doubling of the keys beyond those that were counted.
const DOUBT_A_DOUBLING: f64 = 1.03;

/// The estimated time of one sort.
#[derive(Debug, Clone)]
pub struct Prediction {
    /// The name of the card.
    pub gpu: String,
    /// What it is worked out from.
    pub trace: Trace,
    /// For each of the trace's kernels.
    pub kernels: Vec<KernelTime>,
    /// Where the time goes.
    pub split: Split,
    /// The part of `split.launches_ms` in which the GPU waits for the host to queue work.
    pub starved_ms: f64,
    /// The low end and the high end.
    pub range_ms: [f64; 2],
}

/// The estimated time of all launches of one kernel.
#[derive(Debug, Clone, Copy)]
pub struct KernelTime {
    /// Where it goes.
    pub split: Split,
    /// The resource that takes longest.
    pub bottleneck: &'static str,
    /// As [`Card::occupancy`] gives it.
    pub occupancy: f64,
}

impl Split {
    /// The sum of the parts.
    pub fn total_ms(&self) -> f64 {
        self.parts().iter().map(|part| part.1).sum()
    }

    fn of_ns(parts: [f64; 5]) -> Self {
        let [launches_ms, memory_ms, instructions_ms, latency_ms, host_ms] =
            parts.map(|ns| ns / 1e6);
        Self { launches_ms, memory_ms, instructions_ms, latency_ms, host_ms }
    }

    fn plus(self, other: Self) -> Self {
        Self::of_ns(std::array::from_fn(|part| {
            1e6 * (self.parts()[part].1 + other.parts()[part].1)
        }))
    }
}

/// What each of several activities adds to their time, when they run side by side. The longest hides most of the
/// others, but not all, since none goes at an even pace.
fn overlapped<const N: usize>(alone: [f64; N]) -> [f64; N] {
    let together = alone.iter().map(|time| time.powi(4)).sum::<f64>().powf(0.25);
    alone.map(|time| together * (time / together.max(f64::MIN_POSITIVE)).powi(4))
}

/// Of some named times.
fn longest(times: &[(&'static str, f64)]) -> (&'static str, f64) {
    times.iter().copied().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
}

impl Card {
    /// `doublings` lie between the keys that were counted and those that the trace stands for.
    pub fn predict(&self, trace: Trace, doublings: f64) -> Prediction {
        let kernels = Vec::from_iter(trace.kernels.iter().map(|kernel| self.kernel_time(kernel)));
        let transfers = trace.calls.iter().map(|calls| self.transfer_time(calls));
        let on_gpu =
            kernels.iter().map(|it| it.split).chain(transfers).fold(Split::default(), Split::plus);

        // The host queues work while the GPU runs. What is queued after a wait is paid for by that wait.
        let queued = trace.calls.iter().filter(|calls| calls.service.is_transfer());
        let queued = trace.total().launches + queued.map(|calls| calls.count).sum::<f64>();
        let waits: f64 = trace.calls.iter().map(|calls| calls.waits).sum();
        let queueing = 1e3 * self.queue_us * (queued - waits - 1.0).max(0.0);
        let running = 1e6 * on_gpu.total_ms();
        let starved = (overlapped([running, queueing]).iter().sum::<f64>() - running).max(0.0);
        let allocating: f64 = trace.calls.iter().map(|calls| self.allocation_time(calls)).sum();
        let call_us = if trace.has_host_arrays { self.cold_call_us } else { self.call_us };
        let host = 1e3 * (call_us + waits * self.wait_us) + allocating;
        let split = on_gpu.plus(Split::of_ns([starved, 0.0, 0.0, 0.0, host]));

        let range_ms = [-1, 1].map(|power| {
            let parts = split.parts().into_iter().zip(DOUBT);
            parts
                .map(|((_, ms), doubt)| ms * (doubt * DOUBT_A_DOUBLING.powf(doublings)).powi(power))
                .sum()
        });
        let (gpu, starved_ms) = (self.name.clone(), starved / 1e6);
        Prediction { gpu, trace, kernels, split, starved_ms, range_ms }
    }

    fn kernel_time(&self, KernelTrace { needs, demand: it, .. }: &KernelTrace) -> KernelTime {
        let multiprocessors = f64::from(self.multiprocessors);
        // Work is spread over the multiprocessors, but one block's is not.
        let spread = |all: f64, busiest: f64| (all / multiprocessors).max(busiest);

        // A launch finds its data in L2 if that fills up to half of it, and finds none once it is as large as L2.
        let footprint = SECTOR_BYTES * it.footprint / it.launches.max(1.0);
        let beyond_l2 = (2.0 * footprint / self.l2_bytes as f64 - 1.0).clamp(0.0, 1.0);
        let missed = it.moved_sectors * beyond_l2;
        let store_ns = (1.0 - beyond_l2) * self.l2_store_ns + beyond_l2 * self.memory_store_ns;

        // Data passes through these one after another, so the slowest sets its pace.
        let levels = [
            ("shared memory and L1", spread(it.passes, it.busiest_passes) * self.pass_ns),
            ("L2", SECTOR_BYTES * it.l2_sectors / self.l2_gb_s),
            ("device memory", SECTOR_BYTES * missed / self.memory_gb_s),
            ("scattered stores", it.stored_lines * store_ns),
            ("contended atomics", it.contended_atomics * self.atomic_ns),
        ];

        let miss_rate = (missed / it.l2_sectors.max(1.0)).min(1.0);
        let far_ns = (1.0 - miss_rate) * self.l2_latency_ns + miss_rate * self.memory_latency_ns;
        let chain = |cycles: f64, near: f64, far: f64| {
            cycles * self.cycle_ns + near * self.near_latency_ns + far * far_ns
        };
        // Resident blocks wait side by side, and the others wait for their place.
        let all_chains = chain(it.chain_cycles, it.chain_near_trips, it.chain_far_trips)
            + it.blocks * self.block_latency_ns;
        let latency = (all_chains / (multiprocessors * f64::from(self.resident_blocks(*needs).0)))
            .max(chain(it.longest_cycles, it.longest_near_trips, it.longest_far_trips));

        let limits = [
            ("starting blocks", it.blocks * self.block_ns),
            longest(&levels),
            ("instructions", spread(it.slots, it.busiest_slots) * self.slot_ns),
            ("latency", latency),
        ];
        let launching = 1e3 * it.launches * self.launch_us;
        let bottleneck = longest(&[longest(&limits), ("launches", launching)]).0;
        let [starting, memory, instructions, latency] = overlapped(limits.map(|limit| limit.1));
        let parts = [launching + starting, memory, instructions, latency, 0.0];
        KernelTime { split: Split::of_ns(parts), bottleneck, occupancy: self.occupancy(*needs) }
    }

    fn transfer_time(&self, calls: &Calls) -> Split {
        let (launching, bytes) = (1e3 * calls.count * self.launch_us, calls.bytes);
        Split::of_ns(match calls.service {
            Service::Fill => [launching, bytes / self.memory_gb_s, 0.0, 0.0, 0.0],
            Service::Copy => [launching, 2.0 * bytes / self.memory_gb_s, 0.0, 0.0, 0.0],
            Service::CopyPinned => [0.0, 0.0, 0.0, 0.0, launching + bytes / self.pinned_gb_s],
            Service::CopyPageable => [0.0, 0.0, 0.0, 0.0, launching + bytes / self.pageable_gb_s],
            _ => [0.0; 5],
        })
    }

    /// With the time to free the memory again.
    fn allocation_time(&self, &Calls { service, count, bytes, .. }: &Calls) -> f64 {
        let small = 1e3 * count * self.small_allocation_us;
        let large = |count: f64, bytes: f64| {
            1e3 * count * self.allocation_us + bytes / self.allocation_gb_s
        };
        match service {
            Service::Allocate if bytes < count * SMALL_ALLOCATION_BYTES => small,
            Service::Allocate => large(count, bytes),
            // A pool gives its memory back at the wait that ends a sort, so the next sort pays for it once.
            Service::AllocateFromPool if count > 0.0 => small + large(1.0, bytes / count),
            Service::AllocateForBoth => 1e3 * count * self.pinning_us + bytes / self.pinning_gb_s,
            _ => 0.0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use gpusort_ptx::Demand;

    #[test]
    fn limits_that_are_alike_share_the_time_and_a_far_greater_one_takes_it_all() {
        let card = Card::h100();
        let parts = |memory_ms: f64| {
            let (passes, slots) = (1e6 * memory_ms / card.pass_ns, 1e6 / card.slot_ns);
            let demand =
                Demand { busiest_passes: passes, busiest_slots: slots, ..Demand::default() };
            let split = card.kernel_time(&KernelTrace { demand, ..KernelTrace::default() }).split;
            format!("{:.2} {:.2}", split.memory_ms, split.instructions_ms)
        };
        assert_eq!([0.0, 1.0, 10.0].map(parts), ["0.00 1.00", "0.59 0.59", "10.00 0.00"]);
    }
}
