//! What moving the keys to the GPU and back does to its lead.

use super::by_size::{SPREAD_NOTE, five};
use super::{Figure, source, stem};
use crate::findings::crossovers;
use crate::group::{Clock, Group, pattern};
use crate::panel::Panel;
use crate::plot::{Bar, BarChart, Frame, LineChart, Series, Style};
use crate::units;
use gpusort_measure::format_size;

/// A sort that takes this many times as long as the middle one would shrink the other bars to nothing.
const DWARFING: f64 = 8.0;

pub fn figures(panel: &Panel) -> Vec<Figure> {
    let of_group = |group| [bars(group), against_cpu(group, panel.cpu_for(group))];
    panel.groups.iter().flat_map(of_group).flatten().collect()
}

fn name(kind: &str, group: &Group) -> String {
    stem(kind, group.cells[0], &pattern(group.cells[0]))
}

/// At the largest size, on one scale.
fn bars(group: &Group) -> Option<Figure> {
    let n = group.sizes().into_iter().rfind(|&n| !group.ranking(n, Clock::Gpu).is_empty())?;
    let rows = group.ranking(n, Clock::Gpu).into_iter().filter_map(|(line, sort)| {
        Some((line, sort.median, line.at(n)?.end_to_end?.median.max(sort.median)))
    });
    let rows: Vec<_> = rows.collect();
    let middle = rows.get(rows.len().checked_sub(1)? / 2)?.2;
    let (rows, long): (Vec<_>, Vec<_>) =
        rows.into_iter().partition(|row| row.2 < DWARFING * middle);
    let longest = rows.iter().map(|row| row.2).fold(0.0, f64::max);
    let figures = |sort: f64, whole: f64| {
        // A long sort's scatter can exceed the transfers.
        let rest =
            if whole > sort { units::time(whole - sort) } else { "too little to tell".into() };
        format!("{} + {rest}", units::time(sort))
    };
    let bars = rows.iter().map(|&(line, sort, whole)| Bar {
        name: crate::group::label(line.sort),
        colour: line.style.colour,
        share: sort / longest,
        whole: whole / longest,
        figures: figures(sort, whole),
    });
    let title = format!("Sorting beside transfers, on {}", group.title());
    let note = "The coloured part of a bar is the sort. The grey part is the transfers, which copy the keys to the GPU and back. All are medians.";
    let long = long.iter().map(|&(line, sort, whole)| {
        format!("{} is too long for this scale: {}.", line.sort.name, figures(sort, whole))
    });
    let frame = Frame {
        title,
        subtitles: vec![source::measured(&[group])],
        notes: [note.into()].into_iter().chain(long).collect(),
    };
    let heading = format!("{} keys: sorting + transfers", format_size(n));
    BarChart { frame, sections: vec![(heading, bars.collect())] }.figure(name("transfers", group))
}

fn against_cpu(gpu: &Group, cpu: &Group) -> Option<Figure> {
    let finding = crossovers(gpu, cpu)?;
    let groups = if std::ptr::eq(gpu, cpu) { vec![gpu] } else { vec![gpu, cpu] };
    let lines = [
        ("best GPU sort", gpu, Clock::Gpu),
        ("with transfers", gpu, Clock::GpuWithTransfers),
        ("best CPU sort", cpu, Clock::Cpu),
    ];
    let series = lines.into_iter().enumerate().map(|(index, (name, group, clock))| {
        let best = |n| group.ranking(n, clock).first().map(|&(_, time)| (n, five(time)));
        Series {
            name: name.into(),
            style: Style::nth(index).with_dash(group.dash),
            points: gpu.sizes().into_iter().filter_map(best).collect(),
        }
    });
    let title = format!("GPU against CPU, on {}", gpu.title());
    let frame = Frame {
        title,
        subtitles: source::of_lines(&groups, &[]),
        notes: vec![finding, SPREAD_NOTE.into()],
    };
    let y_title = "time (lower is faster)".into();
    LineChart { frame, y_title, y_tick: units::time_tick, series: series.collect() }
        .figure(name("crossover", gpu))
}
