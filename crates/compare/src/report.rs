//! `compare report`.

use crate::output::{DEFAULT_OUT, Outcome, note};
use anyhow::Result;
use clap::Args;
use gpusort_measure::{RESULTS_FILE, Results};
use gpusort_report::{Folder, Report};
use std::path::{Path, PathBuf};

#[derive(Args)]
pub struct ReportArgs {
    /// Saved results, or their folders. Several are told apart by their files' or folders' names
    #[arg(value_name = "RESULTS.json", required = true)]
    files: Vec<PathBuf>,
    /// The folder for the plots and pages
    #[arg(long, value_name = "DIR", default_value = DEFAULT_OUT)]
    out: PathBuf,
}

/// A file's own name, or its folder's if it has the usual one.
fn label(path: &Path) -> String {
    let whole = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let name = match whole.parent() {
        Some(folder) if whole.ends_with(RESULTS_FILE) => folder.file_name(),
        _ if whole.is_dir() => whole.file_name(),
        _ => whole.file_stem(),
    };
    name.map_or("results".into(), |name| name.to_string_lossy().into())
}

pub fn run(arguments: &ReportArgs) -> Result<Outcome> {
    let sweeps =
        arguments.files.iter().map(|path| Results::load(path)).collect::<Result<Vec<_>, _>>()?;
    let report = match &sweeps[..] {
        [only] => Report::new(only),
        _ => Report::overlay(arguments.files.iter().map(|path| label(path)).zip(&sweeps)),
    };
    Folder::open(&arguments.out)?.draw(&report)?;
    if Results::load(&arguments.out).is_ok_and(|own| !sweeps.contains(&own)) {
        let out = arguments.out.display();
        note(&format!(
            "warning: the results in {out} are of another sweep; `compare report {out} --out {out}` draws those again"
        ));
    }
    note(&format!("The report is in {}; open index.html there", arguments.out.display()));
    Ok(Outcome::Right)
}
