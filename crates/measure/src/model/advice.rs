//! What would make a sort faster. Each cure is tried on the trace, and the model says what it saves.

use super::{Card, Crowding, Prediction};
use gpusort_ptx::{
    BlockNeeds, Calls, Cause, Demand, KernelCounts, KernelTrace, Line, Service, Tally, Trace, Waste,
};

/// A cure that saves less of the whole time than this is not worth a reader's.
const LEAST_SAVING: f64 = 0.02;
const MOST_ADVICE: usize = 6;
/// So many launches or calls come from a loop.
const MANY: f64 = 8.0;
/// A kernel whose launches each run for less than this is short, however few its threads.
const SHORT_LAUNCH_MS: f64 = 0.005;
/// A block size that fills every GPU.
const USUAL_THREADS: u32 = 256;

/// A change to a sort, with what calls for it.
#[derive(Debug, Clone)]
#[allow(missing_docs)]
pub enum Cure {
    /// Half as many launches, of which each does twice the work in one trip through memory.
    Fuse { launches: f64 },
    /// Leaving out these calls.
    Spare(Calls),
    /// Ending what one line wastes.
    Tidy(Waste),
    /// Blocks that fill a multiprocessor.
    Fill { kernel: String, needs: BlockNeeds, occupancy: f64, crowding: Crowding },
    /// A quarter as many blocks as these, of which each does four times the work.
    Coarsen { kernel: String, blocks: f64 },
    /// Spreading a kernel's work evenly over the whole GPU. A launch now has so many threads.
    Spread { kernel: String, threads: f64 },
    /// Atomics that do not meet.
    Privatise { kernel: String, line: Line },
    /// Registers in place of local memory.
    KeepInRegisters { kernel: String, line: Line },
}

/// A cure, and its worth.
#[derive(Debug, Clone)]
pub struct Advice {
    /// What to do.
    pub cure: Cure,
    /// The estimated time that it would save, if it were complete and cost nothing.
    pub saving_ms: f64,
    /// The text of [its line](Cure::line), if that is at hand.
    pub source: Option<String>,
}

impl Cure {
    /// Calls in a loop, and a line that wastes most of a resource, are worth pointing out even while a greater cost hides theirs.
    fn is_worth_giving(&self, share: f64) -> bool {
        let is_glaring = match self {
            Self::Spare(calls) => calls.count >= MANY && calls.service != Service::Free,
            Self::Tidy(waste) => waste.share > 0.5,
            _ => false,
        };
        is_glaring || share >= LEAST_SAVING
    }

    /// The line to look at.
    pub fn line(&self) -> Option<&Line> {
        match self {
            Self::Spare(calls) => calls.line.as_ref(),
            Self::Tidy(Waste { line, .. })
            | Self::Privatise { line, .. }
            | Self::KeepInRegisters { line, .. } => Some(line),
            _ => None,
        }
    }
}

/// A count without `part` of the `whole`.
fn without(count: &mut f64, part: f64, whole: f64) {
    *count *= (1.0 - part / whole.max(1.0)).clamp(0.0, 1.0);
}

fn spare_passes(demand: &mut Demand, passes: f64, counted: &Demand) {
    without(&mut demand.passes, passes, counted.passes);
    without(&mut demand.busiest_passes, passes, counted.passes);
}

impl Card {
    /// The best cures first. `counts` and `counted` are of one run, from which the prediction may have been grown.
    pub fn advise(
        &self,
        prediction: &Prediction,
        counts: &[KernelCounts],
        counted: &Trace,
    ) -> Vec<Advice> {
        let (trace, now_ms) = (&prediction.trace, prediction.split.total_ms());
        let mut all = Vec::new();
        let mut consider = |cure: Cure, change: &dyn Fn(&mut Trace)| {
            let mut cured = trace.clone();
            change(&mut cured);
            let saving_ms = now_ms - self.predict(cured, 0.0).split.total_ms();
            all.extend(cure.is_worth_giving(saving_ms / now_ms).then_some(Advice {
                cure,
                saving_ms,
                source: None,
            }));
        };

        let launches = trace.total().launches;
        if launches >= MANY {
            consider(Cure::Fuse { launches }, &|trace| trace.kernels.iter_mut().for_each(fuse));
        }
        for (place, calls) in trace.calls.iter().enumerate() {
            // A sort that is handed its keys must copy them in, and out again.
            if !calls.service.is_transfer() || calls.count > 2.0 {
                consider(Cure::Spare(calls.clone()), &|trace| drop(trace.calls.remove(place)));
            }
        }
        let wastes = Waste::worst(counts);
        for (place, (kernel, counted)) in trace.kernels.iter().zip(&counted.kernels).enumerate() {
            let Some(counts) = counts.iter().find(|counts| counts.name == kernel.name) else {
                continue;
            };
            let mut consider = |cure, change: &dyn Fn(&mut KernelTrace)| {
                consider(cure, &|trace| change(&mut trace.kernels[place]))
            };
            for waste in wastes.iter().filter(|waste| waste.kernel == kernel.name) {
                let change = |it: &mut KernelTrace| {
                    tidy(&mut it.demand, waste, &counts.total(), &counted.demand)
                };
                consider(Cure::Tidy(waste.clone()), &change);
            }
            self.advise_on_shape(kernel, prediction.kernels[place].split.total_ms(), &mut consider);
            advise_on_memory(counts, &counted.demand, &mut consider);
        }
        all.sort_by(|a, b| b.saving_ms.total_cmp(&a.saving_ms));
        all.truncate(MOST_ADVICE);
        all
    }

