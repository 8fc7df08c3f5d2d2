//! `compare explain`.

use crate::devices;
use crate::names::choose_algorithm;
use crate::output::{DEFAULT_OUT, Outcome, save_figure};
use anyhow::{Context, Result, ensure};
use clap::Args;
use gpusort_core::GpuSort;
use gpusort_keys::Random;
use gpusort_measure::prepare_folder;
use std::path::PathBuf;

/// More would not fit a page.
const SIZES: std::ops::RangeInclusive<usize> = 2..=64;

/// Drawn keys have six bits, which a few passes of a narrow digit cover.
const DRAWN_BELOW: u64 = 64;

#[derive(Args)]
pub struct ExplainArgs {
    /// A radix, bitonic or odd-even sort; see `compare list`
    name: String,
    /// The number of random keys, from 2 to 64
    #[arg(long, value_name = "N", default_value_t = 8)]
    size: usize,
    /// Keys of your own, from 0 to 255
    #[arg(long, value_name = "K,L", value_delimiter = ',', conflicts_with_all = ["size", "seed"])]
    keys: Vec<u8>,
    /// The seed of the random keys
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// The folder for the figure
    #[arg(long, value_name = "DIR", default_value = DEFAULT_OUT)]
    out: PathBuf,
}

pub fn run(arguments: &ExplainArgs, sorts: &[Box<dyn GpuSort>]) -> Result<Outcome> {
    let sort = choose_algorithm(&arguments.name, sorts)?;
    let len = if arguments.keys.is_empty() { arguments.size } else { arguments.keys.len() };
    ensure!(
        SIZES.contains(&len),
        "a drawing has {} to {} keys, not {len}",
        SIZES.start(),
        SIZES.end()
    );
    let drawn = |index| Random::new(arguments.seed).below(index as u64, DRAWN_BELOW) as u8;
    let keys: Vec<u8> = (0..len)
        .map(|index| arguments.keys.get(index).copied().unwrap_or_else(|| drawn(index)))
        .collect();

    let stream = devices::gpu().or_else(|_| devices::emulator())?.stream()?;
    let trace = sort.reporting().trace(&stream, &keys)?.with_context(|| {
        format!("{} has no drawing; the radix, bitonic and odd-even sorts have", sort.info().name)
    })?;
    prepare_folder(&arguments.out)?;
    save_figure(&arguments.out, gpusort_report::explanation(&sort.info(), &trace))?;
    Ok(Outcome::Right)
}
