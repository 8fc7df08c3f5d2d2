//! The parts of each estimate.

use super::{Figure, source, stem};
use crate::forecast::{Forecast, with_range};
use crate::group::pattern;
use crate::panel::Panel;
use crate::plot::{Frame, Stack, StackChart};
use crate::units::rough_time;
use gpusort_measure::{Basis, Split, format_size};

const NOTE: &str = "Each bar is one sort's whole estimate, so the bars have different scales. The parts are starting kernels and their blocks, \
    moving bytes, running instructions, waiting for results with nothing else to run, and the CPU's allocations, waits and copies. \
    Where parts overlap, the slowest is charged for the time.";
const EXTRAPOLATED: &str = "* Extrapolated from the counts at smaller sizes.";

/// Each sort at its largest size.
pub fn figure(panel: &Panel) -> Option<Figure> {
    let is_extrapolated = |forecast: &Forecast| forecast.last().basis == Basis::Extrapolated;
    let stack = |forecast: &Forecast| {
        let (last, mark) = (forecast.last(), if is_extrapolated(forecast) { "*" } else { "" });
        Stack {
            name: forecast.run.credited(&forecast.sort.name),
            figures: format!("{} for {} keys{mark}", with_range(last), format_size(last.n)),
            parts: last.split.parts().map(|(_, ms)| (ms, rough_time(ms))),
        }
    };
    let footnote = panel.forecasts.iter().any(is_extrapolated).then_some(EXTRAPOLATED);
    let frame = Frame {
        title: format!("The parts of each estimate, on {}", panel.title()),
        subtitles: vec![source::estimated(&panel.forecasts)?],
        notes: [NOTE].into_iter().chain(footnote).map(Into::into).collect(),
    };
    let parts = Split::default().parts().map(|(name, _)| name);
    let chart = StackChart { frame, parts, stacks: panel.forecasts.iter().map(stack).collect() };
    chart.figure(stem("split", &panel.like, &pattern(&panel.like)))
}
