//! The folder that a report is written to.

use crate::page::{HTML, MARKDOWN, figure_names};
use crate::{File, Picture, Report};
use gpusort_files::{Claim, write_in};
use gpusort_measure::{Error, Result, Results};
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
    /// The page that lists the figures.
    markdown: &'static str,
    /// The figures of the report that is there now, in all their formats.
    figures: Vec<String>,
    next_drawing: Instant,
    _claim: Claim,
}

/// The end of the Markdown page says so if its figures were also written as `picture`.
fn picture_mark(picture: Picture) -> String {
    format!("<!-- Each figure is also a .{} file. -->\n", picture.extension())
}

fn picture_name(svg: &str, picture: Picture) -> String {
    format!("{}.{}", svg.trim_end_matches(".svg"), picture.extension())
}

/// The files of the figures that one of our Markdown pages shows.
fn figure_files(markdown: &str) -> Vec<String> {
    let pictures = Picture::ALL.into_iter().filter(|&it| markdown.contains(&picture_mark(it)));
    let pictures =
        pictures.flat_map(|it| figure_names(markdown).map(move |svg| picture_name(svg, it)));
    figure_names(markdown).map(Into::into).chain(pictures).collect()
}

impl Folder {
    /// Makes the folder and proves that it can be written. It changes nothing that is in it, and
    /// refuses if a page would replace somebody's own file, or if another run has the folder.
    pub fn open(path: &Path) -> Result<Self> {
        Self::with_pages(path, HTML, MARKDOWN)
    }

    pub(crate) fn with_pages(path: &Path, html: &str, markdown: &'static str) -> Result<Self> {
        gpusort_measure::prepare_folder(path)?;
        let _claim = Claim::take(path)?;
        own_file(&path.join(html), MARK)?;
        let figures = figure_files(&own_file(&path.join(markdown), MARK)?);
        Ok(Self { path: path.into(), markdown, figures, next_drawing: Instant::now(), _claim })
    }

    /// Writes a report, with each figure as SVG and as these `pictures`. It removes those figures of the
    /// earlier report that it does not replace.
    pub fn draw(&mut self, report: &Report, pictures: &[Picture]) -> Result<()> {
        self.write(report.files(), pictures)
    }

    /// The same, for the files of any pages.
    pub fn write(&mut self, mut files: Vec<File>, pictures: &[Picture]) -> Result<()> {
        let markdown = files.iter_mut().find(|file| file.name == self.markdown);
        let figures = markdown.map_or_else(Vec::new, |markdown| {
            markdown.text.extend(pictures.iter().map(|&picture| picture_mark(picture)));
            figure_files(&markdown.text)
        });
        // A picture is known for ours only by the page that lists it.
        let is_foreign = |name: &&String| {
            let path = self.path.join(name);
            path.exists() && !self.figures.contains(name) && !is_own_figure(&path)
        };
        if let Some(name) = figures.iter().find(is_foreign) {
            return Err(would_be_lost(&self.path.join(name)));
        }
        files.par_iter().try_for_each(|file| {
            write_in(&self.path, &file.name, &file.text)?;
            pictures.iter().filter(|_| file.name.ends_with(".svg")).try_for_each(|&picture| {
                let name = picture_name(&file.name, picture);
                let drawn = picture.of(&file.text);
                let bytes =
                    drawn.map_err(|why| Error::Invalid(format!("cannot draw {name}: {why}")))?;
                Result::Ok(write_in(&self.path, &name, bytes)?)
            })
        })?;
        for outdated in self.figures.iter().filter(|name| !figures.contains(name)) {
            // It may be gone already.
            let _ = std::fs::remove_file(self.path.join(outdated));
        }
        self.figures = figures;
        Ok(())
    }

    /// Saves a running sweep's results so far, replacing those of an earlier one, and keeps the report
    /// in step.
    pub fn update(&mut self, results: &Results) -> Result<()> {
        results.save(&self.path)?;
        let start = Instant::now();
        if !results.complete && start >= self.next_drawing {
            self.draw(&Report::new(results), &[])?;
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
        _ => Err(would_be_lost(path)),
    }
}

fn would_be_lost(path: &Path) -> Error {
    gpusort_files::Error::would_be_lost(path, "a report").into()
}

/// Every release has begun each figure with a background, and then a title in our own ink.
fn is_own_figure(path: &Path) -> bool {
    let text = std::fs::read_to_string(path).unwrap_or_default();
    text.lines()
        .nth(2)
        .is_some_and(|title| title.starts_with("<text ") && title.contains("fill=\"#22262B\""))
}

impl File {
    /// Writes it into `folder`, unless it is a figure that would replace somebody's own file.
    pub fn save(&self, folder: &Path) -> Result<()> {
        let path = folder.join(&self.name);
        if self.name.ends_with(".svg") && path.exists() && !is_own_figure(&path) {
            return Err(would_be_lost(&path));
        }
        Ok(write_in(folder, &self.name, &self.text)?)
    }
}
