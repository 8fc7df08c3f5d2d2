//! Laying out the folder that a submission is built in.
//!
//! The student's files go in `submission/`, where their own includes find them first. Ours and the
//! assignment's go in `include/`. The compiler is given only names of ours, since nvcc hands them to a shell.

use super::sources::{Sources, file_name, is_compiled};
use super::{caller::caller, emulate, emulator_limits};
use crate::Assignment;
use crate::class::is_cuda;
use gpusort_foreign::source::includes;
use std::io;
use std::path::Path;

/// Starts the name of each file that is compiled. It includes one of the student's.
pub const UNIT: &str = "gpusort_unit";

const EMULATED_RUNTIME: &str = "#define __CUDACC__ 1\n#include \"emulator/runtime.h\"\n";

/// Gives the files to compile.
pub fn lay_out(
    folder: &Path,
    is_emulated: bool,
    assignment: &Assignment,
    sources: &Sources,
) -> io::Result<Vec<String>> {
    let write = |path: &str, text: &str| {
        let path = folder.join(path);
        std::fs::create_dir_all(path.parent().unwrap_or(folder))?;
        std::fs::write(path, text)
    };
    let adapted = |text: &str| if is_emulated { emulate::rewrite(text) } else { text.into() };
    let texts = sources
        .files
        .values()
        .copied()
        .chain(assignment.support.values().chain(&assignment.adapter_text).map(|text| &**text));
    let is_plain = |path: &&str| {
        path.len() < 100 && path.split('/').all(|part| !part.is_empty() && !part.starts_with('.'))
    };
    let included: Vec<&str> = texts.flat_map(includes).filter(is_plain).collect();

    // Where one included name is another's folder, a write fails and the compiler will say so.
    if is_emulated {
        for header in included
            .iter()
            .filter(|path| emulator_limits::looks_like_cuda(path) && **path != "atomic")
        {
            let _ = write(&format!("include/{header}"), &emptied(header));
        }
        write("include/cuda_runtime.h", EMULATED_RUNTIME)?;
    }
    for file in gpusort_kernels::FILES {
        match file.path.split_once('/') {
            Some(("grade", name)) if name.ends_with(".h") || name.ends_with(".cpp") => {
                write(&format!("include/{name}"), file.text)?
            }
            Some(("grade" | "emulator", _)) => write(&format!("include/{}", file.path), file.text)?,
            _ => {}
        }
    }
    for (path, text) in &sources.files {
        write(&format!("submission/{path}"), &adapted(text))?;
    }
    // The student's own build has an -I for a header in another folder.
    let beside_entry = sources.compiled[0].trim_end_matches(file_name(sources.compiled[0]));
    for header in included
        .iter()
        .filter(|header| !sources.files.contains_key(&*format!("{beside_entry}{header}")))
    {
        if let Some(path) =
            sources.files.keys().find(|path| format!("/{path}").ends_with(&format!("/{header}")))
        {
            let _ =
                write(&format!("include/{header}"), &format!("#include \"submission/{path}\"\n"));
        }
    }
    for (name, text) in assignment.support.iter().filter(|(name, _)| !is_compiled(name)) {
        write(&format!("include/{name}"), &adapted(text))?;
    }

    // The standard library's templates would be exported, and so kept even if nothing reaches them.
    write(
        "exports.map",
        "{ global: gpusort_call_*; gpusort_allocate; gpusort_free; gpusort_copy; gpusort_clear; gpusort_wait; gpusort_last_error; emulator_attach; local: *; };\n",
    )?;

    let unit = |(index, path): (usize, &&str)| {
        let parts = assignment.parts.iter().enumerate();
        let parts = Vec::from_iter(
            parts.filter(|(part, _)| sources.unit_of(assignment, *part) == Some(index)),
        );
        let is_cuda = index == 0 || is_cuda(path) || !parts.is_empty();
        let mut text = String::new();
        if is_cuda {
            text += if index == 0 {
                "#include \"grade/entry.cuh\"\n"
            } else {
                "#include \"grade/call.cuh\"\n"
            };
            let votes =
                ["__ballot", "__any", "__all"].into_iter().filter(|name| sources.mentions(name));
            text.extend(votes.map(|name| format!("#define USES{name}\n")));
            text += "#include \"grade/legacy.cuh\"\n";
            // The device then holds no array of the grader's, and each process is short.
            if assignment.parts.iter().all(|part| part.is_on_host) {
                text += "#define cudaDeviceReset cudaDeviceSynchronize\n";
            }
        }
        if index > 0 {
            text += &format!("#define main gpusort_unused_main_{index}\n");
        }
        text += &format!("#include \"submission/{path}\"\n");
        if let Some(adapter) = assignment.adapter_text.as_ref().filter(|_| index == 0) {
            text += &format!("#line 1 \"the assignment's adapter\"\n{}\n", adapted(adapter));
        }
        text.extend(parts.into_iter().map(|(index, part)| caller(part, index)));
        let extension = if is_cuda { "cu" } else { "cpp" };
        let name = format!("{UNIT}{index}.{extension}");
        write(&name, &text).map(|()| name)
    };
    sources.compiled.iter().enumerate().map(unit).collect()
}

/// Stands in for a header of CUDA's that the emulator lacks. Many are included and never used, though
/// code may lean on what a C++ library includes in turn.
fn emptied(header: &str) -> String {
    match emulator_limits::LIBRARIES
        .iter()
        .find(|library| header.starts_with(&format!("{library}/")))
    {
        Some(library) => format!(
            "#include <algorithm>\n#include <iostream>\n#include <vector>\nnamespace {library} {{}}\n"
        ),
        None => "#include <cuda_runtime.h>\n".into(),
    }
}
