//! `compare calibrate`.

use crate::output::{Outcome, note, print};
use anyhow::{Context, Result, bail};
use clap::Args;
use gpusort_device::Device;
use gpusort_measure::model::Card;
use std::io::Write;
use std::path::PathBuf;

#[derive(Args)]
pub struct CalibrateArgs {
    /// The file for the card [default: standard output]
    #[arg(long, short, value_name = "FILE.toml")]
    output: Option<PathBuf>,
}

pub fn run(arguments: &CalibrateArgs) -> Result<Outcome> {
    let output = arguments.output.as_deref();
    if let Some(path) = output
        .filter(|path| path.metadata().is_ok_and(|it| it.len() > 0) && Card::open(path).is_err())
    {
        bail!("{} is no card, and would be lost; choose another name", path.display());
    }
    let gpu = Device::gpu(0).context("calibrating needs the GPU that the card is to stand for")?;
    let text = Card::calibrate(&gpu)?.text();
    let Some(path) = output else { return print(&text).map(|()| Outcome::Right) };
    gpusort_files::write_whole(path, |file| file.write_all(text.as_bytes()))?;
    note(&format!("The card is in {0}; estimate for it with --card {0}", path.display()));
    Ok(Outcome::Right)
}
