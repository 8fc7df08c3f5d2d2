//! Loading and starting the driver, and turning its errors into ours.

use crate::{Error, Result};
use cudarc::driver::sys::{self, CUresult};
use cudarc::driver::{DriverError, result};
use libloading::Library;
use std::sync::OnceLock;

const OLDEST_DRIVER: (u32, u32) = (12, 0);

pub(crate) fn gpu_count() -> Result<usize> {
    start_driver()?;
    Ok(result::device::get_count().during("count GPUs")? as usize)
}

/// The driver's library, under the first of its names that loads, as cudarc chooses it.
pub(super) fn library() -> Result<&'static Library> {
    static LOADED: OnceLock<Option<Library>> = OnceLock::new();
    let names: &[_] = if cfg!(windows) { &["nvcuda.dll"] } else { &["libcuda.so", "libcuda.so.1"] };
    // SAFETY: NVIDIA's library is safe to load.
    let load = || names.iter().find_map(|&name| unsafe { Library::new(name) }.ok());
    LOADED.get_or_init(load).as_ref().ok_or_else(|| {
        Error::NoGpu("the driver's library (libcuda) is missing; install the NVIDIA driver".into())
    })
}

/// The newest CUDA version that the driver supports, as (major, minor).
///
/// cudarc panics on a missing library or symbol, so both are ruled out before any other call.
pub fn driver_version() -> Result<(u32, u32)> {
    library()?;
    let mut number = 0;
    // SAFETY: every driver has this function, and it writes one integer.
    unsafe { sys::cuDriverGetVersion(&mut number) }
        .result()
        .map_err(|error| Error::NoGpu(describe(error)))?;
    let (major, minor) = (number as u32 / 1000, number as u32 % 1000 / 10);
    if (major, minor) < OLDEST_DRIVER {
        return Err(Error::TooOld(format!(
            "the NVIDIA driver supports CUDA {major}.{minor}; update it to one for CUDA 12.0 or later"
        )));
    }
    Ok((major, minor))
}

pub(super) fn start_driver() -> Result<()> {
    driver_version()?;
    result::init().map_err(|error| match error.0 {
        CUresult::CUDA_ERROR_NO_DEVICE => {
            Error::NoGpu("the driver sees none; check nvidia-smi and CUDA_VISIBLE_DEVICES".into())
        }
        _ => Error::NoGpu(format!("the driver did not start: {}", describe(error))),
    })
}

fn describe(error: DriverError) -> String {
    let name = error.error_name().map_or("an unknown error".into(), |name| name.to_string_lossy());
    let text = error.error_string().map(|text| format!(" ({})", text.to_string_lossy()));
    format!("{name}{}", text.unwrap_or_default())
}

pub(super) fn failure(action: &'static str, error: DriverError) -> Error {
    Error::Driver { action, message: describe(error) }
}

/// Says what a failed driver call was for.
pub(super) trait During<T> {
    fn during(self, action: &'static str) -> Result<T>;
}

impl<T> During<T> for std::result::Result<T, DriverError> {
    fn during(self, action: &'static str) -> Result<T> {
        self.map_err(|error| match error.0 {
            CUresult::CUDA_ERROR_OUT_OF_MEMORY => Error::OutOfMemory { memory: "GPU", bytes: None },
            _ => failure(action, error),
        })
    }
}

impl During<()> for CUresult {
    fn during(self, action: &'static str) -> Result<()> {
        self.result().during(action)
    }
}
