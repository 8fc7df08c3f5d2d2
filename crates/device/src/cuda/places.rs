//! Several places to run in: parts of one GPU, which CUDA calls green contexts, and GPUs that reach each
//! other's memory.

use super::driver::During;
use super::stream::{Green, Origin};
use super::{Context, Stream};
use crate::{Properties, Result};
use cudarc::driver::sys::{self, CUresult};
use std::ptr::null_mut;

/// The first driver that makes a stream in a green context.
const OLDEST_DRIVER: (u32, u32) = (12, 5);

impl Context {
    /// A stream for each of `count` equal parts, with its number of multiprocessors. None if the driver
    /// or the GPU cannot make that many.
    pub fn parts(&self, count: u32, gpu: &Properties) -> Option<Vec<(Stream, u32)>> {
        if gpu.driver_version < OLDEST_DRIVER || self.bind().is_err() {
            return None;
        }
        // SAFETY: the driver has these functions. The structs are plain data, of which it writes no more
        // than it is told there is room for, and a split's are of multiprocessors.
        unsafe {
            let mut whole: sys::CUdevResource = std::mem::zeroed();
            let kind = sys::CUdevResourceType::CU_DEV_RESOURCE_TYPE_SM;
            sys::cuDeviceGetDevResource(self.0.cu_device(), &mut whole, kind).result().ok()?;
            // The driver rounds a size up to what the GPU allows, so the largest that fits is sought.
            let parts = (1..=gpu.multiprocessors / count).rev().find_map(|size| {
                let (mut parts, mut made) = (vec![std::mem::zeroed(); count as usize], count);
                let status = sys::cuDevSmResourceSplitByCount(
                    parts.as_mut_ptr(),
                    &mut made,
                    &whole,
                    null_mut(),
                    0,
                    size,
                );
                (status == CUresult::CUDA_SUCCESS && made == count).then_some(parts)
            });
            let with_stream = |mut part: sys::CUdevResource| {
                Some((self.green_stream(&mut part).ok()?, part.__bindgen_anon_1.sm.smCount))
            };
            parts?.into_iter().map(with_stream).collect()
        }
    }

    /// # Safety
    /// `part` is from a split of this GPU.
    unsafe fn green_stream(&self, part: &mut sys::CUdevResource) -> Result<Stream> {
        let (mut description, mut green, mut stream) = (null_mut(), null_mut(), null_mut());
        let flags = sys::CUgreenCtxCreate_flags::CU_GREEN_CTX_DEFAULT_STREAM as u32;
        // SAFETY: each call writes one handle.
        unsafe {
            sys::cuDevResourceGenerateDesc(&mut description, part, 1).during("divide the GPU")?;
            sys::cuGreenCtxCreate(&mut green, description, self.0.cu_device(), flags)
                .during("divide the GPU")?;
            let (green, flags) = (Green(green), sys::CUstream_flags::CU_STREAM_NON_BLOCKING as u32);
            sys::cuGreenCtxStreamCreate(&mut stream, green.0, flags, 0)
                .during("create a stream")?;
            Ok(Stream { context: self.clone(), handle: stream, origin: Origin::Part(green) })
        }
    }

    /// Lets this GPU's kernels use another's memory, if the two are linked, and says whether they are.
    pub fn reach(&self, other: &Self) -> Result<bool> {
        self.bind()?;
        let mut linked = 0;
        // SAFETY: both contexts are live, and the driver writes one integer.
        unsafe {
            sys::cuDeviceCanAccessPeer(&mut linked, self.0.cu_device(), other.0.cu_device())
                .during("link two GPUs")?;
            match (linked != 0).then(|| sys::cuCtxEnablePeerAccess(other.0.cu_ctx(), 0)) {
                None | Some(CUresult::CUDA_ERROR_TOO_MANY_PEERS) => Ok(false),
                Some(CUresult::CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED) => Ok(true),
                Some(status) => status.during("link two GPUs").map(|()| true),
            }
        }
    }
}
