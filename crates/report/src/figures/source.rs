//! The captions that say where a figure's times come from, so that it can stand alone.

use crate::forecast::{Forecast, gpus};
use crate::group::Group;
use crate::plot::Dash;
use crate::report::Origin;
use crate::stored;
use gpusort_core::Family;

/// Of these groups, which are one sweep's.
pub fn measured(groups: &[&Group]) -> String {
    let (run, results) = (groups[0].run, &groups[0].run.results);
    let (machine, cub) = (&results.machine, results.versions.get("cub"));
    let timed = |family| {
        groups.iter().flat_map(|group| &group.lines).any(|line| line.sort.family == family)
    };
    let cpu = (timed(Family::Cpu) || machine.gpu.is_none())
        .then(|| format!("{}, {} threads", machine.cpu, machine.threads));
    let devices =
        Vec::from_iter(machine.gpu.iter().map(|gpu| gpu.name.clone()).chain(cpu)).join(" · ");
    let place = match &run.origin {
        Origin::Alone => format!("Measured on {devices}"),
        Origin::Named(label) => format!("Measured in {label}, on {devices}"),
        Origin::Here => format!("Measured on this machine · {devices}"),
        Origin::Stored => format!("Stored from another machine · {}", stored::credit(results)),
    };
    let faults =
        groups.iter().flat_map(|group| &group.cells).filter(|cell| cell.status.is_fault()).count();
    let parts = [
        Some(place),
        cub.filter(|_| timed(Family::Peer)).map(|version| format!("CUB {version}")),
        (faults > 0).then(|| format!("{faults} WRONG OR FAILED, not drawn")),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(" · ")
}

/// None if there are no estimates.
pub fn estimated(forecasts: &[Forecast]) -> Option<String> {
    (!forecasts.is_empty())
        .then(|| format!("Estimated, not measured · a model of the {}", gpus(forecasts)))
}

/// A caption for each source of a line chart. Unless all its lines are solid, each says which are its own.
pub fn of_lines(groups: &[&Group], forecasts: &[Forecast]) -> Vec<String> {
    let sweeps = groups.iter().map(|group| (group.dash, measured(&[group])));
    let sources =
        Vec::from_iter(sweeps.chain(estimated(forecasts).map(|text| (Dash::OF_ESTIMATES, text))));
    let is_plain = sources.iter().all(|(dash, _)| dash.name == Dash::SOLID.name);
    let caption = |(dash, text): (Dash, String)| {
        if is_plain {
            text
        } else {
            format!("{}: {}{}", dash.name, text[..1].to_lowercase(), &text[1..])
        }
    };
    sources.into_iter().map(caption).collect()
}
