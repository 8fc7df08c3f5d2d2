//! What moving the keys to the GPU and back does to its lead.

use super::by_size::{SPREAD_NOTE, five};
use super::{Figure, provenance, stem};
use crate::findings::crossovers;
use crate::group::{Clock, Group, Panel};
use crate::plot::{Bar, BarChart, Frame, LineChart, Series, Style};
use crate::units;
use gpusort_core::Family;
use gpusort_measure::format_size;

pub fn figures(panel: &Panel) -> Vec<Figure> {
    panel.groups.iter().flat_map(|group| [shares(group), against_cpu(group)]).flatten().collect()
}

fn figure(kind: &str, group: &Group, title: String, svg: String) -> Figure {
    Figure { name: stem(kind, group.cells[0], &crate::group::pattern(group.cells[0])), title, svg }
}

/// At the smallest and at the largest size.
fn shares(group: &Group) -> Option<Figure> {
    let mut sizes = group.sizes();
    sizes.retain(|&n| !group.ranking(n, Clock::Gpu).is_empty());
    let mut sizes = vec![*sizes.first()?, *sizes.last()?];
    sizes.dedup();
    let section = |n| {
        let bars = group.ranking(n, Clock::Gpu).into_iter().filter_map(|(line, sort)| {
            let moving = line.at(n)?.end_to_end?.median - sort.median;
            // A long sort's scatter can exceed the transfers.
            let rest = if moving > 0.0 { units::time(moving) } else { "too little to tell".into() };
            Some(Bar {
                name: line.sort.name.clone(),
                colour: line.style.colour,
                share: sort.median / (sort.median + moving.max(0.0)),
                figures: format!("{} + {rest}", units::time(sort.median)),
            })
        });
        (format!("{} keys: sorting + transfers", format_size(n)), bars.collect())
    };
    let title = format!("Sorting beside transfers, on {}", group.title());
    let note = "Each bar is the whole of one upload from pinned memory, sort and download, however long that took. The coloured share is the sort.";
    let frame = Frame {
        title: title.clone(),
        subtitles: vec![provenance(&[group])],
        notes: vec![note.into()],
    };
    let svg = BarChart { frame, sections: sizes.into_iter().map(section).collect() }.into_svg()?;
    Some(figure("transfers", group, title, svg))
}

fn against_cpu(group: &Group) -> Option<Figure> {
    let (finding, sizes) = (crossovers(group)?, group.sizes());
    let best = |name: &str, clock, variant| {
        let winner = |&n: &usize| {
            group.ranking(n, clock).first().map(|&(line, time)| (line.sort.family, (n, five(time))))
        };
        let (families, points): (Vec<Family>, _) = sizes.iter().filter_map(winner).unzip();
        let family = families.last().copied().unwrap_or(Family::Other);
        Series { name: name.into(), style: Style::new(family, variant, variant), points }
    };
    let series = vec![
        best("best GPU sort", Clock::Gpu, 0),
        best("best GPU sort, with transfers", Clock::GpuWithTransfers, 1),
        best("best CPU sort", Clock::Cpu, 0),
    ];
    let title = format!("GPU against CPU, on {}", group.title());
    let frame = Frame {
        title: title.clone(),
        subtitles: vec![provenance(&[group])],
        notes: vec![finding, SPREAD_NOTE.into()],
    };
    let svg = LineChart {
        frame,
        y_title: "time (lower is faster)".into(),
        y_tick: units::time_tick,
        series,
    }
    .into_svg()?;
    Some(figure("crossover", group, title, svg))
}
