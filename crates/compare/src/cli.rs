//! The command line's grammar. Each command's arguments are in its own module.

use crate::{check::CheckArgs, diff::DiffArgs, explain::ExplainArgs, profile::ProfileArgs};
use crate::{report::ReportArgs, sort::SortArgs, sweep::SweepArgs};
use anyhow::{Result, anyhow};
use clap::{Parser, Subcommand};
use gpusort_core::{GpuSort, Info};
use gpusort_keys::UnknownName;
use std::path::PathBuf;
use std::str::FromStr;

/// Where files go unless `--out` says otherwise.
pub const DEFAULT_OUT: &str = "reports/latest";

/// Times GPU sorts beside CUB and CPU baselines, checks every result, and draws SVG plots.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
#[command(
    after_help = "Exit status: 0 done; 1 a sort was wrong or failed, or `diff` found a regression; 2 bad usage or input."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub sweep: SweepArgs,
    /// Build the peers against the CUB in this folder, not nvcc's own
    #[arg(long, value_name = "DIR", global = true, help_heading = "Peers")]
    pub cub_include: Option<PathBuf>,
}

#[derive(Subcommand)]
pub enum Command {
    /// List the algorithms, key types and distributions
    List,
    /// Say which of the GPU, the compilers and the libraries are here, and how to get the rest
    Doctor,
    /// Run the conformance suite
    Check(CheckArgs),
    /// Sort a file of keys
    Sort(SortArgs),
    /// Redraw a report from saved results, laying several over each other
    Report(ReportArgs),
    /// Say which cells of a sweep became faster or slower
    Diff(DiffArgs),
    /// Show where one sort's time goes: each kernel and copy, and the host's calls
    Profile(ProfileArgs),
    /// Draw a few keys going through an algorithm
    Explain(ExplainArgs),
    /// Grade CUDA sort submissions, on a GPU or without one
    #[cfg(target_os = "linux")]
    Grade(crate::grade::GradeArgs),
    /// Write a starter kit: an assignment, a handout for students and a Gradescope autograder
    #[cfg(target_os = "linux")]
    Kit(crate::grade::KitArgs),
    /// Print a script that completes this program's arguments in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// Several things in one argument.
#[derive(Clone)]
pub struct List<T>(pub Vec<T>);

pub fn list<T: FromStr<Err = UnknownName> + Clone + PartialEq>(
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
        known.iter().filter(|sort| !crate::NOT_IN_ALL.contains(&&*sort.name)).cloned().collect();
    choose(names.iter().map(String::as_str), &all, |name| Ok(known[position(name, known)?].clone()))
}

pub fn choose_algorithm<'s>(name: &str, sorts: &'s [Box<dyn GpuSort>]) -> Result<&'s dyn GpuSort> {
    let known: Vec<Info> = sorts.iter().map(|sort| sort.info()).collect();
    Ok(&*sorts[position(name.trim(), &known)?])
}

fn position(name: &str, known: &[Info]) -> Result<usize> {
    known.iter().position(|sort| sort.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
        let choices: Vec<&str> = known.iter().map(|sort| &*sort.name).collect();
        anyhow!("unknown algorithm {name:?}; choose from {}", choices.join(", "))
    })
}
