//! How each built-in algorithm works, in two sentences.

use crate::Report;
use crate::group::theory;
use crate::lists::grouped;
use gpusort_core::{Family, Info};

/// A line is an algorithm's name, a colon and its text. `*` in a name stands for anything.
const METHODS: &str = include_str!("methods.txt");

/// A line for each sort of the report.
pub fn all(report: &Report) -> Vec<String> {
    let sorts =
        grouped(report.runs.iter().flat_map(|run| &run.results.algorithms), |sort| &sort.name);
    let line = |sort: &Info| {
        let work = theory(sort).filter(|_| sort.family != Family::Floor);
        let work = work.map(|work| format!(" Its work grows as {work}.")).unwrap_or_default();
        format!("{}: {}.{work}", sort.name, of(sort).trim_end_matches('.'))
    };
    sorts.iter().map(|same| line(same[0])).collect()
}

/// A sort from elsewhere is described by its own summary.
fn of(sort: &Info) -> String {
    let suits = |name: &str| match name.split_once('*') {
        Some((start, end)) => sort.name.starts_with(start) && sort.name.ends_with(end),
        None => sort.name == name,
    };
    let mut methods = METHODS.lines().filter_map(|line| line.split_once(": "));
    methods.find(|(name, _)| suits(name)).map_or(&*sort.summary, |(_, text)| text).into()
}
