//! Leaving the calling thread's current context as it was.

use super::Context;
use cudarc::driver::{result, sys};

/// Makes current again, when it is dropped, the context that was when it was made. It is for the span of
/// one call, on one thread.
#[doc(hidden)]
#[derive(Default)]
pub struct CallersContext(Option<usize>);

impl CallersContext {
    /// Before opening a GPU.
    pub fn keep() -> Self {
        Self(super::driver::start_driver().ok().and_then(|()| current()))
    }

    /// If `own` is current, nothing is kept, since that may not outlive its device.
    pub(crate) fn keep_unless(own: &Context) -> Self {
        Self(current().filter(|&kept| kept != own.0.cu_ctx() as usize))
    }
}

/// 0 if there is none.
fn current() -> Option<usize> {
    Some(result::ctx::get_current().ok()?.map_or(0, |context| context as usize))
}

impl Drop for CallersContext {
    fn drop(&mut self) {
        if let Some(context) = self.0 {
            // SAFETY: it is null, or the caller's own context, which outlasts its call.
            unsafe { sys::cuCtxSetCurrent(context as sys::CUcontext) };
        }
    }
}
