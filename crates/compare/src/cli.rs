//! The command line's grammar. Each command's arguments are in its own module.

use crate::{check::CheckArgs, diff::DiffArgs, explain::ExplainArgs, profile::ProfileArgs};
use crate::{report::ReportArgs, sort::SortArgs, sweep::SweepArgs};
use clap::{Parser, Subcommand};
use std::path::PathBuf;

/// Times GPU sorts beside CUB and CPU baselines, checks every result, and draws SVG plots.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
#[command(
    after_help = "Exit status: 0 done; 1 a sort was wrong or failed, `diff` found a regression, or a known-wrong sort survived; 2 bad usage or input."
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
    /// Install NVIDIA's compilers from PyPI for this user. It needs no GPU and no root
    Setup,
    /// Run the conformance suite
    Check(CheckArgs),
    /// Sort a file of keys
    Sort(SortArgs),
    /// Compile the library's kernels ahead of time, also for a GPU that is not here
    Warm(crate::warm::WarmArgs),
    /// Redraw a report from saved results, laying several over each other
    Report(ReportArgs),
    /// Say which cells of a sweep became faster or slower
    Diff(DiffArgs),
    /// Show where one sort's time goes: each kernel and copy, and the host's calls
    Profile(ProfileArgs),
    /// Draw a few keys going through an algorithm
    Explain(ExplainArgs),
    /// Measure this GPU with microbenchmarks, and write the card that estimates for it need
    Calibrate(crate::calibrate::CalibrateArgs),
    /// Count what kernels do and estimate their time, with no GPU, and say what would save most
    #[cfg(target_os = "linux")]
    Inspect(crate::inspect::InspectArgs),
    /// Build and run any CUDA program with no GPU, and report its flaws by source line
    #[cfg(target_os = "linux")]
    Run(crate::run::RunArgs),
    /// Grade CUDA sort submissions, on a GPU or without one
    #[cfg(target_os = "linux")]
    Grade(crate::grade::GradeArgs),
    /// Write a starter kit: an assignment, a handout for students and a Gradescope autograder
    #[cfg(target_os = "linux")]
    Kit(crate::grade::KitArgs),
    /// Try an assignment's tests on known-wrong sorts and steps, and list those that survive
    #[cfg(target_os = "linux")]
    CheckAssignment(crate::grade::CheckAssignmentArgs),
    /// Print a script that completes this program's arguments in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}
