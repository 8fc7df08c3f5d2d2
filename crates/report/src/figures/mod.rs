//! Which figures a report gets, and what each shows.

mod by_distribution;
mod by_size;
mod transfers;

pub use gpusort_page::Figure;

use crate::group::{Group, Panel, by_types};
use gpusort_core::Family;
use gpusort_keys::ValueType;
use gpusort_measure::Cell;
use rayon::prelude::*;
use std::collections::HashSet;

pub struct Figures {
    pub heat_maps: Vec<Figure>,
    /// A list for each panel.
    pub of_panels: Vec<Vec<Figure>>,
}

pub fn all(panels: &[Panel]) -> Figures {
    let of_panel =
        |panel| by_size::figures(panel).into_iter().chain(transfers::figures(panel)).collect();
    let mut figures = Figures {
        heat_maps: by_types(panels)
            .par_iter()
            .flat_map(|groups| by_distribution::figures(groups))
            .collect(),
        of_panels: panels.par_iter().map(of_panel).collect(),
    };
    let mut taken = HashSet::new();
    for figure in figures.heat_maps.iter_mut().chain(figures.of_panels.iter_mut().flatten()) {
        let numbered = (2..).map(|number| format!("{}-{number}", figure.name));
        let mut names = [figure.name.clone()].into_iter().chain(numbered);
        figure.name =
            names.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default() + ".svg";
    }
    figures
}

/// `text`, safe and short enough for a part of a file's name.
pub fn slug(text: &str) -> String {
    text.chars()
        .take(60)
        .map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' })
        .collect()
}

/// Such as `time-u32-u32-uniform`.
fn stem(kind: &str, cell: &Cell, last: &str) -> String {
    let values =
        if cell.value == ValueType::None { String::new() } else { format!("-{}", cell.value) };
    format!("{kind}-{}{values}-{}", cell.key, slug(last))
}

/// What a reader needs to trust a figure of these groups, from one sweep, when it stands alone.
fn provenance(groups: &[&Group]) -> String {
    let (results, label) = (groups[0].results, groups[0].label);
    let (machine, cub) = (&results.machine, results.versions.get("cub"));
    let timed = |family| {
        groups.iter().flat_map(|group| &group.lines).any(|line| line.sort.family == family)
    };
    let faults =
        groups.iter().flat_map(|group| &group.cells).filter(|cell| cell.status.is_fault()).count();
    let parts = [
        label.map(|label| format!("({label})")),
        machine.gpu.as_ref().map(|gpu| gpu.name.clone()),
        (timed(Family::Cpu) || machine.gpu.is_none())
            .then(|| format!("{}, {} threads", machine.cpu, machine.threads)),
        cub.filter(|_| timed(Family::Peer)).map(|version| format!("CUB {version}")),
        (faults > 0).then(|| format!("{faults} WRONG OR FAILED, not drawn")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}
