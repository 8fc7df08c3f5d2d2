//! The sorts of a first course, on the GPU: [`Quick`], which is made parallel, and the [`Offload`]
//! sorts, which are not.

mod offload;
mod quick;

pub use offload::Offload;
pub use quick::Quick;
