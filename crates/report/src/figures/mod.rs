//! Which figures a report gets, and what each shows.

mod by_distribution;
mod by_size;
mod counts;
mod source;
mod split;
mod transfers;

pub use gpusort_page::Figure;

use crate::Report;
use crate::panel::{Panel, by_types};
use gpusort_keys::ValueType;
use gpusort_measure::Cell;
use rayon::prelude::*;
use std::collections::HashSet;

pub struct Figures {
    /// The most telling one, which is taken out of its list below.
    pub lead: Option<Figure>,
    pub counts: Vec<Figure>,
    pub heat_maps: Vec<Figure>,
    pub of_panels: Vec<OfPanel>,
}

/// The figures of one input.
pub struct OfPanel {
    /// The most telling comes first.
    pub plots: Vec<Figure>,
    /// The parts of its estimates.
    pub split: Option<Figure>,
}

impl Figures {
    pub fn into_iter(self) -> impl Iterator<Item = Figure> {
        let of_panels =
            self.of_panels.into_iter().flat_map(|it| it.plots.into_iter().chain(it.split));
        self.lead.into_iter().chain(self.counts).chain(self.heat_maps).chain(of_panels)
    }
}

pub fn all(report: &Report, panels: &[Panel]) -> Figures {
    let of_panel = |panel| OfPanel {
        plots: by_size::figures(panel).into_iter().chain(transfers::figures(panel)).collect(),
        split: split::figure(panel),
    };
    let mut of_panels: Vec<OfPanel> = panels.par_iter().map(of_panel).collect();
    let mut maps: Vec<Vec<Figure>> =
        by_types(panels).par_iter().map(|groups| by_distribution::figures(groups)).collect();
    let mut counts = counts::figures(report);

    let mut taken = HashSet::new();
    let plots = of_panels.iter_mut().flat_map(|it| it.plots.iter_mut().chain(&mut it.split));
    for figure in counts.iter_mut().chain(maps.iter_mut().flatten()).chain(plots) {
        let numbered = (2..).map(|number| format!("{}-{number}", figure.name));
        let mut names = [figure.name.clone()].into_iter().chain(numbered);
        figure.name =
            names.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default() + ".svg";
    }
    // Several distributions are best seen in one map, at the longest length, but a map has no estimates.
    let has_estimates = panels.iter().any(|panel| !panel.forecasts.is_empty());
    let map = maps.first_mut().filter(|_| !has_estimates).and_then(Vec::pop);
    let times = of_panels.first_mut().map(|it| &mut it.plots).filter(|plots| !plots.is_empty());
    let lead = map.or_else(|| Some(times?.remove(0)));
    Figures { lead, counts, heat_maps: maps.into_iter().flatten().collect(), of_panels }
}

/// `text`, safe and short enough for a part of a file's name.
pub fn slug(text: &str) -> String {
    text.chars()
        .take(60)
        .map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' })
        .collect()
}

/// Such as `time-u32-u32-uniform`, or `time-u64-bits0-45-uniform`.
fn stem(kind: &str, cell: &Cell, last: &str) -> String {
    let values =
        if cell.value == ValueType::None { String::new() } else { format!("-{}", cell.value) };
    let bits = cell.bits.map(|bits| format!("-bits{}-{}", bits.start, bits.end));
    let top = cell.top.map(|k| format!("-top{k}"));
    format!(
        "{kind}-{}{values}{}-{}",
        cell.key,
        String::from_iter(bits.into_iter().chain(top)),
        slug(last)
    )
}
