//! A sweep's submissions where there is no GPU: checking each on the interpreter, and estimating its times.

use crate::submissions::Submissions;
use anyhow::Result;
use gpusort_core::{Family, Options, Task};
use gpusort_foreign::Nvcc;
use gpusort_grade::{Inspector, OwnSort};
use gpusort_keys::Distribution;
use gpusort_measure::model::Card;
use gpusort_measure::{Cell, Estimate, Inspection, Results, Series, Status, Sweep, SweepDevice};
use indicatif::ProgressBar;
use rayon::prelude::*;

/// Adds to the results the runs that were made, and the estimates. A run takes about `instructions` at most.
pub fn add(
    submissions: &Submissions,
    card: &Card,
    sweep: &Sweep,
    results: &mut Results,
    instructions: u64,
    bar: &ProgressBar,
) -> Result<()> {
    let is_plain = sweep.bits.is_none() && sweep.top.is_none() && sweep.segment_lengths.is_empty();
    if results.machine.gpu.is_some()
        || sweep.device == SweepDevice::Cpu
        || instructions == 0
        || !is_plain
    {
        return Ok(());
    }
    let mut all = submissions.open()?;
    all.retain(|own| {
        results.cells.iter().all(|it| it.algorithm != own.name || it.time().is_none())
    });
    bar.inc_length(all.len() as u64);
    bar.set_message("estimating");
    let estimator = Estimator { card, sweep, instructions };
    let work = |own| (estimator.submission(own), bar.inc(1)).0;
    let found: Vec<Found> = all.into_par_iter().with_max_len(1).flat_map_iter(work).collect();
    for Found { mut runs, mut estimates } in found {
        if let Some((name, _)) = &sweep.own_keys {
            runs.iter_mut().for_each(|it| it.distribution.clone_from(name));
            estimates.iter_mut().for_each(|it| it.distribution.clone_from(name));
        }
        results.emulated.extend(runs);
        results.estimates.extend(estimates);
    }
    Ok(())
}

/// Of one submission on one kind of input.
struct Found {
    runs: Vec<Cell>,
    estimates: Vec<Estimate>,
}

impl Found {
    /// A run that says why there is no estimate.
    fn only(run: &Inspection) -> Self {
        Self { runs: vec![run.cell()], estimates: Vec::new() }
    }
}

struct Estimator<'a> {
    card: &'a Card,
    sweep: &'a Sweep,
    instructions: u64,
}

impl Estimator<'_> {
    fn submission(&self, own: OwnSort) -> Vec<Found> {
        let (sweep, (key, value)) = (self.sweep, own.types());
        let keys = sweep.own_keys.as_ref().map_or(sweep.keys.clone(), |it| vec![it.1.key_type()]);
        // If the sweep does not have its types, this is the task that it refuses.
        let key = if keys.contains(&key) { key } else { keys[0] };
        let value = if sweep.values.contains(&value) { value } else { sweep.values[0] };
        let task = |&len: &usize| Task::new(len, key, value, Options::default());
        let mut tasks = Vec::from_iter(sweep.sizes.iter().map(task));
        tasks.sort_by_key(|task| task.len);
        let mut first = Inspection::new(&own.name, Family::Other, tasks[0], sweep.distributions[0]);

        first.reason = own.refuses(&first.task);
        tasks.retain(|task| own.refuses(task).is_none());
        if tasks.is_empty() {
            return vec![Found::only(&first)];
        }
        (first.status, first.reason) =
            match Nvcc::default().compiler().map(|_| Inspector::build(own)) {
                Ok(Ok(inspector)) => {
                    let on = |&distribution: &Distribution| {
                        self.series(&inspector, &tasks, distribution)
                    };
                    return sweep.distributions.par_iter().map(on).collect();
                }
                Ok(Err(error @ gpusort_grade::Error::Invalid(_))) => {
                    (Status::Failed, Some(error.to_string()))
                }
                Ok(Err(error)) => (Status::Skipped, Some(error.to_string())),
                Err(missing) => (Status::Skipped, Some(missing.to_string())),
            };
        vec![Found::only(&first)]
    }

    /// A sort that is wrong at one size, or leaves most of its work there to the CPU, gets no estimate at any.
    fn series(&self, inspector: &Inspector, tasks: &[Task], distribution: Distribution) -> Found {
        let interpret = |len| {
            let mut run = Inspection::new(
                &inspector.sort.name,
                Family::Other,
                tasks[0].with_len(len),
                distribution,
            );
            inspector.run(
                &mut run,
                self.sweep.seed,
                self.sweep.own_keys.as_ref().map(|own| &own.1),
            );
            run
        };
        let (mut series, mut sized) = (Series::new(self.card, &interpret), Vec::new());
        for task in tasks {
            let run = sized.push_mut(series.estimate(task.len, self.instructions));
            if run.status.is_fault() || run.is_mostly_host_code(self.card) {
                return Found::only(run);
            }
        }
        let estimates = Vec::from_iter(sized.iter().filter_map(Inspection::estimate));
        if estimates.is_empty() {
            return Found::only(&sized[0]);
        }
        let runs = series.runs().filter(|run| run.status == Status::Ok).map(Inspection::cell);
        Found { runs: runs.collect(), estimates }
    }
}
