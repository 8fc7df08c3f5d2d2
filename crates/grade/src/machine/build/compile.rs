//! Running nvcc on a submission, confined.

use super::caller::PREFIX;
use super::layout::{UNIT, lay_out};
use super::sources::Sources;
use crate::cases::{Fault, Kind};
use crate::machine::child::{Job, Work};
use crate::machine::sandbox::{Folder, Process};
use crate::machine::stop::Stop;
use crate::machine::tools::{Engine, Machine};
use crate::spec::Assignment;
use crate::spec::cpp::has_row;
use gpusort_foreign::{Nvcc, stand_in};
use std::ffi::OsString;
use std::time::Instant;

pub const LIBRARY: &str = "submission.so";
const SHOWN_LINES: usize = 40;
/// A compiler that is kept from running is given up after this many times its limit.
const PATIENCE: f64 = 30.0;

const OPTIONS: [&str; 10] = [
    "-w",
    // A function that lacks its `return` then stops at once. Otherwise it would run on into other code.
    "-Xcompiler=-fsanitize=return,-fsanitize-undefined-trap-on-error",
    "--expt-relaxed-constexpr",
    "-lineinfo",
    // A missing function is then a compiler's message, unless only a student's `main` calls it.
    "-Xcompiler=-ffunction-sections",
    "-Xlinker=--gc-sections,--no-undefined,--version-script=exports.map",
    "-Iinclude",
    "-I.",
    "-o",
    LIBRARY,
];

/// Gives the folder that holds [`LIBRARY`]. Unless the assignment names a standard, what is not C++20 may be C++17.
pub fn compile(
    machine: &Machine,
    assignment: &Assignment,
    sources: &Sources,
) -> Result<Folder, Stop> {
    let attempt = |standard| compile_as(machine, standard, assignment, sources);
    let standard = assignment.code.standard;
    attempt(standard.unwrap_or(20)).or_else(|stop| match &stop {
        // A fault has a detail only if the compiler was stopped.
        Stop::Fault(fault) if fault.detail.is_none() && standard.is_none() => {
            attempt(17).map_err(|second| {
                let links = |stop: &Stop| stop.to_string().contains("undefined reference");
                if links(&second) { second } else { stop.clone() }
            })
        }
        _ => Err(stop),
    })
}

/// A folder for [`LIBRARY`], with the runtime that must lie beside it.
pub fn new_folder(machine: &Machine) -> std::io::Result<Folder> {
    let folder = machine.new_folder()?;
    if let Engine::Interpreter(runtime) = &machine.engine {
        std::fs::write(folder.path().join(stand_in::FILE), runtime)?;
        std::os::unix::fs::symlink(stand_in::FILE, folder.path().join(stand_in::LINKED_AS))?;
    }
    Ok(folder)
}

fn compile_as(
    machine: &Machine,
    standard: u32,
    assignment: &Assignment,
    sources: &Sources,
) -> Result<Folder, Stop> {
    let folder = new_folder(machine)?;
    let units = lay_out(folder.path(), assignment, sources)?;
    let limits = &assignment.limits;
    let sandbox =
        machine.sandbox(&folder, None, Some(u64::from(limits.memory_mib).max(2048) << 20));
    let job = Job {
        work: Work::Compile(command(machine, standard, &assignment.code.flags, sources, units)),
        sandbox: Some(sandbox),
    };
    let (mut process, start) = (Process::start(job.command(folder.path(), &[])?)?, Instant::now());
    let failure = loop {
        match process.wait(Process::TICK)? {
            Some(status) if status.success() => {
                return Ok(folder.seal(LIBRARY).map(|()| folder)?);
            }
            Some(_) => break None,
            // Only the time that it has had the CPU counts, since the machine may be busy.
            None if start.elapsed().as_secs_f64() > limits.compile_seconds => {
                if process.cpu_seconds_of_group() > limits.compile_seconds {
                    break Some(format!(
                        "the compiler took more than {} s",
                        limits.compile_seconds
                    ));
                }
                if start.elapsed().as_secs_f64() > PATIENCE * limits.compile_seconds {
                    return Err(Stop::Machine(
                        "the compiler got too little of the CPU to finish".into(),
                    ));
                }
                process.wait(10 * Process::TICK)?;
            }
            None => match process.excess(limits, 0) {
                Some(excess) => break Some(format!("the compiler {excess}")),
                None => continue,
            },
        }
    };
    let log = process.take_printed();
    // The lines that name our own files mean nothing to a student.
    let lines = log.lines().filter(|line| {
        !line.contains(UNIT) || line.contains("error:") || line.contains("undefined")
    });
    let printed = lines
        .take(SHOWN_LINES)
        .map(|line| {
            line.replace("./submission/", "")
                .replace("submission/", "")
                .replace(&format!("{PREFIX}the_"), "")
        })
        .collect::<Vec<_>>()
        .join("\n");
    Err(Fault { printed, detail: failure, ..Kind::DidNotCompile.alone() }.into())
}

fn command(
    machine: &Machine,
    standard: u32,
    flags: &[String],
    sources: &Sources,
    units: Vec<String>,
) -> Vec<OsString> {
    let nvcc = &machine.nvcc;
    let mut options = match machine.gpu() {
        Some(gpu) => Nvcc::library_options(nvcc, gpu.architecture),
        None => stand_in::library_options(true),
    };
    options.retain(|option| !option.starts_with("-std="));
    options.extend([format!("-std=c++{standard}")].into_iter().chain(flags.iter().cloned()));
    // This option brings in headers whose names may clash with a student's, so it is given only if needed.
    let has_lambda = ["__device__", "__host__"].iter().any(|word| sources.has(&["]", word]));
    options.extend(has_lambda.then(|| "--extended-lambda".into()));
    let launches_from_a_kernel =
        sources.device_functions().any(|body| has_row(body, &["<", "<", "<"]));
    options.extend((units.len() > 1 || launches_from_a_kernel).then(|| "-rdc=true".into()));
    options.extend(OPTIONS.map(String::from).into_iter().chain(units));
    // OpenMP's clock is a favourite timer. Its pragmas stay off unless the assignment's flags turn them on.
    options.extend(sources.mentions("omp_get_wtime").then(|| "-lgomp".into()));
    let start = [nvcc.command().into()].into_iter().chain(nvcc.path_options().iter().cloned());
    start.chain(options.into_iter().map(Into::into)).collect()
}
