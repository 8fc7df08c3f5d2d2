//! The figures that are shown for a kernel or a sort, each worked out from its counts.

use crate::units;
use gpusort_ptx::{KernelCounts, Tally};

pub struct Measure {
    pub name: &'static str,
    pub meaning: &'static str,
    /// From the counts, their sum over all lines, and the number of keys: a dividend and a divisor.
    quotient: fn(&KernelCounts, &Tally, u64) -> (u64, u64),
    pub format: fn(f64) -> String,
}

impl Measure {
    /// None if there is nothing to divide by.
    pub fn of(&self, counts: &KernelCounts, len: usize) -> Option<f64> {
        let (dividend, divisor) = (self.quotient)(counts, &counts.total(), len as u64);
        (divisor > 0).then(|| dividend as f64 / divisor as f64)
    }

    pub fn text(&self, counts: &KernelCounts, len: usize) -> String {
        self.of(counts, len).map_or("-".into(), self.format)
    }
}

pub const LAUNCHES: Measure = Measure {
    name: "launches",
    meaning: "each costs a few microseconds, however little it does",
    quotient: |counts, _, _| (counts.launches, 1),
    format: units::count,
};

pub const INSTRUCTIONS: Measure = Measure {
    name: "instructions",
    meaning: "instructions of PTX, counted once for a whole warp",
    quotient: |_, sum, _| (sum.instructions, 1),
    format: units::count,
};

pub const BYTES: Measure = Measure {
    name: "bytes/key",
    meaning: "the 32-byte sectors of global memory that are read or written, in bytes for each key; caches serve some of them",
    quotient: |_, sum, len| (sum.global_bytes(), len),
    format: units::significant,
};

pub const SECTORS: Measure = Measure {
    name: "sectors/request",
    meaning: "a warp's load or store of 32 neighbouring 4-byte keys is coalesced into 4 sectors, and a scattered one takes up to 32",
    quotient: |_, sum, _| (sum.global_sectors, sum.global_requests),
    format: units::significant,
};

pub const MEASURES: [Measure; 9] = [
    LAUNCHES,
    Measure {
        name: "threads",
        meaning: "those of all launches",
        quotient: |counts, _, _| (counts.threads, 1),
        format: units::count,
    },
    INSTRUCTIONS,
    BYTES,
    SECTORS,
    Measure {
        name: "conflicts",
        meaning: "the extra wavefronts, or passes through shared memory's 32 banks, that a request takes because of bank conflicts",
        quotient: |_, sum, _| {
            (sum.shared_wavefronts.saturating_sub(sum.needed_wavefronts), sum.shared_requests)
        },
        format: |extra| format!("{extra:.2}"),
    },
    Measure {
        name: "atomics",
        meaning: "one for each thread's operation, on global or shared memory",
        quotient: |_, sum, _| (sum.global_atomics.saturating_add(sum.shared_atomics), 1),
        format: units::count,
    },
    Measure {
        name: "barriers",
        meaning: "the times that a warp comes to a __syncthreads",
        quotient: |_, sum, _| (sum.barriers, 1),
        format: units::count,
    },
    Measure {
        name: "divergence",
        meaning: "the share of lanes that sit idle while the rest of their warp runs",
        quotient: |_, sum, _| {
            (sum.diverged_lanes, sum.diverged_lanes.saturating_add(sum.active_lanes))
        },
        format: units::percent,
    },
];
