//! What kind of device something is, and what it offers.

/// Where work runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DeviceKind {
    /// A CUDA GPU.
    Gpu,
    /// Kernels on the CPU, for their logic only.
    Emulator,
    /// The CPU, for sorts written in Rust.
    Host,
}

/// What a device offers. The host has a name, and zeros otherwise.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Properties {
    /// The model.
    pub name: String,
    /// Compute capability times ten: 75 for 7.5.
    pub architecture: u32,
    /// The number of multiprocessors.
    pub multiprocessors: u32,
    /// The most shared memory that one block can have, in bytes.
    pub shared_bytes: usize,
    /// The size of the L2 cache in bytes.
    pub l2_bytes: usize,
    /// The size of the GPU's memory in bytes.
    pub memory_bytes: usize,
    /// The newest CUDA version that the driver supports, as (major, minor).
    pub driver_version: (u32, u32),
}
