//! The line of host code that called the runtime, from the stack and the program's debugging information.

use crate::Line;
use crate::source::{is_library, is_wrapper, plain_name};
use std::backtrace::Backtrace;

/// Taking one is quick. Only finding its line is slow.
pub struct Site(Backtrace);

impl Site {
    /// Of the running thread.
    pub fn here() -> Self {
        Self(Backtrace::force_capture())
    }

    /// A number that is the same whenever the running thread has come here by the same calls. It is quick to find.
    pub fn digest_here() -> usize {
        let mut frames = [std::ptr::null_mut::<std::ffi::c_void>(); 32];
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        // SAFETY: it writes at most so many addresses.
        unsafe {
            libc::backtrace(frames.as_mut_ptr(), frames.len() as i32)
        };
        frames.iter_mut().fold(0, |digest: usize, frame| digest.rotate_left(7) ^ frame.addr())
    }

    /// None if no frame is of the user's own code.
    pub fn line(&self) -> Option<Line> {
        self.line_outside("")
    }

    /// The innermost line of the user's own. nvcc makes host functions for launching a `kernel`, and gives them
    /// the kernel's lines, so those are passed over.
    pub fn line_outside(&self, kernel: &str) -> Option<Line> {
        // Each frame is a line that ends in its function, and if its place is known, `at FILE:LINE[:COLUMN]`.
        let text = format!("{:#}", self.0);
        text.lines().zip(text.lines().skip(1)).find_map(|(function, place)| {
            let mut file = place.trim_start().strip_prefix("at ")?;
            let mut number = 0;
            while let Some((rest, Ok(last))) =
                file.rsplit_once(':').map(|(rest, last)| (rest, last.parse()))
            {
                (file, number) = (rest, last);
            }
            let function = function.rsplit(" - ").next()?.trim();
            let function = plain_name(function).split('<').next()?;
            let is_generated = function == kernel || function.contains("__device_stub_");
            let is_users = !(is_library(file) || is_wrapper(file) || is_systems(file));
            (is_users && !is_generated).then(|| Line {
                file: file.into(),
                number,
                ..Line::default()
            })
        })
    }
}

/// Whether it is a file of ours, of nvcc's making, or of the C library, which is built in a relative folder.
fn is_systems(path: &str) -> bool {
    !path.starts_with('/') || path.ends_with(".rs") || path.contains("tmpxft_")
}
