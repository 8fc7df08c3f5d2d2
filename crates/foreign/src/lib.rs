//! Other libraries' GPU sorts behind the `GpuSort` trait. Each is a thin `.cu` file in
//! `kernels/peers/`, which nvcc builds on first use for the types at hand.

mod nvcc;
mod peer;

pub use nvcc::Nvcc;
pub use peer::Peer;
