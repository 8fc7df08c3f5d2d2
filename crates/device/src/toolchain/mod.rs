//! Finding compilers, running them, and keeping what they make.

mod cache;
mod nvrtc;
mod search;
mod shared_library;

pub use cache::Fingerprint;
pub use nvrtc::Nvrtc;
pub use search::toolkit_roots;
pub use shared_library::Compiler;
