//! A user's own sorts, as the sweep and `inspect` take them.

use anyhow::Result;
use clap::Args;
use gpusort_core::GpuSort;
use gpusort_keys::{KeyType, ValueType};
use gpusort_measure::model::Card;
use std::path::PathBuf;

/// A sweep's row, and the types that it sorts.
pub type Row = (Box<dyn GpuSort>, (KeyType, ValueType));

/// The default of `--count-budget`, in millions of instructions.
pub const COUNT_BUDGET: u32 = 40;

#[derive(Args)]
pub struct Submissions {
    /// Your own sort: a .cu file, or a folder of its files; it may be given several times. A sweep times it unconfined, or with no GPU estimates it
    #[arg(long, value_name = "FILE.cu")]
    pub submission: Vec<PathBuf>,
    /// The assignment that says how to call each submission [default: the preset of its entry point]
    #[arg(long, value_name = "PRESET|FILE", requires = "submission")]
    assignment: Option<PathBuf>,
    /// Estimate times for the GPU in this file, which `compare calibrate` writes [default: an H100]
    #[arg(long, value_name = "FILE.toml")]
    card: Option<PathBuf>,
}

impl Submissions {
    pub fn card(&self) -> Result<Card> {
        Ok(self.card.as_deref().map_or_else(|| Ok(Card::h100()), Card::open)?)
    }
}

#[cfg(target_os = "linux")]
impl Submissions {
    pub fn open(&self) -> Result<Vec<gpusort_grade::OwnSort>> {
        let assignment =
            self.assignment.as_deref().map(gpusort_grade::Assignment::open).transpose()?;
        let mut all: Vec<gpusort_grade::OwnSort> = Vec::new();
        for path in &self.submission {
            let own = gpusort_grade::OwnSort::open(path, assignment.as_ref())?;
            let is_new = all.iter().all(|other| other.name != own.name);
            anyhow::ensure!(
                is_new,
                "two submissions have the name of {}; rename one",
                path.display()
            );
            all.push(own);
        }
        Ok(all)
    }

    pub fn rows(&self) -> Result<Vec<Row>> {
        let row = |own: gpusort_grade::OwnSort| {
            let types = own.types();
            (Box::new(gpusort_grade::SweepRow::new(own)) as _, types)
        };
        Ok(self.open()?.into_iter().map(row).collect())
    }
}

#[cfg(not(target_os = "linux"))]
impl Submissions {
    pub fn rows(&self) -> Result<Vec<Row>> {
        let is_unused = self.submission.is_empty() && self.assignment.is_none();
        anyhow::ensure!(is_unused, "--submission needs Linux; on Windows, use WSL2");
        Ok(Vec::new())
    }
}
