//! Results on disk.

use crate::results::FORMAT_VERSION;
use crate::{Error, Result, Results, Spread};
use gpusort_files::escape::spreadsheet_text;
use gpusort_files::write_in;
use std::path::Path;

/// The name under which [`Results::save`] writes what [`Results::load`] reads.
pub const RESULTS_FILE: &str = "results.json";

const CSV_FILE: &str = "results.csv";

const CSV_COLUMNS: [&str; 21] = [
    "algorithm",
    "key",
    "value",
    "distribution",
    "n",
    "status",
    "median_ms",
    "min_ms",
    "q1_ms",
    "q3_ms",
    "max_ms",
    "samples",
    "end_to_end_ms",
    "passes",
    "scratch_bytes",
    "reason",
    "format_version",
    "segment_length",
    "phases_ms",
    "bits",
    "top",
];

const ESTIMATES_FILE: &str = "estimates.csv";

/// Later versions only add columns.
const ESTIMATES_VERSION: u32 = 1;

const ESTIMATES_COLUMNS: [&str; 16] = [
    "algorithm",
    "key",
    "value",
    "distribution",
    "n",
    "estimated_ms",
    "low_ms",
    "high_ms",
    "gpu",
    "basis",
    "launches_ms",
    "memory_ms",
    "instructions_ms",
    "latency_ms",
    "host_ms",
    "format_version",
];

/// Whether the file is a table that starts with these columns.
fn starts_with(path: &Path, columns: &[&str]) -> bool {
    std::fs::read(path).is_ok_and(|bytes| bytes.starts_with(columns.join(",").as_bytes()))
}

/// To the nanosecond.
pub(crate) fn rounded(ms: f64) -> f64 {
    (ms * 1e6).round() / 1e6
}

/// Makes `folder` if need be, and proves that [`Results::save`] can write there.
pub fn prepare_folder(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder).map_err(|error| match error.kind() {
        std::io::ErrorKind::AlreadyExists => {
            Error::file("make the folder", folder, "a file has that name")
        }
        _ => Error::file("make the folder", folder, error),
    })?;
    tempfile::tempfile_in(folder).map_err(|error| Error::file("write in", folder, error.kind()))?;
    match [RESULTS_FILE, CSV_FILE]
        .map(|name| folder.join(name))
        .into_iter()
        .find(|path| path.is_dir())
    {
        Some(path) => Err(Error::file("write", &path, "a folder has that name")),
        None => Ok(()),
    }
}

impl Results {
    /// What [`save`](Self::save) always writes.
    pub const FILES: [&str; 2] = [RESULTS_FILE, CSV_FILE];

    /// Refuses if saving into `folder` would replace a file that no sweep wrote.
    pub fn check_replaceable(folder: &Path) -> Result<()> {
        let [json, csv] = Self::FILES.map(|name| folder.join(name));
        let is_own = [Self::load(&json).is_ok(), starts_with(&csv, &CSV_COLUMNS[..6])];
        match [json, csv].iter().zip(is_own).find(|(path, is_own)| !is_own && path.exists()) {
            Some((path, _)) => Err(gpusort_files::Error::would_be_lost(path, "a sweep").into()),
            None => Ok(()),
        }
    }

    /// Reads a `results.json` of this release or an earlier one, given its path or its folder's.
    pub fn load(path: &Path) -> Result<Self> {
        #[derive(serde::Deserialize)]
        struct Header {
            format_version: u32,
        }
        let path = &if path.is_dir() { path.join(RESULTS_FILE) } else { path.into() };
        let unreadable = |cause: String| Error::file("read", path, cause);
        let malformed = |error| unreadable(format!("it is not a results file ({error})"));
        let bytes = std::fs::read(path).map_err(|error| unreadable(error.to_string()))?;
        match serde_json::from_slice::<Header>(&bytes).map_err(malformed)?.format_version {
            1..=FORMAT_VERSION => {
                let results: Self = serde_json::from_slice(&bytes).map_err(malformed)?;
                if let Some(estimate) = results.estimates.iter().find(|it| !it.is_sound()) {
                    let name = &estimate.algorithm;
                    return Err(unreadable(format!(
                        "it is damaged: {name:?} has an impossible estimate"
                    )));
                }
                let samples = results
                    .cells
                    .iter()
                    .flat_map(|cell| cell.samples_ms.iter().chain(&cell.end_to_end_samples_ms));
                match samples.copied().find(|&ms| ms <= 0.0) {
                    Some(ms) => Err(unreadable(format!("it is damaged: no sort takes {ms} ms"))),
                    None => Ok(results),
                }
            }
            other => Err(unreadable(format!(
                "it has format version {other}, and this release reads up to {FORMAT_VERSION}; update gpusort"
            ))),
        }
    }

