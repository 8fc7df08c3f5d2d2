//! The lines of source that waste most, in the words of a course.

use crate::code::LANES;
use crate::{KernelCounts, Line, Tally};
use serde::{Deserialize, Serialize};

/// Less waste than this, for each instruction of the whole sort, is not worth a reader's time.
const LEAST_WASTE: f64 = 0.005;
const MOST_OF_A_KIND: usize = 3;

/// A way to make a GPU do more than the work needs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cause {
    /// A warp's addresses in global memory are not side by side.
    Coalescing,
    /// A warp's addresses in shared memory lie in the same bank.
    BankConflict,
    /// A warp's lanes go different ways.
    Divergence,
}

impl Cause {
    const ALL: [Self; 3] = [Self::Coalescing, Self::BankConflict, Self::Divergence];

    /// As a heading would have it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Coalescing => "poor coalescing",
            Self::BankConflict => "bank conflicts",
            Self::Divergence => "divergence",
        }
    }

    /// What is wasted.
    pub fn resource(self) -> &'static str {
        match self {
            Self::Coalescing => "sectors",
            Self::BankConflict => "wavefronts",
            Self::Divergence => "lanes",
        }
    }

    /// The usual cure.
    pub fn advice(self) -> &'static str {
        match self {
            Self::Coalescing => {
                "Let neighbouring threads use neighbouring addresses, through shared memory if need be."
            }
            Self::BankConflict => {
                "Let the threads of a warp use words that differ modulo 32, for instance by padding."
            }
            Self::Divergence => {
                "Give every thread of a warp the same work, or choose with min, max or ?: and no branch."
            }
        }
    }

    /// How much of the resource some instructions used. Lanes are counted in whole warps.
    fn used(self, tally: &Tally) -> f64 {
        match self {
            Self::Coalescing => tally.global_sectors as f64,
            Self::BankConflict => tally.shared_wavefronts as f64,
            Self::Divergence => tally.instructions as f64,
        }
    }

    /// How much of it a line of a kernel wasted. A kernel's idle lanes are shared among the branches that split
    /// its warps.
    fn wasted(self, line: &Tally, kernel: &Tally) -> f64 {
        match self {
            Self::Coalescing => line.global_sectors.saturating_sub(line.needed_sectors) as f64,
            Self::BankConflict => {
                line.shared_wavefronts.saturating_sub(line.needed_wavefronts) as f64
            }
            Self::Divergence => {
                let share =
                    line.divergent_branches as f64 / kernel.divergent_branches.max(1) as f64;
                share * kernel.diverged_lanes as f64 / LANES as f64
            }
        }
    }
}

/// What one line wastes in one way.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Waste {
    /// The way.
    pub cause: Cause,
    /// The kernel's name.
    pub kernel: String,
    /// The line.
    pub line: Line,
    /// The wasted part of all that the sort uses of the [resource](Cause::resource), from 0 to 1.
    pub share: f64,
    tally: Tally,
}

impl Waste {
    /// The worst lines of one sort, worst first.
    pub fn worst(kernels: &[KernelCounts]) -> Vec<Self> {
        let whole: Tally = kernels.iter().map(KernelCounts::total).sum();
        let amount = |waste: &Self| waste.share * waste.cause.used(&whole);
        let worst_first = |a: &Self, b: &Self| amount(b).total_cmp(&amount(a));
        let mut all = Vec::new();
        for cause in Cause::ALL {
            let mut found = Vec::new();
            for kernel in kernels {
                let total = kernel.total();
                found.extend(kernel.lines.iter().map(|(line, tally)| Self {
                    cause,
                    kernel: kernel.name.clone(),
                    line: line.clone(),
                    share: cause.wasted(tally, &total) / cause.used(&whole).max(1.0),
                    tally: *tally,
                }));
            }
            found.retain(|waste| amount(waste) > LEAST_WASTE * whole.instructions as f64);
            found.sort_by(worst_first);
            all.extend(found.into_iter().take(MOST_OF_A_KIND));
        }
        all.sort_by(worst_first);
        all
    }
}

impl std::fmt::Display for Waste {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { cause, kernel, line, share, tally } = self;
        let mean = |sum: u64, count: u64| sum as f64 / count.max(1) as f64;
        write!(f, "{} in kernel {kernel} at {line}: ", cause.name())?;
        match cause {
            Cause::Coalescing => write!(
                f,
                "a request touches {:.1} sectors, where {:.1} would hold its bytes",
                mean(tally.global_sectors, tally.global_requests),
                mean(tally.needed_sectors, tally.global_requests)
            ),
            Cause::BankConflict => write!(
                f,
                "a request takes {:.1} wavefronts, where {:.1} would do",
                mean(tally.shared_wavefronts, tally.shared_requests),
                mean(tally.needed_wavefronts, tally.shared_requests)
            ),
            Cause::Divergence => write!(
                f,
                "a warp splits here at {:.0}% of its branches",
                100.0 * mean(tally.divergent_branches, tally.branches)
            ),
        }?;
        write!(f, ". That wastes {:.0}% of the sort's {}.", 100.0 * share, cause.resource())
    }
}
