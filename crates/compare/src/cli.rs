//! The command line's grammar.

use anyhow::{Result, anyhow};
use clap::{Args, Parser, Subcommand, ValueEnum};
use gpusort_core::Info;
use gpusort_keys::{Distribution, KeyType, UnknownName, ValueType};
use gpusort_measure::parse_sizes;
use std::path::PathBuf;
use std::str::FromStr;

/// Times GPU sorts beside CUB and CPU baselines, checks every result, and draws SVG plots.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
#[command(after_help = "Exit status: 0 done; 1 a sort was wrong or failed; 2 bad usage or input.")]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub sweep: SweepArgs,
    /// Build the peers against the CUB in this folder, not nvcc's own
    #[arg(long, value_name = "DIR", global = true)]
    pub cub_include: Option<PathBuf>,
}

#[derive(Subcommand)]
pub enum Command {
    /// List the algorithms, key types and distributions
    List,
    /// Run the conformance suite
    Check(CheckArgs),
}

#[derive(Args)]
pub struct SweepArgs {
    /// Numbers of keys: a doubling range, or a list such as 1000,500k,4M,2^22+611
    #[arg(long, default_value = "2^16..2^24", value_parser = |text: &str| parse_sizes(text).map(List), allow_hyphen_values = true)]
    pub sizes: List<usize>,
    /// Algorithms, or `all`; see `compare list`
    #[arg(long, value_name = "A,B", value_delimiter = ',', default_values = compare::DEFAULT)]
    pub algos: Vec<String>,
    /// Key types, or `all`
    #[arg(long, value_name = "T,U", default_value = "u32", value_parser = |text: &str| list(text, KeyType::ALL))]
    pub types: List<KeyType>,
    /// Value types (none, u32, u64), or `all`
    #[arg(long, value_name = "V,W", default_value = "none", value_parser = |text: &str| list(text, ValueType::ALL))]
    pub values: List<ValueType>,
    /// Distributions, or `all`
    #[arg(long, value_name = "D,E", default_value = "uniform", value_parser = |text: &str| list(text, Distribution::ALL))]
    pub dists: List<Distribution>,
    /// Where GPU sorts run
    #[arg(long, value_enum, default_value = "auto")]
    pub device: SweepOn,
    /// Skip a cell whose one run is predicted to take longer than this
    #[arg(long, value_name = "SECONDS", default_value_t = 2.0, allow_negative_numbers = true)]
    pub budget: f64,
    /// The seed of the inputs
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// The folder for results and plots
    #[arg(long, value_name = "DIR", default_value = "reports/latest")]
    pub out: PathBuf,
}

#[derive(Args)]
pub struct CheckArgs {
    /// Algorithms, or `all`; see `compare list`
    #[arg(long, value_name = "A,B", value_delimiter = ',', default_value = "all")]
    pub algos: Vec<String>,
    /// Where kernels run
    #[arg(long, value_enum, default_value = "auto")]
    pub device: CheckOn,
    /// Run few enough cases for compute-sanitizer
    #[arg(long)]
    pub quick: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum SweepOn {
    /// On the GPU if there is one; otherwise skip them
    Auto,
    /// On the GPU; fail if there is none
    Gpu,
    /// Skip them
    Cpu,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum CheckOn {
    /// On the GPU if there is one; otherwise on the emulator
    Auto,
    /// On the GPU; fail if there is none
    Gpu,
    /// On the CPU, through the emulator
    Emulator,
}

/// Several things in one argument.
#[derive(Clone)]
pub struct List<T>(pub Vec<T>);

fn list<T: FromStr<Err = UnknownName> + Clone + PartialEq>(
    text: &str,
    all: &[T],
) -> Result<List<T>, UnknownName> {
    choose(text.split(','), all, str::parse).map(List)
}

/// What `names` stand for, once each, in the order given.
fn choose<'a, T: Clone + PartialEq, E>(
    names: impl Iterator<Item = &'a str>,
    all: &[T],
    find: impl Fn(&str) -> Result<T, E>,
) -> Result<Vec<T>, E> {
    let mut chosen = Vec::new();
    for name in names.map(str::trim) {
        for item in if name.eq_ignore_ascii_case("all") { all.to_vec() } else { vec![find(name)?] }
        {
            if !chosen.contains(&item) {
                chosen.push(item);
            }
        }
    }
    Ok(chosen)
}

pub fn choose_algorithms(names: &[String], known: &[Info]) -> Result<Vec<Info>> {
    let all: Vec<Info> =
        known.iter().filter(|sort| !compare::NOT_IN_ALL.contains(&&*sort.name)).cloned().collect();
    choose(names.iter().map(String::as_str), &all, |name| {
        known.iter().find(|sort| sort.name.eq_ignore_ascii_case(name)).cloned().ok_or_else(|| {
            let choices: Vec<&str> = known.iter().map(|sort| &*sort.name).collect();
            anyhow!("unknown algorithm {name:?}; choose from {}", choices.join(", "))
        })
    })
}
