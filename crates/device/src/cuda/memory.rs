//! GPU allocations and page-locked host memory.

use super::Context;
use super::driver::During;
use crate::{Error, Result};
use cudarc::driver::sys::CUpointer_attribute::{self, *};
use cudarc::driver::sys::{self, CUresult};

fn allocated(status: CUresult, memory: &'static str, bytes: usize) -> Result<()> {
    if status == CUresult::CUDA_ERROR_OUT_OF_MEMORY {
        return Err(Error::out_of_memory(memory, bytes));
    }
    status.during("allocate memory")
}

pub(crate) struct Allocation {
    context: Context,
    address: u64,
}

impl Context {
    pub fn alloc(&self, bytes: usize) -> Result<Allocation> {
        self.bind()?;
        let mut address = 0;
        // SAFETY: the driver writes one address. It refuses a size of 0.
        allocated(unsafe { sys::cuMemAlloc_v2(&mut address, bytes.max(1)) }, "GPU", bytes)?;
        Ok(Allocation { context: self.clone(), address })
    }

    pub fn is_pinned(&self, address: u64) -> Result<bool> {
        let memory_type: u32 = self.attribute(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address)?;
        Ok(memory_type == sys::CUmemorytype::CU_MEMORYTYPE_HOST as u32)
    }

    pub fn allocation_id(&self, address: u64) -> Result<u64> {
        self.attribute(CU_POINTER_ATTRIBUTE_BUFFER_ID, address)
    }

    /// `T` is the attribute's type. It is 0 for an address that the driver does not know.
    fn attribute<T: Default>(&self, mut attribute: CUpointer_attribute, address: u64) -> Result<T> {
        self.bind()?;
        let mut value = T::default();
        let mut place = (&raw mut value).cast();
        // SAFETY: the driver writes one value of the attribute's type.
        let status = unsafe { sys::cuPointerGetAttributes(1, &mut attribute, &mut place, address) };
        Ok(if status == CUresult::CUDA_SUCCESS { value } else { T::default() })
    }
}

impl Allocation {
    pub fn address(&self) -> u64 {
        self.address
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if self.context.wait_until_idle() {
            // SAFETY: the allocation is ours, and no work that uses it is left.
            unsafe { sys::cuMemFree_v2(self.address) };
        }
    }
}

/// Zeroed, page-locked host memory, which a GPU copies to and from at the full speed of its link.
#[doc(hidden)]
pub struct PinnedBuffer {
    context: Context,
    start: *mut u8,
    len: usize,
}

// SAFETY: it owns its bytes, and the driver frees them from any thread that has bound their context.
unsafe impl Send for PinnedBuffer {}

impl PinnedBuffer {
    pub(crate) fn on(context: Context, len: usize) -> Result<Self> {
        context.bind()?;
        let mut start = std::ptr::null_mut();
        // SAFETY: the driver writes one address. No flags: write-combined memory is slow to read.
        allocated(unsafe { sys::cuMemHostAlloc(&mut start, len.max(1), 0) }, "pinned", len)?;
        // SAFETY: the allocation has `len` bytes.
        unsafe { start.cast::<u8>().write_bytes(0, len) };
        Ok(Self { context, start: start.cast(), len })
    }
}

impl std::ops::Deref for PinnedBuffer {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        // SAFETY: the bytes are ours and initialised.
        unsafe { std::slice::from_raw_parts(self.start, self.len) }
    }
}

impl std::ops::DerefMut for PinnedBuffer {
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: the bytes are ours and initialised.
        unsafe { std::slice::from_raw_parts_mut(self.start, self.len) }
    }
}

impl Drop for PinnedBuffer {
    fn drop(&mut self) {
        if self.context.bind().is_ok() {
            // SAFETY: the allocation is ours, and no transfer outlives a borrow of it.
            unsafe { sys::cuMemFreeHost(self.start.cast()) };
        }
    }
}
