//! One or more sweeps, arranged for drawing.

use crate::group::{Group, Panel};
use crate::{figures, page};
use gpusort_measure::Results;

/// One file of a report.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct File {
    /// A plain file name, such as `time-u32-uniform.svg`.
    pub name: String,
    /// Its contents.
    pub text: String,
}

/// One sweep, and what it is called beside others.
pub(crate) struct Run<'a> {
    pub label: String,
    pub results: &'a Results,
}

/// The plots and pages of one sweep, or of several laid over each other.
pub struct Report<'a> {
    pub(crate) runs: Vec<Run<'a>>,
}

impl<'a> Report<'a> {
    /// The report of one sweep.
    pub fn new(results: &'a Results) -> Self {
        Self::overlay([(String::new(), results)])
    }

    /// Several sweeps, each with its label. Those of the same input share plots, and each speed-up
    /// is within one sweep. Equal labels get numbers.
    pub fn overlay(sweeps: impl IntoIterator<Item = (String, &'a Results)>) -> Self {
        let (labels, sweeps): (Vec<String>, Vec<_>) = sweeps.into_iter().unzip();
        let runs = labels.iter().zip(sweeps).zip(1..).map(|((label, results), number)| {
            let is_shared = labels.iter().filter(|other| *other == label).count() > 1;
            Run {
                label: if is_shared { format!("{label} {number}") } else { label.clone() },
                results,
            }
        });
        Self { runs: runs.collect() }
    }

    /// `report.md`, `index.html` and every standalone SVG. Only `ok` cells are drawn.
    pub fn files(&self) -> Vec<File> {
        let panels = self.panels();
        let mut figures = figures::all(&panels);
        let pages = page::pages(self, &panels, &figures);
        let drawn = figures.heat_maps.drain(..).chain(figures.of_panels.into_iter().flatten());
        pages.into_iter().chain(drawn.map(|f| File { name: f.name, text: f.svg })).collect()
    }

    /// A few sentences on the results, as the pages begin.
    pub fn findings(&self) -> Vec<String> {
        crate::findings::overall(&self.panels())
    }

    pub(crate) fn panels(&self) -> Vec<Panel<'_>> {
        Panel::all(Group::of_runs(&self.runs))
    }
}
