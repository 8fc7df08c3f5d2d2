//! Turning a report into its files and its sentences.

use crate::panel::Panel;
use crate::{File, Report, figures, findings, page};

impl Report<'_> {
    /// `report.md`, `index.html` and every standalone SVG. Only `ok` cells and estimates are drawn.
    pub fn files(&self) -> Vec<File> {
        let panels = Panel::all(self);
        let figures = figures::all(self, &panels);
        let pages = page::pages(self, &panels, &figures);
        pages.into_iter().chain(figures.into_iter().map(File::from)).collect()
    }

    /// What the pages say below their first plot.
    pub fn findings(&self) -> Vec<String> {
        let panels = Panel::all(self);
        let mut sentences = findings::notices(self, &panels);
        sentences.extend(findings::overall(&panels).into_iter().take(findings::MOST));
        sentences.extend(panels.first().into_iter().flat_map(findings::steps));
        sentences
    }
}
