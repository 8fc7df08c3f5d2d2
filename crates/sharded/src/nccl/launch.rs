//! What a launcher says about this process.

use gpusort_core::{Error, Result};
use gpusort_device::Device;
use std::path::PathBuf;
use std::time::Duration;

/// Each launcher's variables for the rank, the number of ranks and the rank within the machine, and two
/// that tell apart its runs at one time, if it has any. One launcher may be started by a later one, so the first that is
/// set counts. A batch script has Slurm's other counts too, but only `srun` sets a step's.
const LAUNCHERS: [[&str; 5]; 4] = [
    ["RANK", "WORLD_SIZE", "LOCAL_RANK", "TORCHELASTIC_RUN_ID", "MASTER_PORT"],
    [
        "OMPI_COMM_WORLD_RANK",
        "OMPI_COMM_WORLD_SIZE",
        "OMPI_COMM_WORLD_LOCAL_RANK",
        "PMIX_NAMESPACE",
        "",
    ],
    ["PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", "", ""],
    ["SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID", "SLURM_JOB_ID", "SLURM_STEP_ID"],
];

const USUAL_TIMEOUT: Duration = Duration::from_secs(120);

/// This process's part in a run of `mpirun`, `srun` or `torchrun`.
#[derive(Debug, Clone)]
pub struct Launch {
    rank: usize,
    ranks: usize,
    local_rank: usize,
    pub(super) run_name: String,
    pub(super) id_file: Option<PathBuf>,
    pub(super) timeout: Duration,
}

impl Launch {
    /// Reads the launcher's variables, `GPUSORT_ID_FILE` and `GPUSORT_RANK_TIMEOUT`. None without a launcher.
    pub fn detect() -> Result<Option<Self>> {
        Self::read(|name| std::env::var(name).ok().filter(|value| !value.is_empty()))
    }

    fn read(variable: impl Fn(&str) -> Option<String>) -> Result<Option<Self>> {
        let is_set = |names: &&[&str; 5]| names[..2].iter().all(|name| variable(name).is_some());
        let Some(first) = LAUNCHERS.iter().find(is_set) else { return Ok(None) };
        // `srun --mpi=pmi2` sets PMI's rank beside its own, but only its own rank within the machine.
        let says_more = |names: &&[&str; 5]| {
            variable(names[2]).is_some()
                && (0..2).all(|at| variable(names[at]) == variable(first[at]))
        };
        let names = LAUNCHERS.iter().find(says_more).unwrap_or(first);
        let number = |name: &str| {
            let parse = |text: String| {
                text.parse().map_err(|_| {
                    Error::Invalid(format!("{name} is {text:?}, and must be a whole number"))
                })
            };
            variable(name).map(parse).transpose()
        };
        let (rank, ranks) = (number(names[0])?.unwrap_or(0u16), number(names[1])?.unwrap_or(0));
        if rank >= ranks {
            return Err(Error::Invalid(format!(
                "{} is {rank}, and must be less than {}, which is {ranks}",
                names[0], names[1]
            )));
        }
        let timeout =
            number("GPUSORT_RANK_TIMEOUT")?.map(|seconds| Duration::from_secs(seconds.into()));
        Ok(Some(Self {
            rank: rank.into(),
            ranks: ranks.into(),
            local_rank: number(names[2])?.unwrap_or(rank).into(),
            run_name: format!(
                "{:?}",
                [names[3], names[4]].map(|name| variable(name).unwrap_or_default())
            ),
            id_file: variable("GPUSORT_ID_FILE").map(PathBuf::from),
            timeout: timeout.unwrap_or(USUAL_TIMEOUT),
        }))
    }

    /// This process's rank, from 0.
    pub fn rank(&self) -> usize {
        self.rank
    }

    /// The number of processes.
    pub fn ranks(&self) -> usize {
        self.ranks
    }

    /// The number of the GPU that falls to this rank, for [`Device::gpu`].
    pub fn gpu(&self) -> Result<usize> {
        Ok(self.local_rank % Device::gpu_count()?.max(1))
    }

    /// The ranks meet through this file, in a folder that all can see, unless `NCCL_COMM_ID` or
    /// `GPUSORT_ID_FILE` is set.
    #[must_use]
    pub fn or_id_file(self, path: impl Into<PathBuf>) -> Self {
        Self { id_file: self.id_file.or(Some(path.into())), ..self }
    }

    /// How long a rank waits for the others at any one step. The default is two minutes.
    #[must_use]
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    pub fn read(variables: &str) -> Result<Option<Launch>> {
        let pairs = variables.split_whitespace().filter_map(|pair| pair.split_once('='));
        Launch::read(|name| pairs.clone().find(|pair| pair.0 == name).map(|pair| pair.1.into()))
    }

    #[test]
    fn the_innermost_launcher_counts() {
        let place =
            |variables| read(variables).unwrap().map(|own| [own.rank, own.ranks, own.local_rank]);
        assert_eq!(
            place("OMPI_COMM_WORLD_RANK=5 OMPI_COMM_WORLD_SIZE=8 OMPI_COMM_WORLD_LOCAL_RANK=1"),
            Some([5, 8, 1])
        );
        assert_eq!(place("PMI_RANK=1 PMI_SIZE=2"), Some([1, 2, 1]));
        assert_eq!(place("SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=2 SLURM_LOCALID=0"), Some([1, 2, 0]));
        assert_eq!(
            place("SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=2 RANK=9 WORLD_SIZE=16 LOCAL_RANK=1"),
            Some([9, 16, 1])
        );
        let pmi = "PMI_RANK=9 PMI_SIZE=16 SLURM_PROCID=9 SLURM_STEP_NUM_TASKS=16 SLURM_LOCALID=3";
        assert_eq!(place(pmi), Some([9, 16, 3]));
        assert_eq!(place("SLURM_PROCID=0 SLURM_NTASKS=4 RANK=3"), None);
    }

    #[test]
    fn bad_variables_are_named() {
        let message = |variables| read(variables).unwrap_err().to_string();
        assert!(message("RANK=-1 WORLD_SIZE=2").contains("RANK is \"-1\""));
        assert!(message("RANK=2 WORLD_SIZE=2").contains("less than WORLD_SIZE"));
        assert!(
            message("RANK=0 WORLD_SIZE=2 GPUSORT_RANK_TIMEOUT=soon")
                .contains("TIMEOUT is \"soon\"")
        );
    }
}
