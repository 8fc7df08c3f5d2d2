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
    /// A warp's addresses in shared memory lie in the same bank, by a stride that padding would break.
    Stride,
    /// They do so for another reason.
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
            Self::Stride | Self::BankConflict => "bank conflicts",
            Self::Divergence => "divergence",
        }
    }

    /// What is wasted.
    pub fn resource(self) -> &'static str {
        match self {
            Self::Coalescing => "sectors",
            Self::Stride | Self::BankConflict => "wavefronts",
            Self::Divergence => "lanes",
        }
    }

    /// The usual cure.
    pub fn advice(self) -> &'static str {
        match self {
            Self::Coalescing => {
                "Let neighbouring threads use neighbouring addresses, through shared memory if need be."
            }
            Self::Stride => {
                "Pad the array with a word after every 32, so that index i becomes i + i / 32."
            }
            Self::BankConflict => {
                "Let the threads of a warp use words that differ modulo 32, or exchange keys by shuffles. Where the keys decide the addresses, some conflicts must stay."
            }
            Self::Divergence => {
                "Give every thread of a warp the same work, or choose with min, max or ?: and no branch."
            }
        }
    }

    /// Padding is advised only where it would cure most of the conflicts.
    fn refined(self, line: &Tally) -> Self {
        let is_strided = 2.0 * line.strided_wavefronts as f64 > self.wasted(line, line);
        if self == Self::BankConflict && is_strided { Self::Stride } else { self }
    }

    /// How much of the resource some instructions used. Lanes are counted in whole warps.
    fn used(self, tally: &Tally) -> f64 {
        match self {
            Self::Coalescing => tally.global_sectors as f64,
            Self::Stride | Self::BankConflict => tally.shared_wavefronts as f64,
            Self::Divergence => tally.instructions as f64,
        }
    }

    /// How much of it a line of a kernel wasted. A kernel's idle lanes are shared among the branches that split
    /// its warps.
    fn wasted(self, line: &Tally, kernel: &Tally) -> f64 {
        match self {
            Self::Coalescing => line.global_sectors.saturating_sub(line.needed_sectors) as f64,
            Self::Stride | Self::BankConflict => {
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
    /// The sectors, the wavefronts or the instructions that it wastes.
    pub amount: f64,
    /// The wasted part of all that the sort uses of the [resource](Cause::resource), from 0 to 1.
    pub share: f64,
    tally: Tally,
}

impl Waste {
    /// The worst lines of one sort, worst first. A library's are left out, since the reader cannot change them.
    pub fn worst(kernels: &[KernelCounts]) -> Vec<Self> {
        let whole: Tally = kernels.iter().map(KernelCounts::total).sum();
        let worst_first = |a: &Self, b: &Self| b.amount.total_cmp(&a.amount);
        let mut all = Vec::new();
        for cause in Cause::ALL {
            let mut found = Vec::new();
            for kernel in kernels {
                let total = kernel.total();
                let own = kernel.lines.iter().filter(|(line, _)| !line.is_in_library);
                found.extend(own.map(|(line, tally)| Self {
                    cause: cause.refined(tally),
                    amount: cause.wasted(tally, &total),
                    kernel: kernel.name.clone(),
                    line: line.clone(),
                    share: cause.wasted(tally, &total) / cause.used(&whole).max(1.0),
                    tally: *tally,
                }));
            }
            found.retain(|waste| waste.amount > LEAST_WASTE * whole.instructions as f64);
            found.sort_by(worst_first);
            all.extend(found.into_iter().take(MOST_OF_A_KIND));
        }
        all.sort_by(worst_first);
        all
    }
}

impl std::fmt::Display for Waste {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { cause, kernel, line, share, tally, .. } = self;
        let mean = |sum: u64, count: u64| sum as f64 / count.max(1) as f64;
        write!(f, "{} in kernel {kernel} at {line}: ", cause.name())?;
        match cause {
            Cause::Coalescing => write!(
                f,
                "a request touches {:.1} sectors, where {:.1} would hold its bytes",
                mean(tally.global_sectors, tally.global_requests),
                mean(tally.needed_sectors, tally.global_requests)
            ),
            Cause::Stride | Cause::BankConflict => write!(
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nobody_is_told_to_mend_a_librarys_line() {
        let scattered = Tally { global_sectors: 32, needed_sectors: 4, ..Tally::default() };
        let line =
            |number, is_in_library| (Line { number, is_in_library, ..Line::default() }, scattered);
        let kernel = KernelCounts {
            name: "k".into(),
            launches: 1,
            threads: 32,
            lines: vec![line(1, true), line(2, false)],
        };
        assert_eq!(Vec::from_iter(Waste::worst(&[kernel]).iter().map(|it| it.line.number)), [2]);
    }
}
