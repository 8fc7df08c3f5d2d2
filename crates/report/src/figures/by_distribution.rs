//! Heat maps of algorithm against distribution.

use super::{Figure, source, stem};
use crate::group::{Clock, Group, pattern};
use crate::plot::{Frame, HeatMap, Tile, colour};
use gpusort_core::Family;
use gpusort_measure::{Cell, format_size};
use std::collections::BTreeSet;

/// A sweep with more sizes gets maps of this many, evenly spaced from its first to its last.
const MOST_MAPS: usize = 4;

/// `groups` are one sweep's, of the same types.
pub fn figures(groups: &[&Group]) -> Vec<Figure> {
    if groups.len() < 2 {
        return Vec::new();
    }
    let sizes: BTreeSet<usize> = groups.iter().flat_map(|group| group.sizes()).collect();
    let spaced =
        |index| (0..MOST_MAPS).any(|map| map * (sizes.len() - 1) / (MOST_MAPS - 1) == index);
    sizes
        .iter()
        .enumerate()
        .filter(|(index, _)| spaced(*index))
        .filter_map(|(_, &n)| figure(groups, n))
        .collect()
}

fn figure(groups: &[&Group], n: usize) -> Option<Figure> {
    let timed_at = |group: &&Group| {
        group.baseline().filter(|line| line.at(n).is_some()).map(|line| line.sort.name.clone())
    };
    let baseline = groups.iter().find_map(timed_at);
    let reference = |group: &Group| match &baseline {
        Some(name) => group.line(name)?.median(n),
        None => group.ranking(n, Clock::Any).first().map(|(_, time)| time.median),
    };
    let tile = |group: &&Group, name: &str| match group.line(name).and_then(|line| line.median(n)) {
        Some(ms) => Tile::Timed(reference(group).map(|reference| reference / ms), ms),
        None => {
            let cell = group.cells.iter().find(|cell| cell.n == n && cell.algorithm == name);
            Tile::Untimed(cell.map(|cell| crate::verdict::status(cell.status)).unwrap_or_default())
        }
    };
    let ran = |name: &str| {
        let mut cells = groups.iter().flat_map(|group| &group.cells);
        cells.any(|cell| cell.algorithm == name && cell.status != gpusort_measure::Status::Skipped)
    };
    let sorts = groups[0]
        .run
        .results
        .algorithms
        .iter()
        .filter(|sort| sort.family != Family::Floor && ran(&sort.name));
    let rows = sorts.map(|sort| {
        (
            crate::group::label(sort),
            colour(sort.family),
            groups.iter().map(|group| tile(group, &sort.name)).collect(),
        )
    });

    let (cell, size) = (groups[0].cells[0], format_size(n));
    let is_mixed = groups.iter().any(|group| group.cells[0].distribution != cell.distribution);
    let title = match &cell.segment_length {
        Some(_) if is_mixed => {
            format!("Speed by distribution/segment length, on {size} {}", cell.kind())
        }
        Some(_) => {
            format!("Speed by segment length, on {size} {} {}", cell.distribution, cell.kind())
        }
        None => format!("Speed by distribution, on {size} {}", cell.kind()),
    };
    let against = baseline.as_deref().unwrap_or("each column's fastest");
    let note = format!(
        "Above: times the speed of {against}; teal is faster, and brown slower. Below: the median time, without transfers."
    );
    let frame = Frame { title, subtitles: vec![source::measured(groups)], notes: vec![note] };
    let column = |cell: &Cell| match &cell.segment_length {
        Some(length) if !is_mixed => format!("length {length}"),
        _ => pattern(cell),
    };
    let columns = groups.iter().map(|group| column(group.cells[0])).collect();
    HeatMap { frame, columns, rows: rows.collect() }.figure(stem("heatmap", cell, &n.to_string()))
}
