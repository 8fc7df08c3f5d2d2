//! What the kernels do, against size.

use super::{Figure, stem};
use crate::Report;
use crate::group::{describe, pattern};
use crate::lists::grouped;
use crate::plot::{Frame, LineChart, Palette, Series};
use crate::report::Origin;
use crate::units;
use gpusort_measure::{Cell, Status, Totals};

const SOURCE: &str = "Counted by running the kernels' code for an H100 on a CPU";

struct Chart {
    kind: &'static str,
    title: &'static str,
    axis: &'static str,
    note: &'static str,
    /// From the counts and the number of keys.
    y: fn(Totals, f64) -> f64,
}

const CHARTS: [Chart; 3] = [
    Chart {
        kind: "bytes",
        title: "Bytes moved for each key",
        axis: "bytes a key (lower is better)",
        note: "Reads and writes of global memory, which decide the time of most long sorts. A level line is a fixed number of trips through memory.",
        y: |counts, len| counts.global_bytes as f64 / len,
    },
    Chart {
        kind: "launches",
        title: "Kernel launches",
        axis: "launches (lower is better)",
        note: "A launch takes a few microseconds however little it does, so launches decide the time of most short sorts.",
        y: |counts, _| counts.launches as f64,
    },
    Chart {
        kind: "instructions",
        title: "Instructions for each key",
        axis: "warp instructions a key (lower is better)",
        note: "An instruction counts once for the 32 threads of a warp. A level line is work in proportion to the keys.",
        y: |counts, len| counts.instructions as f64 / len,
    },
];

/// They are of the first sweep that has counts, and of its first input. A stored sweep's are left out.
pub fn figures(report: &Report) -> Vec<Figure> {
    let is_counted =
        |cell: &&Cell| cell.status == Status::Ok && cell.counts.is_some() && cell.n > 0;
    let found = report.runs.iter().filter(|run| run.origin != Origin::Stored).find_map(|run| {
        let inputs = grouped(run.results.emulated.iter().filter(is_counted), |cell| cell.input());
        Some((run, inputs.into_iter().next()?))
    });
    let Some((run, cells)) = found else { return Vec::new() };
    let palette = Palette::of(&report.runs);
    let figure = |chart: Chart| {
        let series = run.results.algorithms.iter().map(|sort| {
            let own = cells.iter().filter(|cell| cell.algorithm == sort.name);
            let values =
                own.filter_map(|cell| Some((cell.n, (chart.y)(cell.counts?, cell.n as f64))));
            let points = values.filter(|point| point.1 > 0.0).map(|(n, value)| (n, [value; 5]));
            Series { name: sort.name.clone(), style: palette.style(sort), points: points.collect() }
        });
        let title = format!("{}, on {}", chart.title, describe(cells[0]));
        let frame = Frame { title, subtitles: vec![SOURCE.into()], notes: vec![chart.note.into()] };
        let lines = LineChart {
            frame,
            y_title: chart.axis.into(),
            y_tick: units::rate_tick,
            series: series.collect(),
        };
        lines.figure(stem(chart.kind, cells[0], &pattern(cells[0])))
    };
    CHARTS.into_iter().filter_map(figure).collect()
}
