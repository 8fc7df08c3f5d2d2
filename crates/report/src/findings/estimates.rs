//! What the estimates say. Every sentence names them as estimates.

use super::differences::fewer_and_more;
use crate::forecast::{Forecast, limit, with_range};
use crate::group::{Group, counts};
use crate::lists::in_words;
use crate::panel::Panel;
use crate::step::{Step, part_in_words};
use crate::units::{rough_time, time};
use gpusort_measure::format_size;

/// The sort with the least estimate at the largest size.
pub fn best(panel: &Panel, names_input: bool) -> Option<String> {
    let n = panel.forecasts.iter().map(|forecast| forecast.last().n).max()?;
    let mut ranking =
        Vec::from_iter(panel.forecasts.iter().filter_map(|it| Some((it.run, it.at(n)?))));
    ranking.sort_by(|a, b| a.1.estimated_ms.total_cmp(&b.1.estimated_ms));
    let (run, best) = ranking[0];
    let rank = match ranking.get(1) {
        None => String::new(),
        Some((_, next)) if (Step { before: next, after: best }).is_close() => {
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

/// At the largest size that both have.
fn step(old: &Forecast, new: &Forecast) -> Option<String> {
    let steps =
        old.points.iter().filter_map(|before| Some(Step { before, after: new.at(before.n)? }));
    let steps = Vec::from_iter(steps);
    let last = steps.last()?;
    let reversed =
        steps.iter().rfind(|it| it.gains() != last.gains() && !it.is_close()).map(|it| {
            let (size, verdict) =
                (format_size(it.after.n), if it.gains() { "lower" } else { "higher" });
            format!("At {size} keys, however, the estimate is {verdict} than before.")
        });
    let sentences = [Some(last.in_words(|_, _| String::new())), counted(old, new), reversed];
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
