//! What the estimates say. Every sentence names them as estimates.

use super::differences::fewer_and_more;
use crate::forecast::{Forecast, limit, with_range};
use crate::group::{Group, counts};
use crate::lists::in_words;
use crate::panel::Panel;
use crate::units::{rough_time, time};
use gpusort_measure::{Estimate, format_size};

/// A part is named as a cause if it changes by this share of the largest change.
const TELLING: f64 = 0.2;

/// The sort with the least estimate at the largest size.
pub fn best(panel: &Panel, names_input: bool) -> Option<String> {
    let n = panel.forecasts.iter().map(|forecast| forecast.last().n).max()?;
    let mut ranking =
        Vec::from_iter(panel.forecasts.iter().filter_map(|it| Some((it.run, it.at(n)?))));
    ranking.sort_by(|a, b| a.1.estimated_ms.total_cmp(&b.1.estimated_ms));
    let (run, best) = ranking[0];
    let rank = match ranking.get(1) {
        None => String::new(),
        Some((_, next)) if are_close(best, next) => {
            format!(", which is too close to {} to call", next.algorithm)
        }
        Some((_, next)) => format!(
            ", the least of the {} estimated sorts. The next, {}, would take {}",
            ranking.len(),
            next.algorithm,
            rough_time(next.estimated_ms)
        ),
    };
    let is_on_that_gpu = |group: &&Group| {
        group.run.results.machine.gpu.as_ref().is_some_and(|gpu| gpu.name == best.gpu)
    };
    let baseline = panel.groups.iter().filter(is_on_that_gpu).find_map(|group| {
        let line = group.baseline()?;
        let point = line.at(n).filter(|point| point.end_to_end.is_some())?;
        Some(format!(" On the real GPU, {} took {}.", line.sort.name, time(point.time.median)))
    });
    Some(run.credited(&format!(
        "At {} {}, {} would take an estimated {}{rank}. The largest part of {}'s time is {}.{}",
        format_size(n),
        if names_input { panel.title() } else { "keys".into() },
        best.algorithm,
        with_range(best),
        best.algorithm,
        part_in_words(limit(best)),
        baseline.unwrap_or_default()
    )))
}

/// What changed from each estimated sort to the next, in the order given.
pub fn steps(panel: &Panel) -> Vec<String> {
    let pairs = panel.forecasts.windows(2).filter(|pair| std::ptr::eq(pair[0].run, pair[1].run));
    pairs.filter_map(|pair| Some(pair[0].run.credited(&step(&pair[0], &pair[1])?))).collect()
}

/// Whether either lies in the other's range.
fn are_close(a: &Estimate, b: &Estimate) -> bool {
    let holds =
        |own: &Estimate, other: &Estimate| (own.low_ms..=own.high_ms).contains(&other.estimated_ms);
    holds(a, b) || holds(b, a)
}

fn part_in_words(part: &str) -> &str {
    if part == "host" { "the host" } else { part }
}

/// At the largest size that both have.
fn step(old: &Forecast, new: &Forecast) -> Option<String> {
    let pairs =
        Vec::from_iter(old.points.iter().filter_map(|&before| Some((before, new.at(before.n)?))));
    let (&(before, after), gains) =
        (pairs.last()?, |a: &Estimate, b: &Estimate| b.estimated_ms < a.estimated_ms);
    let [from, to] = [before, after].map(|it| rough_time(it.estimated_ms));
    let times =
        (before.estimated_ms / after.estimated_ms).max(after.estimated_ms / before.estimated_ms);
    let change = match () {
        () if from == to => format!("stays at {to}"),
        () if are_close(before, after) => {
            format!("goes from {from} to {to}, which is too close to call")
        }
        () if gains(before, after) => {
            format!("falls from {from} to {to}, which is {times:.1} times as fast")
        }
        () => format!("rises from {from} to {to}, which is {times:.1} times as long"),
    };
    let opening = format!(
        "From {} to {}: at {} keys the estimate {change}.",
        old.sort.name,
        new.sort.name,
        format_size(after.n)
    );
    let reversed =
        pairs.iter().rfind(|(a, b)| gains(a, b) != gains(before, after) && !are_close(a, b));
    let reversed = reversed.map(|(a, b)| {
        let verdict = if gains(a, b) { "lower" } else { "higher" };
        format!("At {} keys, however, the estimate is {verdict} than before.", format_size(a.n))
    });
    let sentences = [Some(opening), causes(before, after), counted(old, new), reversed];
    Some(Vec::from_iter(sentences.into_iter().flatten()).join(" "))
}

/// What the newer sort does differently, at the largest size at which both were counted.
fn counted(old: &Forecast, new: &Forecast) -> Option<String> {
    let [before, after] = [old, new].map(|it| counts(it.run, &it.sort.name, &it.last().cell()));
    let (n, own, other) = after
        .iter()
        .rev()
        .find_map(|&(n, own)| Some((n, own, before.iter().find(|other| other.0 == n)?.1)))?;
    let lists = fewer_and_more(own, other, n).into_iter().filter(|list| !list.is_empty());
    let clauses = Vec::from_iter(lists.map(|list| in_words(&list))).join(", but it ");
    (!clauses.is_empty())
        .then(|| format!("What changed, as counted at {} keys: it {clauses}.", format_size(n)))
}

/// The parts that changed most: the savings, and then the losses.
fn causes(before: &Estimate, after: &Estimate) -> Option<String> {
    let parts = before.split.parts().into_iter().zip(after.split.parts());
    let mut saved =
        Vec::from_iter(parts.map(|((name, before), (_, after))| (name, before - after)));
    saved.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    // Next to the whole, a change of a few percent is no cause.
    let least =
        (TELLING * saved[0].1.abs()).max(0.02 * before.estimated_ms.min(after.estimated_ms));
    let clauses = [("saves", 1.0), ("loses", -1.0)].into_iter().filter_map(|(verb, sign)| {
        let telling = saved.iter().filter(|part| sign * part.1 >= least);
        let telling = telling
            .map(|(name, ms)| format!("{} on {}", rough_time(ms.abs()), part_in_words(name)));
        let telling = Vec::from_iter(telling);
        (!telling.is_empty()).then(|| format!("{verb} {}", in_words(&telling)))
    });
    let clauses = Vec::from_iter(clauses).join(", and ");
    (!clauses.is_empty()).then(|| format!("By the model, it {clauses}."))
}
