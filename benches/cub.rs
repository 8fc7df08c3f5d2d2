//! The peer that the benches time against.

use crate::Result;
use gpusort_foreign::{Nvcc, Peer};

/// `cub-radix`, from the headers in `CUB_INCLUDE` if that is set.
pub fn radix() -> Result<Peer> {
    let nvcc = std::env::var_os("CUB_INCLUDE").map(|path| Nvcc::with_cub(path.as_ref()));
    Ok(Peer::all(nvcc.transpose()?.unwrap_or_default()).next().ok_or("no peer")?)
}
