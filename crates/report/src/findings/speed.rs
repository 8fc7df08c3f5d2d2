//! Which measured sort is fastest, and by how much.

use crate::group::{Clock, Group, pattern};
use crate::lists::{grouped, in_words};
use crate::report::Origin;
use crate::units::{significant, time};
use gpusort_measure::format_size;

/// A sort may only have to read these, so a mean over several distributions leaves them out.
const ALREADY_IN_ORDER: [&str; 2] = ["sorted", "equal"];

pub fn is_in_order(group: &Group) -> bool {
    ALREADY_IN_ORDER.contains(&&*group.cells[0].distribution)
}

/// The sort that is fastest at `n` beyond the noise, among at least two.
fn winner<'g>(group: &'g Group, n: usize) -> Option<&'g str> {
    let [(first, _), (second, _), ..] = group.ranking(n, Clock::Any)[..] else { return None };
    first.at(n)?.beats(&second.at(n)?).then_some(&first.sort.name)
}

/// Where a sentence is about one of two machines, it starts by naming which.
fn opening(group: &Group, place: &str) -> String {
    match group.run.origin {
        Origin::Here => format!("On this machine's CPU, {place}"),
        Origin::Stored => format!("On the H100, {place}"),
        _ => place[..1].to_uppercase() + &place[1..],
    }
}

/// The fastest sort at the largest size, and the best mean over all the sizes.
pub fn of_input(group: &Group) -> Option<String> {
    of_sizes(group, "keys")
}

fn of_sizes(group: &Group, keys: &str) -> Option<String> {
    let n = *group.sizes().last()?;
    let ranking = group.ranking(n, Clock::Any);
    let mut ranking = ranking.iter().map(|(line, time)| (&line.sort.name, time.median));
    let (first, best) = ranking.next()?;
    let verdict = match ranking.next() {
        None => format!("{first} takes {}", time(best)),
        Some((second, next)) if winner(group, n).is_none() => {
            format!(
                "{first} takes {} and {second} {}, which is too close to call",
                time(best),
                time(next)
            )
        }
        Some((second, next)) => format!(
            "{first} is fastest: it takes {}, and the next best, {second}, takes {} times as long",
            time(best),
            significant(next / best)
        ),
    };
    let place = opening(group, &format!("at {} {keys}", format_size(n)));
    Some(format!("{place}, {verdict}.{}", against_baseline(&[group], "").unwrap_or_default()))
}

/// The sort that wins on the most inputs of these groups, and the best mean over them.
pub fn of_types(groups: &[&Group]) -> Option<String> {
    if let [only] = groups {
        return of_sizes(only, &only.title());
    }
    let problems =
        groups.iter().flat_map(|group| group.sizes().into_iter().map(move |n| (group, n)));
    let contested = problems.filter(|(group, n)| group.ranking(*n, Clock::Any).len() > 1);
    let winners: Vec<_> = contested.map(|(group, n)| winner(group, n)).collect();
    let inputs = Some(winners.len()).filter(|&inputs| inputs > 0)?;
    let wins = grouped(winners.into_iter().flatten(), |name| *name);
    let verdict = wins.iter().rev().max_by_key(|list| list.len()).map_or_else(
        || format!("the race is too close to call on all {inputs} inputs"),
        |most| format!("{} is fastest on {} of {inputs} inputs", most[0], most.len()),
    );
    let (in_order, others): (Vec<&Group>, Vec<&Group>) =
        groups.iter().partition(|group| is_in_order(group));
    let mean = if in_order.is_empty() || others.is_empty() {
        against_baseline(groups, "")
    } else {
        let left_out: Vec<String> = in_order.iter().map(|group| pattern(group.cells[0])).collect();
        against_baseline(&others, &format!(" without {} keys", in_words(&left_out)))
    };
    let place = opening(groups[0], &format!("with {}", groups[0].cells[0].kind()));
    Some(format!("{place}, {verdict}.{}", mean.unwrap_or_default()))
}

/// A further sentence: the best sort's geometric mean over the baseline, and its worst case. Only sorts that have a
/// time wherever the most complete one has are in the running.
fn against_baseline(groups: &[&Group], proviso: &str) -> Option<String> {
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
    let (cases, distribution) = match groups {
        [_] => ("sizes", String::new()),
        _ => ("inputs", format!(", {}", pattern(group.cells[0]))),
    };
    let losses = match best.iter().filter(|speed| speed.3 < 1.0).count() {
        0 => String::new(),
        losses => format!(" It is the slower on {losses} of them."),
    };
    Some(format!(
        " Over {} {cases}{proviso}, {name} has {} times the speed of {baseline} on average, and {} at worst ({} keys{distribution}).{losses}",
        best.len(),
        significant(mean(best)),
        significant(worst),
        format_size(n)
    ))
}

/// A sort on the host is not held against a GPU's copy.
pub fn against_floor(group: &Group) -> Option<String> {
    let (n, floor) = (*group.sizes().last()?, group.floor()?);
    let copy = floor.at(n)?;
    let clock = if copy.end_to_end.is_some() { Clock::Gpu } else { Clock::Cpu };
    let (line, best) = *group.ranking(n, clock).first()?;
    Some(format!(
        "{}, {} takes {} times as long as a plain {} of the keys.",
        opening(group, &format!("at {} keys", format_size(n))),
        line.sort.name,
        significant(best.median / copy.time.median),
        floor.sort.name
    ))
}
