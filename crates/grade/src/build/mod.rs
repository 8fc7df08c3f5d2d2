//! Building a submission into a shared library, for the GPU or the emulator.

mod banned;
mod compile;
mod emulate;
mod gaps;
mod parts;

pub use gaps::Doubts;
pub use parts::{Parts, guess_entry};

use crate::fault::{Kind, Stop};
use crate::setup::Setup;
use crate::{Assignment, Submission};
use compile::Target;
use std::path::PathBuf;
use tempfile::TempDir;

/// A library, which lasts as long as this does.
pub struct Built {
    folder: TempDir,
    pub doubts: Doubts,
}

impl Built {
    pub fn library(&self) -> PathBuf {
        self.folder.path().join(compile::LIBRARY)
    }
}

pub fn build(
    setup: &Setup,
    assignment: &Assignment,
    submission: &Submission,
) -> Result<Built, Stop> {
    let parts = Parts::of(submission, assignment)?;
    banned::in_source(&parts, assignment)?;
    let compile = |target| compile::compile(setup, target, assignment, &parts);
    let compiled = match &setup.gpu {
        Some(gpu) => compile(Target::Gpu(gpu.architecture)),
        None => compile(Target::Emulator),
    };
    let fault = match compiled {
        Ok(folder) => {
            let built = Built {
                folder,
                doubts: if setup.gpu.is_some() { Doubts::default() } else { Doubts::of(&parts) },
            };
            banned::in_library(&std::fs::read(built.library())?, &parts, assignment)?;
            return Ok(built);
        }
        Err(Stop::Fault(fault)) => fault,
        Err(stop) => return Err(stop),
    };
    let mut fault = match (&setup.gpu, &setup.nvcc, gaps::explaining(&fault.printed, &parts)) {
        (Some(_), ..) | (_, None, None) => fault,
        (None, None, Some(gap)) => return Err(Stop::NeedsGpu(gap)),
        // nvcc needs no GPU, and has the last word on what compiles.
        (None, Some(_), gap) => match compile(Target::Gpu(NEWEST_COMMON_ARCHITECTURE)) {
            Ok(_) => {
                return Err(Stop::NeedsGpu(
                    gap.unwrap_or("nvcc compiles it, and the emulator cannot".into()),
                ));
            }
            Err(Stop::Fault(fault)) => fault,
            Err(stop) => return Err(stop),
        },
    };
    if let Some(unread) = submission.unread.first() {
        return Err(Stop::Unclear(format!("it does not compile without {unread}")));
    }
    if fault.kind == Kind::DidNotCompile && !parts.defines(assignment.function()) {
        fault.detail = format!("it must define {}", assignment.signature());
    }
    Err(fault.into())
}

/// What nvcc compiles for when there is no GPU to ask: it has nearly every feature, and CUDA 11.8 knows it.
const NEWEST_COMMON_ARCHITECTURE: u32 = 90;
