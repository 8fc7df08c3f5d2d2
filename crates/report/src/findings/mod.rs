//! What the results say, in words. Each list has its most telling sentence first.

mod crossover;
mod differences;
mod emulated;
mod estimates;
mod notices;
mod reasons;
mod speed;

pub use crossover::crossovers;
pub use emulated::{install_hint, verdicts};
pub use estimates::steps;
pub use notices::notices;

use crate::group::Group;
use crate::panel::{Panel, by_types};

/// A reader is given this many findings, and may ask for the rest.
pub const MOST: usize = 5;

/// For one input, its own findings. For several, who wins on each kind of key.
pub fn overall(panels: &[Panel]) -> Vec<String> {
    let [first, _, ..] = panels else { return panels.iter().flat_map(of_panel).collect() };
    let kinds = by_types(panels);
    let winners =
        kinds.iter().filter_map(|groups| Some(groups[0].run.credited(&speed::of_types(groups)?)));
    let mut found = Vec::from_iter(winners);
    let mut groups = panels.iter().flat_map(Panel::timed);
    let headline =
        groups.find_map(|group| Some(group.run.credited(&reasons::radix_over_cub(group, true)?)));
    let second = found.len().min(1);
    found.splice(second..second, headline);
    estimates::best(first, true).into_iter().chain(found).collect()
}

/// Each kind of finding is made of every sweep, before the next kind.
pub fn of_panel(panel: &Panel) -> Vec<String> {
    let groups = panel.timed();
    let of_each = |finding: &dyn Fn(&Group) -> Vec<String>| {
        let credited =
            |group: &&Group| Vec::from_iter(finding(group).iter().map(|it| group.run.credited(it)));
        Vec::from_iter(groups.iter().flat_map(credited))
    };
    let mut headline = of_each(&|group| Vec::from_iter(reasons::radix_over_cub(group, false)));
    headline.truncate(1);
    let mut fastest = of_each(&|group| Vec::from_iter(speed::of_input(group)));
    let second = fastest.len().min(1);
    fastest.splice(second..second, headline);
    let against_cpu = groups
        .iter()
        .filter_map(|group| Some(group.run.credited(&crossovers(group, panel.cpu_for(group))?)));
    [
        Vec::from_iter(estimates::best(panel, false)),
        fastest,
        against_cpu.collect(),
        of_each(&reasons::why),
        of_each(&|group| Vec::from_iter(speed::against_floor(group))),
    ]
    .concat()
}
