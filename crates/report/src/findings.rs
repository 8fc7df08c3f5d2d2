//! What the results say, in words.

use crate::group::{Clock, Group, Panel, by_types, describe_types, grouped, pattern};
use crate::units::{ratio, time};
use gpusort_measure::format_size;

/// Two medians closer than this are called level.
const LEVEL: f64 = 1.03;

/// A sort may only have to read these, so a mean over several distributions leaves them out.
const ALREADY_IN_ORDER: [&str; 2] = ["sorted", "equal"];

/// The most kinds of key that the overall findings go through.
const MOST_KINDS: usize = 12;

/// For one input, its own findings; for several, who wins on each kind of key.
pub fn overall(panels: &[Panel]) -> Vec<String> {
    let groups: Vec<&Group> = panels.iter().flat_map(|panel| &panel.groups).collect();
    let cells = groups.iter().flat_map(|group| &group.cells);
    let faults = cells.filter(|cell| cell.status.is_fault()).count();
    let warning = (faults > 0)
        .then(|| format!("WRONG OR FAILED: {faults} of the cells, which have no time."));
    let sentences = match groups[..] {
        [only] => of_group(only),
        _ => {
            by_types(panels).iter().filter_map(|groups| of_types(groups)).take(MOST_KINDS).collect()
        }
    };
    warning.into_iter().chain(sentences).collect()
}

pub fn of_group(group: &Group) -> Vec<String> {
    let against = against_baseline(&[group]).map(|sentence| sentence + ".");
    [fastest(group), against, against_floor(group), crossovers(group)]
        .into_iter()
        .flatten()
        .collect()
}

fn fastest(group: &Group) -> Option<String> {
    let n = *group.sizes().last()?;
    let (ranking, size) = (group.ranking(n, Clock::Any), format_size(n));
    let (first, best) = ranking.first().map(|(line, time)| (&line.sort.name, time.median))?;
    let Some((second, next)) = ranking.get(1).map(|(line, time)| (&line.sort.name, time.median))
    else {
        return Some(format!("At {size} keys {first} takes {}.", time(best)));
    };
    Some(if next / best < LEVEL {
        format!(
            "At {size} keys {first} and {second} are level, at {} and {}.",
            time(best),
            time(next)
        )
    } else {
        format!(
            "At {size} keys {first} is fastest: {}, which is {} the speed of the next, {second}.",
            time(best),
            ratio(next / best)
        )
    })
}

/// The sort that wins the most cells of these groups, and its speed over the baseline.
fn of_types(groups: &[&Group]) -> Option<String> {
    let winners = groups.iter().flat_map(|group| {
        group
            .sizes()
            .into_iter()
            .filter_map(|n| Some(&group.ranking(n, Clock::Any).first()?.0.sort.name))
    });
    let wins = grouped(winners, |name| *name);
    let (most, inputs) =
        (wins.iter().rev().max_by_key(|list| list.len())?, wins.iter().flatten().count());
    let kind = if let [only] = groups { only.title() } else { describe_types(groups[0].cells[0]) };
    let (in_order, others): (Vec<&Group>, Vec<&Group>) =
        groups.iter().partition(|group| ALREADY_IN_ORDER.contains(&&*group.cells[0].distribution));
    let rest = if in_order.is_empty() || others.is_empty() {
        against_baseline(groups).map(|sentence| format!("; {sentence}"))
    } else {
        let left_out: Vec<String> = in_order.iter().map(|group| pattern(group.cells[0])).collect();
        let left_out = left_out.join(" and ");
        against_baseline(&others).map(|sentence| format!("; without {left_out} keys, {sentence}"))
    };
    let rest = rest.unwrap_or_default();
    let kind = groups[0].labelled(&kind);
    Some(format!("On {kind}, {} is fastest on {} of {inputs} inputs{rest}.", most[0], most.len()))
}

/// The best sort's geometric mean over the baseline, with its worst cell. Only sorts that have a time
/// wherever the most complete one has are in the running.
fn against_baseline(groups: &[&Group]) -> Option<String> {
    let baseline = &groups.iter().find_map(|group| group.baseline())?.sort.name;
    let speeds = groups.iter().filter_map(|group| Some((group, group.line(baseline)?))).flat_map(
        |(group, base)| {
            let others = group.sorts().filter(|line| line.sort.name != *baseline);
            others.flat_map(move |line| {
                line.speed_over(base).map(move |(n, speed)| (&line.sort.name, group, n, speed))
            })
        },
    );
    let by_sort = grouped(speeds, |speed| speed.0);
    let mean = |list: &[(_, _, _, f64)]| {
        (list.iter().map(|speed| speed.3.ln()).sum::<f64>() / list.len() as f64).exp()
    };
    let best =
        by_sort.iter().max_by(|a, b| a.len().cmp(&b.len()).then(mean(a).total_cmp(&mean(b))))?;
    let &(name, group, n, worst) =
        best.iter().min_by(|a, b| a.3.total_cmp(&b.3)).filter(|_| best.len() > 1)?;
    let pattern =
        if groups.len() > 1 { format!(" {}", pattern(group.cells[0])) } else { String::new() };
    let losses = match best.iter().filter(|speed| speed.3 < 1.0).count() {
        0 => String::new(),
        losses => format!(", and is slower in {losses} of {} cells", best.len()),
    };
    Some(format!(
        "{name} has {} the speed of {baseline} in the geometric mean, {} at worst ({}{pattern} keys){losses}",
        ratio(mean(best)),
        ratio(worst),
        format_size(n)
    ))
}

/// A sort on the host is not held against a GPU's copy.
fn against_floor(group: &Group) -> Option<String> {
    let (n, floor) = (*group.sizes().last()?, group.floor()?);
    let copy = floor.at(n)?;
    let clock = if copy.end_to_end.is_some() { Clock::Gpu } else { Clock::Cpu };
    let (line, best) = *group.ranking(n, clock).first()?;
    Some(format!(
        "At {} keys {} takes {} the time of a plain copy.",
        format_size(n),
        line.sort.name,
        ratio(best.median / copy.time.median)
    ))
}

/// From which size on the best GPU sort beats the best CPU sort, by this clock.
fn crossover(group: &Group, clock: Clock) -> Option<String> {
    let best = |n, clock| group.ranking(n, clock).first().map(|(_, time)| time.median);
    let compared =
        group.sizes().into_iter().filter_map(|n| Some((n, best(n, clock)? < best(n, Clock::Cpu)?)));
    let compared: Vec<(usize, bool)> = compared.collect();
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

pub fn crossovers(group: &Group) -> Option<String> {
    let (alone, with) = (crossover(group, Clock::Gpu)?, crossover(group, Clock::GpuWithTransfers)?);
    Some(if alone == with {
        format!("With or without transfers, the GPU beats the best CPU sort {alone}.")
    } else {
        format!("The GPU beats the best CPU sort {alone}; with both transfers, {with}.")
    })
}
