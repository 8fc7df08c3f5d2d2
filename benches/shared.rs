//! The peer that the benches time against, and how they take a time.

use crate::Result;
use gpusort_foreign::{Nvcc, Peer};
use std::time::Duration;

const SAMPLES: usize = 11;

/// After a warm-up.
pub fn median_ms(mut sample: impl FnMut() -> Result<Duration>) -> Result<f64> {
    sample()?;
    let mut times = (0..SAMPLES).map(|_| sample()).collect::<Result<Vec<_>>>()?;
    times.sort();
    Ok(times[SAMPLES / 2].as_secs_f64() * 1e3)
}

/// `cub-radix`, from the headers in `CUB_INCLUDE` if that is set.
pub fn cub_radix() -> Result<Peer> {
    let nvcc = std::env::var_os("CUB_INCLUDE").map(|path| Nvcc::with_cub(path.as_ref()));
    Ok(Peer::all(nvcc.transpose()?.unwrap_or_default()).next().ok_or("no peer")?)
}
