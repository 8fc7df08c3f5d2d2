//! Building a submission into a shared library, for the GPU or the emulator.

mod banned;
mod compile;
mod emulate;
mod emulator_limits;
mod layout;
mod sources;

pub use emulator_limits::Doubts;
pub use sources::{Sources, guess_entry};

use crate::fault::{Fault, Stop};
use crate::setup::{Engine, Setup};
use crate::{Assignment, Submission};
use compile::Target;
use gpusort_foreign::stand_in::ARCHITECTURE;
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
    let sources = Sources::of(submission, assignment)?;
    banned::in_source(&sources, assignment)?;
    let folder = compile_for_device(setup, assignment, &sources).map_err(|stop| {
        match (stop, submission.unread.first()) {
            (Stop::Fault(_), Some(unread)) => {
                Stop::Unclear(format!("it does not compile without {unread}"))
            }
            (Stop::Fault(fault), None) if !sources.defines(assignment.function()) => {
                Fault { detail: format!("it must define {}", assignment.signature()), ..fault }
                    .into()
            }
            (stop, _) => stop,
        }
    })?;
    let doubts = setup.engine.host_compiler().map(|_| Doubts::of(&sources)).unwrap_or_default();
    let built = Built { folder, doubts };
    banned::in_library(&std::fs::read(built.library())?, &sources, assignment)?;
    Ok(built)
}

fn compile_for_device(
    setup: &Setup,
    assignment: &Assignment,
    sources: &Sources,
) -> Result<TempDir, Stop> {
    let compile = |target| compile::compile(setup, target, assignment, sources);
    match &setup.engine {
        Engine::Gpu(gpu) => return compile(Target::Gpu(gpu.architecture)),
        Engine::Interpreter(_) => {
            let built = compile(Target::Interpreter);
            let Err(Stop::Fault(fault)) = &built else { return built };
            let Some(function) = missing_from_runtime(&fault.printed) else { return built };
            compile(Target::Gpu(ARCHITECTURE))?;
            return Err(Stop::NeedsGpu(format!("the emulator's runtime lacks {function}")));
        }
        Engine::Emulator(_) => {}
    }
    // nvcc needs no GPU, and has the last word on what compiles.
    let ask_nvcc = |target| setup.nvcc.as_ref().map(|_| compile(target)).transpose();
    let whole = Target::Gpu(ARCHITECTURE);
    let fault = match compile(Target::Emulator) {
        Ok(folder) => {
            ask_nvcc(if sources.compiled.len() == 1 {
                Target::Check(ARCHITECTURE)
            } else {
                whole
            })?;
            return Ok(folder);
        }
        Err(Stop::Fault(fault)) => fault,
        Err(stop) => return Err(stop),
    };
    let accepted = ask_nvcc(whole)?;
    if let Some(folder) = &accepted {
        banned::in_library(
            &std::fs::read(folder.path().join(compile::LIBRARY))?,
            sources,
            assignment,
        )?;
    }
    let lack = emulator_limits::explaining(&fault.printed, sources)
        .or(accepted.map(|_| "nvcc compiles it, and the emulator cannot".into()));
    Err(lack.map_or(fault.into(), Stop::NeedsGpu))
}

/// A function of CUDA's that the linker did not find.
fn missing_from_runtime(log: &str) -> Option<&str> {
    let mut names =
        log.split("undefined reference to `").skip(1).filter_map(|rest| rest.split('\'').next());
    names.find(|name| name.trim_start_matches('_').starts_with("cuda"))
}
