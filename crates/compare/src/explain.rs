//! `compare explain`.

use crate::devices;
use crate::names::choose_algorithm;
use crate::output::{DEFAULT_OUT, Outcome, save_figure};
use anyhow::{Result, ensure};
use clap::Args;
use gpusort_core::{Family, GpuSort};
use gpusort_keys::Random;
use gpusort_measure::prepare_folder;
use std::path::PathBuf;

/// More would not fit a page.
const SIZES: std::ops::RangeInclusive<usize> = 2..=64;

/// Drawn keys have six bits, which a few passes of a narrow digit cover.
const DRAWN_BELOW: u64 = 64;

#[derive(Args)]
pub struct ExplainArgs {
    /// A radix, bitonic or odd-even sort, merge, quick or cpu-bubble; see `compare list`
    name: String,
    /// The number of random keys, from 2 to 64 [default: 8 to 16, by the algorithm]
    #[arg(long, value_name = "N")]
    size: Option<usize>,
    /// Keys of your own, from 0 to 255
    #[arg(long, value_name = "K,L", value_delimiter = ',', conflicts_with_all = ["size", "seed"])]
    keys: Vec<u8>,
    /// The seed of the random keys
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// The folder for the figures
    #[arg(long, value_name = "DIR", default_value = DEFAULT_OUT)]
    out: PathBuf,
}

pub fn run(arguments: &ExplainArgs, sorts: &[Box<dyn GpuSort>]) -> Result<Outcome> {
    let sort = choose_algorithm(&arguments.name, sorts)?;
    let info = sort.info();
    let size = arguments.size.unwrap_or(gpusort_report::keys_to_explain(&info));
    let len = if arguments.keys.is_empty() { size } else { arguments.keys.len() };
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

    let trace = || {
        let stream = devices::gpu().or_else(|_| devices::emulator())?.stream()?;
        anyhow::Ok(sort.reporting().trace(&stream, &keys)?)
    };
    let has_trace =
        matches!(info.family, Family::Radix | Family::Bitonic | Family::OddEven | Family::Other);
    let trace = if has_trace { trace()? } else { None };
    let figures = gpusort_report::explanations(&info, &keys, trace.as_ref());
    ensure!(
        !figures.is_empty(),
        "{} has no drawing; the radix, bitonic and odd-even sorts have, and so have merge, quick and cpu-bubble",
        info.name
    );
    prepare_folder(&arguments.out)?;
    figures.into_iter().try_for_each(|figure| save_figure(&arguments.out, Some(figure)))?;
    Ok(Outcome::Right)
}
