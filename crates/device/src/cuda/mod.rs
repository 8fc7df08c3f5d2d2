//! The CUDA driver, through cudarc. It is loaded at run time, so nothing here needs a toolkit.

mod current;
mod memory;
mod module;
mod places;
mod stream;

pub use current::CallersContext;
pub(crate) use memory::Allocation;
pub use memory::PinnedBuffer;
pub(crate) use module::Function;
pub use stream::Graph;
pub(crate) use stream::{Event, Stream};

use crate::{Error, Properties, Result};
use cudarc::driver::sys::{self, CUdevice_attribute as Attribute, CUresult};
use cudarc::driver::{CudaContext, DriverError, result};
use libloading::Library;
use std::sync::{Arc, OnceLock};

const OLDEST_DRIVER: (u32, u32) = (12, 0);
const OLDEST_ARCHITECTURE: u32 = 75;

/// One GPU's context: the primary one, which the CUDA runtime and other libraries share, or a caller's.
#[derive(Clone)]
pub(crate) struct Context(Arc<CudaContext>);

impl Context {
    pub fn open(ordinal: usize) -> Result<(Self, Properties)> {
        let count = gpu_count()?;
        if ordinal >= count {
            return Err(Error::NoGpu(format!(
                "GPU {ordinal} was asked for, and the driver sees {count}"
            )));
        }
        Self::adopt(CudaContext::new(ordinal).during("open the GPU")?)
    }

    pub fn adopt(context: Arc<CudaContext>) -> Result<(Self, Properties)> {
        let driver_version = driver_version()?;
        let read = |attribute| {
            context.attribute(attribute).during("describe the GPU").map(i32::unsigned_abs)
        };
        let major = read(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?;
        let minor = read(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
        let properties = Properties {
            name: context.name().during("describe the GPU")?,
            architecture: 10 * major + minor,
            multiprocessors: read(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
            shared_bytes: read(Attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?
                as usize,
            l2_bytes: read(Attribute::CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)? as usize,
            memory_bytes: context.mem_get_info().during("describe the GPU")?.1,
            driver_version,
        };
        if properties.architecture < OLDEST_ARCHITECTURE {
            return Err(Error::TooOld(format!(
                "the {} has compute capability {major}.{minor}; use a GPU of 7.5 or later",
                properties.name
            )));
        }
        Ok((Self(context), properties))
    }

    pub fn ordinal(&self) -> usize {
        self.0.ordinal()
    }

    pub fn free_bytes(&self) -> Result<usize> {
        self.bind()?;
        Ok(result::mem_get_info().during("report free memory")?.0)
    }

    /// Driver calls act on the calling thread's current context. cudarc's own way to set it would also
    /// take any error that it has kept for the context's owner.
    pub fn bind(&self) -> Result<()> {
        if result::ctx::get_current().during("select the GPU")? == Some(self.0.cu_ctx()) {
            return Ok(());
        }
        // SAFETY: the context is live.
        unsafe { result::ctx::set_current(self.0.cu_ctx()) }.during("select the GPU")
    }
}

pub(crate) fn gpu_count() -> Result<usize> {
    start_driver()?;
    Ok(result::device::get_count().during("count GPUs")? as usize)
}

/// The driver's library, under the first of its names that loads, as cudarc chooses it.
fn library() -> Result<&'static Library> {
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

fn start_driver() -> Result<()> {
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

fn failure(action: &'static str, error: DriverError) -> Error {
    Error::Driver { action, message: describe(error) }
}

/// Says what a failed driver call was for.
trait During<T> {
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
