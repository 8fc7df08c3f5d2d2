//! From which size on the GPU pays.

use crate::group::{Clock, Group};
use crate::report::Origin;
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
        Some(_) if first == last => format!("at {} keys", format_size(last)),
        Some(&(n, _)) if n == first => {
            format!("at every size from {} to {} keys", format_size(n), format_size(last))
        }
        Some(&(n, _)) => format!("from {} keys on", format_size(n)),
        None if compared.iter().any(|(_, wins)| *wins) => {
            format!("at some sizes, but not at {} keys", format_size(last))
        }
        None => format!("at no size up to {} keys", format_size(last)),
    })
}

/// It speaks only of the sorts that ran: another library's may be faster on the CPU.
pub fn crossovers(gpu: &Group, cpu: &Group) -> Option<String> {
    let alone = crossover(gpu, cpu, Clock::Gpu)?;
    let with = crossover(gpu, cpu, Clock::GpuWithTransfers)?;
    let rivals = match &cpu.run.origin {
        Origin::Named(label) => format!("of {label}"),
        _ => "in this report".into(),
    };
    let transfers = if alone == with {
        ", with or without transfers.".into()
    } else {
        format!(". Counting transfers, it does so {with}.")
    };
    Some(format!("The best GPU sort beats every CPU sort {rivals} {alone}{transfers}"))
}