    /// Writes `results.json` and `results.csv` into `folder`, and `estimates.csv` if there are estimates.
    pub fn save(&self, folder: &Path) -> Result<()> {
        let json = self.to_json().map_err(|error| Error::file("write in", folder, error))?;
        let csv = self.to_csv().map_err(|error| Error::file("write in", folder, error))?;
        write_in(folder, RESULTS_FILE, json)?;
        write_in(folder, CSV_FILE, csv)?;
        self.save_estimates(folder)
    }

    /// An earlier sweep's estimates are replaced or removed. Somebody's own file of that name is left alone.
    fn save_estimates(&self, folder: &Path) -> Result<()> {
        let path = folder.join(ESTIMATES_FILE);
        match (self.estimates.is_empty(), starts_with(&path, &ESTIMATES_COLUMNS[..10])) {
            (true, false) => Ok(()),
            (true, true) => {
                std::fs::remove_file(&path).map_err(|error| Error::file("remove", &path, error))
            }
            (false, false) if path.exists() => {
                Err(gpusort_files::Error::would_be_lost(&path, "a sweep").into())
            }
            (false, _) => {
                let csv =
                    self.estimates_csv().map_err(|error| Error::file("write", &path, error))?;
                Ok(write_in(folder, ESTIMATES_FILE, csv)?)
            }
        }
    }

    fn estimates_csv(&self) -> csv::Result<Vec<u8>> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(ESTIMATES_COLUMNS)?;
        for it in &self.estimates {
            writer.serialize((
                (
                    spreadsheet_text(&it.algorithm),
                    it.key,
                    it.value,
                    spreadsheet_text(&it.distribution),
                    it.n,
                ),
                [it.estimated_ms, it.low_ms, it.high_ms].map(rounded),
                (spreadsheet_text(&it.gpu), it.basis),
                it.split.parts().map(|(_, ms)| rounded(ms)),
                ESTIMATES_VERSION,
            ))?;
        }
        writer.into_inner().map_err(|error| error.into_error().into())
    }

    /// Indented, but with each cell on one line, which suits both people and `git diff`.
    fn to_json(&self) -> serde_json::Result<Vec<u8>> {
        fn list(name: &str, items: &[impl serde::Serialize]) -> serde_json::Result<String> {
            let lines =
                items.iter().map(|item| Ok(format!("\n    {}", serde_json::to_string(item)?)));
            let lines = lines.collect::<serde_json::Result<Vec<_>>>()?;
            Ok(format!("\"{name}\": [{}\n  ]", lines.join(",")))
        }
        let head =
            Self { emulated: Vec::new(), estimates: Vec::new(), cells: Vec::new(), ..self.clone() };
        let head = serde_json::to_string_pretty(&head)?;
        let mut text = head.trim_end_matches("\"cells\": []\n}").to_owned();
        if !self.emulated.is_empty() {
            text += &(list("emulated", &self.emulated)? + ",\n  ");
        }
        if !self.estimates.is_empty() {
            text += &(list("estimates", &self.estimates)? + ",\n  ");
        }
        Ok(format!("{text}{}\n}}\n", list("cells", &self.cells)?).into_bytes())
    }

    fn to_csv(&self) -> csv::Result<Vec<u8>> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(CSV_COLUMNS)?;
        for cell in &self.cells {
            let time = cell.time();
            let ms = |spread: Option<Spread>, part: fn(Spread) -> f64| {
                spread.map(|spread| rounded(part(spread)))
            };
            let times = [
                |s: Spread| s.median,
                |s: Spread| s.min,
                |s: Spread| s.low,
                |s: Spread| s.high,
                |s: Spread| s.max,
            ]
            .map(|part| ms(time, part));
            let phases = cell.phases_ms.iter().map(|(name, ms)| format!("{name}={ms:.6}"));
            writer.serialize((
                (
                    spreadsheet_text(&cell.algorithm),
                    cell.key,
                    cell.value,
                    spreadsheet_text(&cell.distribution),
                    cell.n,
                    cell.status,
                ),
                times,
                (
                    cell.samples_ms.len(),
                    ms(cell.end_to_end(), |s| s.median),
                    cell.passes,
                    cell.scratch_bytes,
                ),
                (cell.reason.as_deref().map(spreadsheet_text), self.format_version),
                cell.segment_length.as_deref().map(spreadsheet_text),
                spreadsheet_text(&phases.collect::<Vec<_>>().join(";")),
                (cell.bits, cell.top),
            ))?;
        }
        writer.into_inner().map_err(|error| error.into_error().into())
    }
}
