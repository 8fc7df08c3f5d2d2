//! The output folder of a sweep.

use crate::figures;
use gpusort_measure::{RESULTS_FILE, Result, Results, write_file};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// The plots of a running sweep are redrawn at most this often.
const REDRAW_EVERY: Duration = Duration::from_secs(2);

/// A folder that follows a running sweep, so that stopping the sweep loses nothing.
pub struct Folder {
    path: PathBuf,
    /// The plots that an earlier sweep left here.
    outdated: Vec<String>,
    drawn: Instant,
}

impl Folder {
    /// Makes the folder and proves that it can be written. It changes nothing that is in it.
    pub fn open(path: &Path) -> Result<Self> {
        gpusort_measure::prepare_folder(path)?;
        let earlier = Results::load(&path.join(RESULTS_FILE));
        let outdated = earlier.iter().flat_map(figures).map(|figure| figure.name).collect();
        Ok(Self { path: path.into(), outdated, drawn: Instant::now() })
    }

    /// Saves the results, replacing those of an earlier sweep, and keeps the plots in step.
    pub fn update(&mut self, results: &Results) -> Result<()> {
        results.save(&self.path)?;
        for name in self.outdated.drain(..) {
            // It may be gone already.
            let _ = std::fs::remove_file(self.path.join(name));
        }
        if results.complete || self.drawn.elapsed() > REDRAW_EVERY {
            for figure in figures(results) {
                write_file(&self.path.join(figure.name), figure.svg.as_bytes())?;
            }
            self.drawn = Instant::now();
        }
        Ok(())
    }
}
