//! The folder that a report is written to.

use crate::Report;
use crate::page::{HTML, MARKDOWN, figure_names};
use gpusort_measure::{Error, Result, Results, write_file};
use gpusort_page::MARK;
use rayon::prelude::*;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// A running sweep's report is redrawn at most this often, and for at most this share of its time.
const REDRAW_EVERY: Duration = Duration::from_secs(2);
const REDRAW_ONE_PART_IN: u32 = 20;

/// A folder that holds one report. It can follow a running sweep, so that stopping loses nothing.
pub struct Folder {
    path: PathBuf,
    /// The figures of the report that is there now.
    figures: Vec<String>,
    next_drawing: Instant,
}

impl Folder {
    /// Makes the folder and proves that it can be written. It changes nothing that is in it, and
    /// refuses if a page would replace somebody's own file.
    pub fn open(path: &Path) -> Result<Self> {
        gpusort_measure::prepare_folder(path)?;
        own_file(&path.join(HTML), MARK)?;
        let figures =
            figure_names(&own_file(&path.join(MARKDOWN), MARK)?).map(Into::into).collect();
        Ok(Self { path: path.into(), figures, next_drawing: Instant::now() })
    }

    /// Writes a report, and removes those figures of the earlier one that it does not replace.
    pub fn draw(&mut self, report: &Report) -> Result<()> {
        let files = report.files();
        files
            .par_iter()
            .try_for_each(|file| write_file(&self.path.join(&file.name), file.text.as_bytes()))?;
        let names: Vec<String> = files.into_iter().map(|file| file.name).collect();
        for outdated in self.figures.iter().filter(|name| !names.contains(name)) {
            // It may be gone already.
            let _ = std::fs::remove_file(self.path.join(outdated));
        }
        self.figures = names;
        Ok(())
    }

    /// Saves a sweep's results so far, replacing those of an earlier one, and keeps the report in
    /// step.
    pub fn update(&mut self, results: &Results) -> Result<()> {
        results.save(&self.path)?;
        let start = Instant::now();
        if results.complete || start >= self.next_drawing {
            self.draw(&Report::new(results))?;
            self.next_drawing = start + REDRAW_EVERY.max(start.elapsed() * REDRAW_ONE_PART_IN);
        }
        Ok(())
    }
}

/// The text of a file that an earlier report left, known by how one of its first two lines starts. It is empty if
/// there is no such file.
pub fn own_file(path: &Path, mark: &str) -> Result<String> {
    match std::fs::read_to_string(path) {
        Ok(text) if text.lines().take(2).any(|line| line.starts_with(mark)) => Ok(text),
        _ if !path.exists() => Ok(String::new()),
        _ => Err(Error::Invalid(format!(
            "{} is not a page of an earlier report, and would be lost; choose another folder with --out",
            path.display()
        ))),
    }
}
