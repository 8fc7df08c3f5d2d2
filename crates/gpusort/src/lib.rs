//! Fast, stable sorts on NVIDIA GPUs.
//!
//! ```no_run
//! let mut keys = vec![3u32, 1, 2];
//! gpusort::sort(&mut keys)?;
//! assert_eq!(keys, [1, 2, 3]);
//! # Ok::<(), gpusort::Error>(())
//! ```
//!
//! [`sort`], [`sort_pairs`] and [`argsort`] put host slices in ascending order on the first GPU. A
//! [`Sorter`] does the rest: any [`Order`], which may be descending, by segments, [`Counted`] on the GPU or by a
//! [`Comparator`], and any [`Array`], which may be a cudarc `CudaSlice` on your own stream. It also finds
//! [only the first k](Sorter::top_k) keys.
//!
//! - Keys are integers of 8 to 64 bits, `f16`, `bf16`, `f32` or `f64`; a comparator also takes plain structs. Values
//!   are any plain type of 4 or 8 bytes. A type is plain if it is [`bytemuck::Pod`].
//! - Every sort is stable, takes any length, and gives the same bytes on every run.
//! - Floats order as `total_cmp` does, unless [`Options::nan_last`] is set.
//! - An [`Error`] names its cause, and leaves the keys and values as they were unless the GPU itself
//!   failed while they were on it.
//!
//! It builds without CUDA. To run it needs a GPU of compute capability 7.5 or later, a driver for CUDA 12
//! or later, and NVRTC, which compiles each kernel on first use into a cache on disk.
//!
//! The `cudarc` that it re-exports is version 0.19, built for CUDA 13.0. gpusort calls nothing that a driver for
//! CUDA 12.0 lacks, but other parts of cudarc do. cudarc builds for only one version of CUDA. So if your program
//! names another, from `cuda-12050` on, set `default-features = false` for `gpusort` and for any crate of sorts.
//! The crate `compare` has no such choice.

mod array;
mod on_device;
mod once;
mod operation;
mod order;
mod queue;
mod sorter;
mod staging;
mod top_k;
mod warm;

pub use array::{Array, ArrayMut};
pub use gpusort_core::{Error, Options, Result, Segments};
pub use gpusort_device::cudarc;
pub use gpusort_keys::{Bits, Key, bf16, f16};
pub use gpusort_merge::Comparator;
pub use on_device::{Counted, PerDeviceSegment};
pub use once::{argsort, sort, sort_pairs};
#[doc(hidden)]
pub use once::{drop_idle_sorters, with_sorter};
pub use operation::Operation;
#[doc(hidden)]
pub use order::UntypedOrder;
pub use order::{Order, PerSegment};
pub use sorter::Sorter;
#[doc(hidden)]
pub use warm::{programs_of_all, warm_all};

use bytemuck::Pod;

/// Buffers, streams and kernels, on a GPU or on the emulator.
pub mod device {
    pub use gpusort_device::{Argument, Kernel, Module, Program};
    pub use gpusort_device::{Buffer, Graph, Slice, SliceMut, Stream};
    pub use gpusort_device::{Device, DeviceKind, Emulation, Error, Properties};
}

/// What it takes to write a sort of your own, which `compare::main_with` then checks, times and plots.
///
/// Implement `GpuSort`, whose `run` gets a `Job`. A sort in place works on `job.input()`, and returns `Side::Input`.
/// Any other takes a second set of arrays and a workspace from `job.with_spare(bytes)`, and returns the side that
/// has the result. A sort is given every type of key, unless its `takes_key_type` refuses some.
/// `task.specialise(program)` builds your source for the task's types of key and value.
///
/// A kernel is `extern "C"`, and is followed by `EXPORT_KERNEL(name, threads, shared_bytes)`, which gives the threads
/// of a block and its bytes of dynamic shared memory. It includes `common/items.cuh`, the one header that keeps
/// working in later releases. There `Columns` is the keys and values, as `addresses()` passes them, and `KeyOrder` is
/// the order. `load` gives an `Item` whose key is a *code*, an unsigned integer that sorts in the order asked for. So
/// sort the codes upwards, whatever the type and direction, and `store` them. `examples/own-sort` is a whole program.
pub mod algorithm {
    pub use gpusort_core::{Columns, Data, Job, Layout, Memory, Scratch, Side, Task};
    pub use gpusort_core::{Family, GpuSort, Growth, Info, Place, Sort};
    pub use gpusort_keys::{KeyOrder, KeyType, ValueType};
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/library.md")]
struct ExamplesInTheManual;
