//! From which size on the GPU pays.

use crate::group::{Clock, Group};
use gpusort_measure::format_size;

/// Where the best sort of `gpu`, by this clock, beats the best CPU sort of `cpu`.
fn crossover(gpu: &Group, cpu: &Group, clock: Clock) -> Option<String> {
    let best = |group: &Group, n, clock| group.ranking(n, clock).first().map(|(_, time)| *time);
    // A win is one where the middle halves of the samples do not overlap.
    let wins = |n| Some((n, best(gpu, n, clock)?.high < best(cpu, n, Clock::Cpu)?.low));
    let compared: Vec<(usize, bool)> = gpu.sizes().into_iter().filter_map(wins).collect();
    let (first, last) = (compared.first()?.0, compared.last()?.0);
    let winning = compared.iter().rev().take_while(|(_, wins)| *wins).last();
    Some(match winning {
        Some(&(n, _)) if n == first => {
            format!("at every size measured, from {} keys", format_size(n))
        }
        Some(&(n, _)) => format!("from {} keys on", format_size(n)),
        None if compared.iter().any(|(_, wins)| *wins) => {
            format!("at some sizes, but not at {} keys", format_size(last))
        }
        None => format!("at no size up to {} keys", format_size(last)),
    })
}

pub fn crossovers(gpu: &Group, cpu: &Group) -> Option<String> {
    let alone = crossover(gpu, cpu, Clock::Gpu)?;
    let with = crossover(gpu, cpu, Clock::GpuWithTransfers)?;
    let whose =
        if std::ptr::eq(gpu, cpu) { String::new() } else { format!(" of {}", cpu.run.label) };
    Some(if alone == with {
        format!("With or without transfers, the GPU beats the best CPU sort{whose} {alone}.")
    } else {
        format!("The GPU beats the best CPU sort{whose} {alone}; with both transfers, {with}.")
    })
}