    fn advise_on_shape(
        &self,
        KernelTrace { name, needs, demand }: &KernelTrace,
        ms: f64,
        consider: Consider,
    ) {
        let (occupancy, (_, crowding)) = (self.occupancy(*needs), self.resident_blocks(*needs));
        if occupancy < 1.0 && crowding != Crowding::Threads {
            let cure = Cure::Fill { kernel: name.clone(), needs: *needs, occupancy, crowding };
            consider(cure, &|KernelTrace { needs, demand, .. }| {
                let threads = needs.threads.max(USUAL_THREADS);
                let share = f64::from(needs.threads.next_multiple_of(32)) / f64::from(threads);
                let Demand { blocks, chain_cycles, chain_near_trips, chain_far_trips, .. } = demand;
                [blocks, chain_cycles, chain_near_trips, chain_far_trips]
                    .into_iter()
                    .for_each(|it| *it *= share);
                *needs = BlockNeeds { threads, ..BlockNeeds::default() };
            });
        }
        let cure = Cure::Coarsen { kernel: name.clone(), blocks: demand.blocks };
        consider(cure, &|it| it.demand.blocks /= 4.0);
        let threads = demand.blocks * f64::from(needs.threads) / demand.launches;
        if ms > SHORT_LAUNCH_MS * demand.launches {
            consider(
                Cure::Spread { kernel: name.clone(), threads },
                &|KernelTrace { demand: it, .. }| {
                    (it.busiest_slots, it.busiest_passes) = (0.0, 0.0);
                    (it.longest_cycles, it.longest_near_trips, it.longest_far_trips) =
                        (0.0, 0.0, 0.0);
                },
            );
        }
    }
}

/// Tries a cure, which is a change to one kernel.
type Consider<'a> = &'a mut dyn FnMut(Cure, &dyn Fn(&mut KernelTrace));

fn advise_on_memory(counts: &KernelCounts, counted: &Demand, consider: Consider) {
    let worst = |count: fn(&Tally) -> u64| {
        let (line, tally) = counts.lines.iter().max_by_key(|line| count(&line.1))?;
        (count(tally) > 0).then(|| (counts.name.clone(), line.clone()))
    };
    let total = counts.total();
    if let Some((kernel, line)) = worst(|it| it.global_atomics) {
        consider(Cure::Privatise { kernel, line }, &|it| it.demand.contended_atomics = 0.0);
    }
    if let Some((kernel, line)) = worst(|it| it.contended_passes) {
        let passes = total.contended_passes as f64;
        consider(Cure::Privatise { kernel, line }, &|it| {
            spare_passes(&mut it.demand, passes, counted)
        });
    }
    if let Some((kernel, line)) = worst(|it| it.local_passes) {
        let passes = total.local_passes as f64;
        consider(Cure::KeepInRegisters { kernel, line }, &|it| {
            spare_passes(&mut it.demand, passes, counted)
        });
    }
}

fn fuse(KernelTrace { demand: it, .. }: &mut KernelTrace) {
    if it.launches >= 2.0 {
        let Demand { launches, blocks, l2_sectors, stored_lines, footprint, moved_sectors, .. } =
            it;
        let halved = [launches, blocks, l2_sectors, stored_lines, footprint, moved_sectors];
        let trips = [&mut it.chain_far_trips, &mut it.longest_far_trips];
        halved.into_iter().chain(trips).for_each(|count| *count /= 2.0);
    }
}

/// `total` and `counted` are the kernel's, in the run that showed the waste.
fn tidy(demand: &mut Demand, waste: &Waste, total: &Tally, counted: &Demand) {
    match waste.cause {
        Cause::Coalescing => {
            let sectors = total.global_sectors as f64;
            let spared = demand.l2_sectors * waste.amount / sectors.max(1.0);
            demand.l2_sectors = (demand.l2_sectors - spared).max(demand.moved_sectors);
            demand.stored_lines = demand.stored_lines.min(demand.l2_sectors);
            let of_global = counted.passes - (total.shared_wavefronts + total.local_passes) as f64;
            spare_passes(demand, of_global * waste.amount / sectors.max(1.0), counted);
        }
        Cause::Stride | Cause::BankConflict => spare_passes(demand, waste.amount, counted),
        Cause::Divergence => {
            without(&mut demand.slots, waste.amount, total.instructions as f64);
            without(&mut demand.busiest_slots, waste.amount, total.instructions as f64);
        }
    }
}
