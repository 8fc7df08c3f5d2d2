//! Time, throughput, speed-up and multiples of the floor, against size.

use super::{Figure, source, stem};
use crate::forecast::Forecast;
use crate::group::{Group, Line, label, pattern};
use crate::panel::Panel;
use crate::plot::{Bar, BarChart, Frame, LineChart, Series};
use crate::report::Origin;
use crate::units;
use gpusort_core::Family;
use gpusort_measure::{Spread, format_size};

pub const SPREAD_NOTE: &str = "A measured point is the median of its runs. Its band holds the middle half of them, and its whisker all.";
const BARS_NOTE: &str =
    "A measured bar is the median of its runs, and its brackets hold the middle half of them.";

pub fn five(time: Spread) -> [f64; 5] {
    [time.min, time.low, time.median, time.high, time.max]
}

struct Chart<'f> {
    kind: &'static str,
    title: String,
    axis: String,
    tick: fn(f64) -> String,
    label: fn(f64) -> String,
    shows: fn(&Line) -> bool,
    y: Scale<'f>,
}

/// What is drawn for a length and a time in milliseconds.
enum Scale<'f> {
    /// It depends on nothing else.
    Absolute(fn(usize, f64) -> f64),
    /// It depends on another time of the same group. Such a ratio is a claim about measured speed, so no estimate has one.
    Relative(&'f dyn Fn(&Group, usize, f64) -> Option<f64>),
}

pub fn figures(panel: &Panel) -> Vec<Figure> {
    let input = panel.title();
    // One baseline for all, or lines of different sweeps would not mean the same.
    let baseline = panel.groups.iter().find_map(Group::baseline).map_or("", |line| &line.sort.name);
    let floor = panel.groups.iter().find_map(Group::floor).map_or("", |line| &line.sort.name);
    let shared =
        panel.groups.first().filter(|cpu| panel.shares_cpu && cpu.line(baseline).is_some());
    let whose = shared.map_or_else(|| baseline.into(), |cpu| cpu.run.labelled(baseline));
    let time = || Chart {
        kind: "time",
        title: format!("Time to sort {input}"),
        axis: "time (lower is faster)".into(),
        tick: units::time_tick,
        label: units::time,
        shows: |_| true,
        y: Scale::Absolute(|_, ms| ms),
    };
    // The CPU's lines would crowd the estimates out.
    let estimates = (!panel.forecasts.is_empty()).then(|| Chart {
        kind: "estimates",
        title: format!("Time to sort {input} on a GPU, with estimates"),
        shows: |line| line.points[0].end_to_end.is_some(),
        ..time()
    });
    let charts = [
        time(),
        Chart {
            kind: "throughput",
            title: format!("Throughput on {input}"),
            axis: "keys a second (higher is faster)".into(),
            tick: units::rate_tick,
            label: units::rate,
            shows: |_| true,
            y: Scale::Absolute(|n, ms| n as f64 * 1e3 / ms),
        },
        Chart {
            kind: "speedup",
            title: format!("Speed-up over {whose} on {input}"),
            axis: format!("times the speed of {baseline} (higher is faster)"),
            tick: units::ratio_tick,
            label: units::times,
            shows: |line| line.sort.family != Family::Floor,
            y: Scale::Relative(&|group, n, ms| {
                Some(shared.unwrap_or(group).line(baseline)?.median(n)? / ms)
            }),
        },
        Chart {
            kind: "floor",
            title: format!("Multiples of a plain {floor}'s time, on {input}"),
            axis: format!("times a {floor}'s time (lower is faster)"),
            tick: units::ratio_tick,
            label: units::times,
            shows: |_| true,
            y: Scale::Relative(&|group, n, ms| Some(ms / group.floor()?.median(n)?)),
        },
    ];
    estimates.into_iter().chain(charts).filter_map(|chart| figure(panel, chart)).collect()
}

