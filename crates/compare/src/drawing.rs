//! The arguments that say how a report is drawn.

use clap::{Args, ValueEnum};
use gpusort_report::{Picture, Report};

#[derive(Args)]
pub struct DrawingArgs {
    /// With no GPU, leave out the stored times of an H100
    #[arg(long)]
    no_stored_run: bool,
}

impl DrawingArgs {
    pub fn applied<'a>(&self, report: Report<'a>) -> Report<'a> {
        if self.no_stored_run { report } else { report.with_stored_run() }
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum FigureFormat {
    Svg,
    Png,
    Pdf,
}

/// The formats beside SVG, which the pages need and which is always written.
pub fn pictures(formats: &[FigureFormat]) -> Vec<Picture> {
    let all = [(FigureFormat::Png, Picture::Png), (FigureFormat::Pdf, Picture::Pdf)];
    all.into_iter().filter(|it| formats.contains(&it.0)).map(|it| it.1).collect()
}
