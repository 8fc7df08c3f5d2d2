//! The sweep's flags for `sharded`, and its part under a launcher.

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use gpusort_sharded::{Engine, Launch, ShardedSort};
use std::num::NonZeroUsize;
use std::path::Path;

const NAME: &str = "sharded";
const MOST_PLACES: usize = 256;

#[derive(Args)]
#[command(next_help_heading = "The sharded sort")]
pub struct ShardingArgs {
    /// The parts of the GPU that each sort a shard [default: 2; under a launcher, a shard for each rank]
    #[arg(long, value_name = "N")]
    places: Option<NonZeroUsize>,
    /// How the places reach each other's keys [default: automatic]
    #[arg(long, value_enum)]
    engine: Option<EngineName>,
}

#[derive(Clone, Copy, ValueEnum)]
enum EngineName {
    /// shared-va where that applies
    Automatic,
    /// They read them in place
    SharedVa,
    /// They send them: by NCCL under a launcher, and otherwise by copies
    Distributed,
}

impl ShardingArgs {
    /// The `sharded` row for a sweep of `algorithms` into `out`, and under a launcher this process's rank.
    pub fn row(&self, algorithms: &[String], out: &Path) -> Result<(ShardedSort, Option<usize>)> {
        let names = |name: &str| algorithms.iter().any(|own| own.trim().eq_ignore_ascii_case(name));
        if !names(NAME) && !names("all") && (self.places.is_some() || self.engine.is_some()) {
            bail!("--places and --engine are for the sharded sort; add --algos {NAME}");
        }
        let engine = match self.engine {
            Some(EngineName::SharedVa) => Engine::SharedVa,
            Some(EngineName::Distributed) => Engine::Distributed,
            _ => Engine::Automatic,
        };
        let Some(launch) = Launch::detect()?.filter(|launch| launch.ranks() > 1) else {
            if self.places.is_some_and(|places| places.get() > MOST_PLACES) {
                bail!("--places is at most {MOST_PLACES}");
            }
            let places = self.places.unwrap_or(NonZeroUsize::MIN.saturating_add(1));
            return Ok((ShardedSort::new(places, engine), None));
        };
        let (rank, ranks) = (launch.rank(), launch.ranks());
        if algorithms.len() > 1 || !names(NAME) {
            bail!(
                "a launcher started {ranks} ranks, which can run only --algos {NAME}; sweep the others in one process, and overlay both with `compare report`"
            );
        }
        if engine == Engine::SharedVa {
            bail!(
                "shared-va does not apply, since the launcher started {ranks} processes; use distributed or automatic"
            );
        }
        if let Some(places) = self.places.filter(|places| places.get() != ranks) {
            bail!(
                "--places is {places}, but the launcher started {ranks} ranks, which are the places"
            );
        }
        Ok((ShardedSort::launched(launch.or_id_file(out.join(".nccl-id"))), Some(rank)))
    }
}