impl Chart<'_> {
    fn measured(&self, group: &Group) -> Vec<Series> {
        let y = |n, ms| match self.y {
            Scale::Absolute(y) => Some(y(n, ms)),
            Scale::Relative(y) => y(group, n, ms),
        };
        let lines = group.lines.iter().filter(|line| (self.shows)(line));
        let series = lines.map(|line| {
            let points = line.points.iter().filter_map(|point| {
                let values = five(point.time).map(|ms| y(point.n, ms));
                values[0].map(|_| (point.n, values.map(Option::unwrap_or_default)))
            });
            Series { name: label(line.sort), style: line.style, points: points.collect() }
        });
        series.filter(|line| !line.points.is_empty()).collect()
    }

    /// Its band is its range, and it has no whiskers.
    fn estimated(&self, forecast: &Forecast) -> Option<Series> {
        let Scale::Absolute(y) = self.y else { return None };
        let points = forecast.points.iter().map(|it| {
            let ms = it.estimated_ms;
            (it.n, [ms, it.low_ms, ms, it.high_ms, ms].map(|ms| y(it.n, ms)))
        });
        let name = format!("{} (estimate)", forecast.run.credited(&forecast.sort.name));
        Some(Series { name, style: forecast.style, points: points.collect() })
    }
}

fn figure(panel: &Panel, chart: Chart) -> Option<Figure> {
    let drawn = panel.groups.iter().map(|group| (group, chart.measured(group)));
    let (groups, measured): (Vec<&Group>, Vec<Vec<Series>>) =
        drawn.filter(|it| !it.1.is_empty()).unzip();
    let mut series = Vec::from_iter(panel.forecasts.iter().filter_map(|it| chart.estimated(it)));
    let forecasts = &panel.forecasts[..series.len()];
    let points = series.iter().chain(measured.iter().flatten()).flat_map(|line| &line.points);
    let mut sizes = points.map(|point| point.0);
    let only_size = sizes.next().filter(|&first| sizes.all(|size| size == first));

    // Dashes tell stored lines from this machine's, so only bars and namesakes say so in their names.
    let names = Vec::from_iter(measured.iter().flatten().map(|line| line.name.clone()));
    for (group, lines) in groups.iter().zip(measured) {
        let needs_labels = match group.run.origin {
            Origin::Stored => only_size.is_some(),
            Origin::Here => only_size.is_some() && groups.len() > 1,
            _ => groups.len() > 1,
        };
        series.extend(lines.into_iter().map(|line| {
            let is_shared = names.iter().filter(|name| **name == line.name).count() > 1;
            let name =
                if needs_labels || is_shared { group.run.labelled(&line.name) } else { line.name };
            Series { name, ..line }
        }));
    }

    let has_gpu = groups.iter().any(|group| group.run.results.machine.gpu.is_some());
    let notes = [
        (!groups.is_empty(), if only_size.is_some() { BARS_NOTE } else { SPREAD_NOTE }),
        (!forecasts.is_empty() && only_size.is_some(), "An estimate's brackets hold its range."),
        (!forecasts.is_empty() && only_size.is_none(), "An estimate's band is its range."),
        (has_gpu, "Copying the keys to the GPU and back is not included."),
    ];
    let notes =
        vec![Vec::from_iter(notes.into_iter().filter(|note| note.0).map(|note| note.1)).join(" ")];
    let (title, name) = (chart.title.clone(), stem(chart.kind, &panel.like, &pattern(&panel.like)));
    match only_size {
        Some(size) => {
            let sweeps = groups.iter().map(|group| source::measured(&[group]));
            let frame = Frame {
                title,
                subtitles: sweeps.chain(source::estimated(forecasts)).collect(),
                notes,
            };
            BarChart { frame, sections: vec![bars(size, series, &chart)] }.figure(name)
        }
        None => {
            let frame = Frame { title, subtitles: source::of_lines(&groups, forecasts), notes };
            LineChart { frame, y_title: chart.axis, y_tick: chart.tick, series }.figure(name)
        }
    }
}

/// One size makes no line. The longest bar comes first.
fn bars(size: usize, series: Vec<Series>, chart: &Chart) -> (String, Vec<Bar>) {
    let mut rows: Vec<_> =
        series.into_iter().filter_map(|line| Some((line.points.first()?.1, line))).collect();
    rows.sort_by(|a, b| b.0[2].total_cmp(&a.0[2]));
    let longest = rows.first().map_or(1.0, |row| row.0[2]);
    let bar = |([_, first, median, third, _], line): ([f64; 5], Series)| {
        let [shown, low, high] = [median, first.min(third), first.max(third)].map(chart.label);
        let figures = if low == high { shown } else { format!("{shown} ({low} to {high})") };
        Bar {
            name: line.name,
            colour: line.style.colour,
            share: median / longest,
            whole: 0.0,
            figures,
        }
    };
    (format!("{} keys: {}", format_size(size), chart.axis), rows.into_iter().map(bar).collect())
}
