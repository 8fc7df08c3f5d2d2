//! One sort of an array that lies in [`Shard`]s: in parts of a GPU, on several GPUs, or in several
//! processes. Afterwards each shard holds its slice of the sorted whole, and has the length it had.
//!
//! ```
//! # if cfg!(target_os = "linux") {
//! use gpusort::Options;
//! use gpusort::device::{Device, Emulation};
//! use gpusort_sharded::{Shard, Sharded};
//!
//! let places = Device::gpu(0).or_else(|_| Device::emulator(Emulation::T4))?.places(2)?;
//! let mut keys = places[0].upload_new(&[5u32, 1, 4, 2, 3])?;
//! let mut shards = Shard::split(keys.slice_mut(), &places, &[2, 3])?;
//! Sharded::default().sort(&mut shards, Options::default())?;
//! assert_eq!(places[0].download_new(keys.slice())?, [1, 2, 3, 4, 5]);
//! # }
//! # Ok::<(), gpusort::Error>(())
//! ```

mod as_gpu_sort;
mod communicator;
mod distributed;
mod merge;
mod nccl;
mod order;
mod pool;
mod shard;
mod sharded;
mod shared_va;
mod splitters;

pub use as_gpu_sort::ShardedSort;
#[doc(hidden)]
pub use nccl::nccl_version;
pub use nccl::{Launch, Ranks};
pub use shard::Shard;
pub use sharded::{Engine, Sharded};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/sharded.md")]
struct ExamplesInTheManual;
