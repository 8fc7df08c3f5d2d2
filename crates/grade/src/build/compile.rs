//! Laying out a build's folder, and running the compiler in it, confined.

use super::{Parts, emulate, gaps};
use crate::Assignment;
use crate::child::{Job, Work};
use crate::fault::{Fault, Kind, Stop};
use crate::sandbox::Process;
use crate::setup::Setup;
use gpusort_foreign::{Nvcc, source};
use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::time::Instant;
use tempfile::TempDir;

pub const LIBRARY: &str = "submission.so";
const WRAPPER: &str = "wrapper.cu";
const SHOWN_LINES: usize = 40;

/// Device code may look at memory through any type, and its signed arithmetic wraps.
const EMULATOR_OPTIONS: [&str; 10] = [
    "-std=c++17",
    "-O1",
    "-shared",
    "-fPIC",
    "-fvisibility=hidden",
    "-fno-strict-aliasing",
    "-fwrapv",
    "-w",
    "-pthread",
    "-xc++",
];

/// A missing function is then a compiler's message, unless only a student's `main` calls it.
const SECTIONS: &str = "-ffunction-sections";
const LINKER_OPTIONS: [&str; 2] = ["--gc-sections", "--no-undefined"];

const EMULATED_RUNTIME: &str = "#define __CUDACC__ 1\n#include \"emulator/runtime.h\"\n";

/// For a header of CUDA's that the emulator lacks. Many are included and never used, but for what
/// they include in turn.
const EMULATED_OTHER: &str = "#include <algorithm>\n#include <iostream>\n#include <vector>\n";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    Gpu(u32),
    Emulator,
}

/// Gives the folder that holds [`LIBRARY`].
pub fn compile(
    setup: &Setup,
    target: Target,
    assignment: &Assignment,
    parts: &Parts,
) -> Result<TempDir, Stop> {
    let folder = setup.new_folder()?;
    lay_out(folder.path(), target, assignment, parts)?;
    let limits = &assignment.limits;
    let sandbox =
        setup.sandbox(folder.path(), None, Some(u64::from(limits.memory_mib).max(2048) << 20));
    let job = Job { work: Work::Compile(command(setup, target, parts)?), sandbox: Some(sandbox) };
    let (mut process, start) = (Process::start(job.command(folder.path(), &[])?)?, Instant::now());
    let failure = loop {
        match process.wait(Process::TICK)? {
            Some(status) if status.success() => return Ok(folder),
            Some(_) => break String::new(),
            None if start.elapsed().as_secs_f64() > limits.compile_seconds => {
                break format!("the compiler took more than {} s", limits.compile_seconds);
            }
            None => match process.overstep(limits, None) {
                Some(excess) => break excess.replacen("it", "the compiler", 1),
                None => continue,
            },
        }
    };
    let log = process.take_printed();
    if let Some(cause) = ["No space left on device", "Killed signal", "Disk quota exceeded"]
        .iter()
        .find(|cause| log.contains(*cause))
    {
        return Err(Stop::Machine(format!("the compiler said {cause:?}")));
    }
    // The lines that name the wrapper mean nothing to a student.
    let lines = log.lines().filter(|line| {
        !line.contains(WRAPPER) || line.contains("error") || line.contains("undefined")
    });
    let printed = lines
        .take(SHOWN_LINES)
        .map(|line| line.replace("submission/", ""))
        .collect::<Vec<_>>()
        .join("\n");
    Err(Fault { printed, ..Kind::DidNotCompile.because(failure) }.into())
}

fn command(setup: &Setup, target: Target, parts: &Parts) -> Result<Vec<OsString>, Stop> {
    let (compiler, mut options) = match target {
        Target::Emulator => (&setup.host_compiler, EMULATOR_OPTIONS.map(String::from).into()),
        Target::Gpu(architecture) => (&setup.nvcc, Nvcc::library_options(architecture)),
    };
    if target == Target::Emulator {
        options.push(SECTIONS.into());
    } else {
        options.extend(
            [
                "-w",
                "--extended-lambda",
                "--expt-relaxed-constexpr",
                "-lineinfo",
                "-Xcompiler",
                SECTIONS,
            ]
            .map(String::from),
        );
        options.extend(launches_from_a_kernel(parts).then(|| "-rdc=true".into()));
    }
    options.extend(
        LINKER_OPTIONS.into_iter().flat_map(|option| ["-Xlinker", option]).map(String::from),
    );
    options.extend(["-Iinclude", WRAPPER, "-o", LIBRARY].map(String::from));
    let compiler = compiler.as_ref().ok_or(Stop::Machine("there is no compiler".into()))?;
    let start =
        [compiler.command().into()].into_iter().chain(compiler.path_options().iter().cloned());
    Ok(start.chain(options.into_iter().map(Into::into)).collect())
}

fn launches_from_a_kernel(parts: &Parts) -> bool {
    parts.outlines.iter().any(|outline| {
        let mut bodies =
            outline.functions.iter().map(|function| &outline.tokens[function.tokens.clone()]);
        let has = super::parts::has_row;
        bodies.any(|body| {
            has(body, &["<", "<", "<"])
                && (has(body, &["__global__"]) || has(body, &["__device__"]))
        })
    })
}

/// The student's files go in `submission/`, where their own includes find them first. Ours and the
/// assignment's go in `include/`.
fn lay_out(
    folder: &Path,
    target: Target,
    assignment: &Assignment,
    parts: &Parts,
) -> io::Result<()> {
    let write = |path: String, text: &str| {
        let path = folder.join(path);
        std::fs::create_dir_all(path.parent().unwrap_or(folder))?;
        std::fs::write(path, text)
    };
    let adapted =
        |text: &str| if target == Target::Emulator { emulate::rewrite(text) } else { text.into() };
    if target == Target::Emulator {
        let texts = parts
            .files
            .values()
            .copied()
            .chain(assignment.header_texts.values().map(|text| &**text));
        let is_plain = |path: &&str| {
            path.len() < 100
                && path.split('/').all(|part| !part.is_empty() && !part.starts_with('.'))
        };
        for header in texts
            .flat_map(source::includes)
            .filter(is_plain)
            .filter(|path| gaps::looks_like_cuda(path) && *path != "atomic")
        {
            // If one such name is another's folder, the compiler will say so.
            let _ = write(format!("include/{header}"), EMULATED_OTHER);
        }
        write("include/cuda_runtime.h".into(), EMULATED_RUNTIME)?;
    }
    for file in gpusort_kernels::FILES {
        match file.path.split_once('/') {
            Some(("grade", name)) if name.ends_with(".h") => {
                write(format!("include/{name}"), file.text)?
            }
            Some(("grade" | "emulator", _)) => write(format!("include/{}", file.path), file.text)?,
            _ => {}
        }
    }
    for (name, text) in &assignment.header_texts {
        write(format!("include/{name}"), &adapted(text))?;
    }
    for (path, text) in &parts.files {
        write(format!("submission/{path}"), &adapted(text))?;
    }
    let includes: String =
        parts.compiled.iter().map(|path| format!("#include \"submission/{path}\"\n")).collect();
    write(
        WRAPPER.into(),
        &format!(
            "#include \"grade/entry.cuh\"\n{includes}{}",
            assignment.entry.caller(assignment.function())
        ),
    )
}
