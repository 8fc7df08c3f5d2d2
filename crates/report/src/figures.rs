//! Which plots a sweep gets, and what each shows.

use crate::group::Group;
use crate::plot::{LineChart, Series, Style};
use crate::units;
use gpusort_core::Family;
use gpusort_measure::Results;

/// One standalone plot.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Figure {
    /// A file name, such as `time-u32-uniform.svg`.
    pub name: String,
    /// The SVG document.
    pub svg: String,
}

/// Time, throughput and speed-up against size, for each kind of input that has a time. Only `ok`
/// cells are drawn, and speed-up needs `cub-radix` or `cpu-std` among them.
pub fn figures(results: &Results) -> Vec<Figure> {
    Group::all(results).iter().flat_map(group_figures).collect()
}

fn group_figures(group: &Group) -> Vec<Figure> {
    let title = group.title();
    let chart =
        |heading: String, axis: &str, tick, with_floor, y: &dyn Fn(usize, f64) -> Option<f64>| {
            LineChart {
                title: heading,
                subtitle: subtitle(group),
                y_title: axis.into(),
                y_tick: tick,
                series: series(group, with_floor, y),
            }
        };
    let mut charts = vec![
        (
            "time",
            chart(
                format!("Time to sort {title}"),
                "time (lower is faster)",
                units::time_tick as fn(f64) -> String,
                true,
                &|_, ms| Some(ms),
            ),
        ),
        (
            "throughput",
            chart(
                format!("Throughput on {title}"),
                "keys a second (higher is faster)",
                units::rate_tick,
                true,
                &|n, ms| Some(n as f64 * 1e3 / ms),
            ),
        ),
    ];
    if let Some(baseline) = group.baseline() {
        let (heading, axis) = (
            format!("Speed-up over {baseline} on {title}"),
            format!("times the speed of {baseline}"),
        );
        charts.push((
            "speedup",
            chart(heading, &axis, units::ratio_tick, false, &|n, ms| {
                Some(group.median(baseline, n)? / ms)
            }),
        ));
    }
    let drawn = charts.into_iter().filter_map(|(kind, chart)| Some((kind, chart.into_svg()?)));
    drawn.map(|(kind, svg)| Figure { name: format!("{kind}-{}.svg", group.slug()), svg }).collect()
}

fn series(group: &Group, with_floor: bool, y: &dyn Fn(usize, f64) -> Option<f64>) -> Vec<Series> {
    let sorts = &group.results.algorithms;
    let styled = sorts
        .iter()
        .zip(Style::of_each(sorts))
        .filter(|(sort, _)| with_floor || sort.family != Family::Floor);
    let lines = styled.map(|(sort, style)| Series {
        name: sort.name.clone(),
        style,
        points: group.medians(&sort.name).filter_map(|(n, ms)| Some((n, y(n, ms)?))).collect(),
    });
    lines.collect()
}

/// What a reader needs to trust the plot when it stands alone.
fn subtitle(group: &Group) -> String {
    let Results { machine, versions, algorithms, .. } = group.results;
    let timed = |family| {
        algorithms
            .iter()
            .any(|sort| sort.family == family && group.medians(&sort.name).next().is_some())
    };
    let faults = group.cells.iter().filter(|cell| cell.status.is_fault()).count();
    let parts = [
        machine.gpu.as_ref().map(|gpu| gpu.name.clone()),
        (timed(Family::Cpu) || machine.gpu.is_none())
            .then(|| format!("{}, {} threads", machine.cpu, machine.threads)),
        versions.get("cub").filter(|_| timed(Family::Peer)).map(|version| format!("CUB {version}")),
        Some(if machine.gpu.is_some() { "medians, without transfers" } else { "medians" }.into()),
        (faults > 0).then(|| format!("{faults} WRONG OR FAILED, not drawn")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("  ·  ")
}
