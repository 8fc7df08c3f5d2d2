//! Running a whole program in this process: its streams, its arguments, and noticing its end.

use serde::{Deserialize, Serialize};
use std::ffi::CString;
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::sync::Mutex;

/// How a program is started.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Invocation {
    pub arguments: Vec<String>,
    /// Each is a file in its folder, and whether that is a standard stream.
    pub input: (String, bool),
    pub output: (String, bool),
}

/// What to do once the program has ended and its streams are flushed.
static FAREWELL: Mutex<Option<Box<dyn FnOnce() + Send>>> = Mutex::new(None);

extern "C" fn at_exit() {
    // SAFETY: null stands for every stream.
    unsafe { libc::fflush(std::ptr::null_mut()) };
    if let Some(farewell) = gpusort_device::lock(&FAREWELL).take() {
        farewell();
    }
}

pub fn when_it_ends(farewell: impl FnOnce() + Send + 'static) {
    *gpusort_device::lock(&FAREWELL) = Some(Box::new(farewell));
}

impl Invocation {
    /// Call it before the program is loaded. Its constructors then find their streams, and its destructors run
    /// before the farewell.
    pub fn prepare(&self) -> io::Result<()> {
        let input = self.input.1.then(|| File::open(&self.input.0)).transpose()?;
        let output = self.output.1.then(|| File::create(&self.output.0)).transpose()?;
        // SAFETY: the descriptors are open, and the handler is a plain function.
        unsafe {
            input.inspect(|file| _ = libc::dup2(file.as_raw_fd(), libc::STDIN_FILENO));
            output.inspect(|file| _ = libc::dup2(file.as_raw_fd(), libc::STDOUT_FILENO));
            libc::atexit(at_exit);
        }
        Ok(())
    }

    /// Its `argv`, with the null at its end. The words are never freed.
    pub fn words(&self) -> Vec<*mut u8> {
        let words = ["./sort"].into_iter().chain(self.arguments.iter().map(|word| &**word));
        let pointers = words.map(|word| CString::new(word).unwrap_or_default().into_raw().cast());
        pointers.chain([std::ptr::null_mut()]).collect()
    }
}
