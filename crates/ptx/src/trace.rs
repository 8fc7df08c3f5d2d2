//! What a run asks of a GPU and of the host: all that a model needs to estimate its time. Nothing here is a time.

use crate::Line;
use serde::{Deserialize, Serialize};

macro_rules! demand {
    ($($(#[$doc:meta])* $field:ident,)*) => {
        /// What a kernel asks of a GPU. Each count is taken for one launch, and summed over the launches.
        #[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
        pub struct Demand {
            $($(#[$doc])* pub $field: f64,)*
        }

        impl Demand {
            /// Makes each count from the same count of `all`.
            pub fn combine<const N: usize>(all: [Self; N], rule: impl Fn([f64; N]) -> f64) -> Self {
                Self { $($field: rule(all.map(|it| it.$field)),)* }
            }
        }
    };
}

demand! {
    /// The launches.
    launches,
    /// Their blocks.
    blocks,
    /// Issue slots: the machine instructions that warps' PTX stands for.
    slots,
    /// Those of the block that has most.
    busiest_slots,
    /// Passes through a multiprocessor's L1 cache and shared memory, which are one unit.
    passes,
    /// Those of the block that has most.
    busiest_passes,
    /// Sectors that go to L2 or come from it: stores, atomics, and loads that miss L1.
    l2_sectors,
    /// The lines of 128 bytes that each warp's store or atomic touches. L2 takes each as a request of its own.
    stored_lines,
    /// The different sectors that are used.
    footprint,
    /// The different sectors that are read, plus those that are written.
    moved_sectors,
    /// The atomic operations on the sector that gets most. They are served one after another.
    contended_atomics,
    /// The cycles of arithmetic in all blocks' chains. A chain is the longest sequence of instructions of which each
    /// must wait for the one before.
    chain_cycles,
    /// The trips to shared memory or L1 in those chains.
    chain_near_trips,
    /// Their trips to L2 or beyond.
    chain_far_trips,
    /// The cycles of arithmetic in the longest chain.
    longest_cycles,
    /// Its trips to shared memory or L1.
    longest_near_trips,
    /// Its trips to L2 or beyond.
    longest_far_trips,
}

/// What one block takes of a multiprocessor while it runs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BlockNeeds {
    /// Its threads.
    pub threads: u32,
    /// Static and dynamic.
    pub shared_bytes: u32,
    /// Each thread's, as ptxas gave them out. It is 0 if there is no machine code.
    pub registers: u32,
    /// Each thread's arrays and spilled registers in local memory, likewise.
    pub local_bytes: u32,
}

/// All launches of one kernel. The instances of a template count as one kernel.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct KernelTrace {
    /// Its name.
    pub name: String,
    /// Of its launch with the most threads.
    pub needs: BlockNeeds,
    /// What it asks for.
    pub demand: Demand,
}

/// What a call of CUDA's runtime does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Service {
    /// `cudaMalloc`.
    Allocate,
    /// `cudaMallocAsync`.
    AllocateFromPool,
    /// It makes memory that both sides can use: pinned, registered or managed.
    AllocateForBoth,
    /// It gives back memory of any kind.
    Free,
    /// It only waits for the GPU.
    Wait,
    /// It sets device memory.
    Fill,
    /// Within the device.
    Copy,
    /// To or from pinned memory.
    CopyPinned,
    /// To or from ordinary host memory.
    CopyPageable,
}

impl Service {
    /// Whether it gives the GPU a copy or a fill to do.
    pub fn is_transfer(self) -> bool {
        matches!(self, Self::Fill | Self::Copy | Self::CopyPinned | Self::CopyPageable)
    }
}

/// All calls of one function, for one service, on one line.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Calls {
    /// The function.
    pub name: String,
    /// What it did.
    pub service: Service,
    /// None if it is not in the user's own code.
    pub line: Option<Line>,
    /// The calls.
    pub count: f64,
    /// Of all the calls.
    pub bytes: f64,
    /// The calls that left the GPU idle, though more work was to come.
    pub waits: f64,
}

impl Calls {
    /// Whether both are of the same function, service and line.
    pub fn is_like(&self, other: &Self) -> bool {
        (&self.name, self.service, &self.line) == (&other.name, other.service, &other.line)
    }
}

/// One run.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    /// In the order in which they first ran.
    pub kernels: Vec<KernelTrace>,
    /// The host's calls, but for its launches.
    pub calls: Vec<Calls>,
    /// Whether the sort was given its keys in the host's memory.
    pub has_host_arrays: bool,
}

impl Trace {
    /// Whether it allocated more often than it freed.
    pub fn keeps_memory(&self) -> bool {
        let change = |calls: &Calls| match calls.service {
            Service::Allocate | Service::AllocateFromPool | Service::AllocateForBoth => calls.count,
            Service::Free => -calls.count,
            _ => 0.0,
        };
        self.calls.iter().map(change).sum::<f64>() > 0.0
    }

    /// The sum over its kernels.
    pub fn total(&self) -> Demand {
        let add = |sum, kernel: &KernelTrace| Demand::combine([sum, kernel.demand], |[a, b]| a + b);
        self.kernels.iter().fold(Demand::default(), add)
    }
}
