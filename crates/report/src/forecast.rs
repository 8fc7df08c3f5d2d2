//! One sort's estimated times. They have a type of their own, so that no ranking or mean can take them in.

use crate::group::is_drawable;
use crate::lists::grouped;
use crate::plot::{Dash, Palette, Style};
use crate::report::Run;
use crate::units::rough_range;
use gpusort_core::Info;
use gpusort_measure::Estimate;

/// The estimates of one sort on one input: at least one, by ascending length.
pub struct Forecast<'a> {
    pub run: &'a Run<'a>,
    pub sort: &'a Info,
    pub style: Style,
    pub points: Vec<&'a Estimate>,
}

impl<'a> Forecast<'a> {
    /// In the order in which the sorts were asked for.
    pub fn of_runs(runs: &'a [Run<'a>]) -> Vec<Self> {
        let (mut forecasts, palette) = (Vec::new(), Palette::of(runs));
        for run in runs {
            for sort in &run.results.algorithms {
                let own = run.results.estimates.iter().filter(|it| it.algorithm == sort.name);
                let own = own.filter(|it| it.n > 0 && is_drawable(it.low_ms, it.high_ms));
                let style = palette.style(sort).with_dash(Dash::OF_ESTIMATES);
                for mut points in grouped(own, |&it| (it.key, it.value, &it.distribution)) {
                    points.sort_by_key(|point| point.n);
                    forecasts.push(Self { run, sort, style, points });
                }
            }
        }
        forecasts
    }

    pub fn at(&self, n: usize) -> Option<&'a Estimate> {
        self.points.iter().find(|point| point.n == n).copied()
    }

    /// At the largest size.
    pub fn last(&self) -> &'a Estimate {
        self.points[self.points.len() - 1]
    }
}

/// Such as `1.2 ms (0.9 to 1.6)`.
pub fn with_range(estimate: &Estimate) -> String {
    rough_range(estimate.estimated_ms, [estimate.low_ms, estimate.high_ms])
}

/// The name of the largest part.
pub fn limit(estimate: &Estimate) -> &'static str {
    estimate.split.parts().into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or("", |part| part.0)
}

/// The names of the GPUs that were modelled.
pub fn gpus<'f>(forecasts: impl IntoIterator<Item = &'f Forecast<'f>>) -> String {
    let names = grouped(forecasts.into_iter().map(|it| &*it.last().gpu), |name| *name);
    crate::lists::in_words(&Vec::from_iter(names.iter().map(|same| same[0])))
}
