//! The starter kit: an assignment, what students are handed, and Gradescope's autograder.

use crate::assignment::PRESET_TESTS;
use crate::{Assignment, Error, Result, write_file};
use gpusort_core::Info;
use gpusort_foreign::Entry;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

const ASSIGNMENT: &str = "assignment.toml";

/// Writes the kit into `folder`, and gives the paths of its files. A preset becomes an assignment
/// file to edit, which is never overwritten. All else is made from the assignment, so it is written
/// anew each time. `sorts` are those that it may name as its reference.
pub fn write_kit(assignment: &Assignment, folder: &Path, sorts: &[Info]) -> Result<Vec<PathBuf>> {
    assignment.check_reference(sorts)?;
    let (mut assignment, mut written) = (assignment.clone(), Vec::new());
    let mut write = |name: &str, bytes: &[u8]| {
        written.push(folder.join(name));
        write_file(&folder.join(name), bytes)
    };
    if assignment.path.is_none() {
        let path = folder.join(ASSIGNMENT);
        if path.exists() {
            return Err(Error::file(
                "write",
                &path,
                "it exists; give that file in place of the preset to renew the rest of the kit",
            ));
        }
        let tests = PRESET_TESTS.replace(
            "hidden = true\n",
            &format!("hidden = true\nseed = {}\n", crate::fresh_seed() as u32),
        );
        let text =
            include_str!("assignment.toml.in").replace("ENTRY", assignment.entry.name()) + &tests;
        write(ASSIGNMENT, text.as_bytes())?;
        assignment = Assignment::open(&path)?;
    }

    let mut public = assignment.clone();
    public.tests.retain(|test| !test.hidden);
    let handout = [
        (ASSIGNMENT.into(), public.to_toml()),
        ("README.md".into(), instructions(&assignment)),
        ("sort.cu".into(), skeleton(&assignment)),
    ];
    let headers = || assignment.header_texts.clone();
    let is_source = |name: &str| {
        assignment
            .path
            .as_ref()
            .and_then(|path| path.canonicalize().ok())
            .is_some_and(|path| folder.join(name).canonicalize().is_ok_and(|own| own == path))
    };
    if is_source(&format!("handout/{ASSIGNMENT}")) {
        return Err(Error::file(
            "write in",
            folder,
            "that would replace the assignment with its public part",
        ));
    }
    for (name, text) in handout.into_iter().chain(headers()) {
        write(&format!("handout/{name}"), text.as_bytes())?;
    }

    let scripts = [
        ("setup.sh", include_str!("setup.sh")),
        ("run_autograder", include_str!("run_autograder")),
    ];
    let texts = scripts
        .map(|(name, text)| (name.into(), text.into()))
        .into_iter()
        .chain([(ASSIGNMENT.into(), assignment.to_toml())])
        .chain(headers());
    let program = std::env::current_exe().and_then(std::fs::read).map_err(Error::machine)?;
    let files = texts
        .map(|(name, text): (String, String)| (name, text.into_bytes()))
        .chain([("compare".into(), program)]);
    write("autograder.zip", &zipped(files).map_err(Error::machine)?)?;
    Ok(written)
}

fn zipped(files: impl Iterator<Item = (String, Vec<u8>)>) -> zip::result::ZipResult<Vec<u8>> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        writer
            .start_file(name, zip::write::SimpleFileOptions::default().unix_permissions(0o755))?;
        writer.write_all(&bytes)?;
    }
    Ok(writer.finish()?.into_inner())
}

fn contract(entry: Entry) -> &'static str {
    match entry {
        Entry::U32 => {
            "Write the n keys of `in` to `out`, in ascending order. Both are in device memory. Leave `in` unchanged."
        }
        Entry::F32 => {
            "Sort the n keys of `data` in place, in ascending order. It is in device memory."
        }
        Entry::Pairs => {
            "Write the n keys to `outKeys` in ascending order, and each one's value to `outVals`. Equal keys keep their order. All four are in device memory. You may overwrite the input."
        }
        _ => "Sort the n keys of `data` in place, in ascending order. It is in host memory.",
    }
}

fn skeleton(assignment: &Assignment) -> String {
    let includes: String =
        assignment.header_texts.keys().map(|name| format!("#include \"{name}\"\n")).collect();
    let comment: String = contract(assignment.entry)
        .split_inclusive(". ")
        .map(|sentence| format!("// {}\n", sentence.trim()))
        .collect();
    format!(
        "#include <cuda_runtime.h>\n{includes}\n{comment}{} {{\n    // Launch your kernels here.\n}}\n",
        assignment.signature()
    )
}

fn instructions(assignment: &Assignment) -> String {
    // Marks that Markdown would act on are escaped.
    let plain = |text: &str| {
        text.chars()
            .map(|c| {
                if c.is_control() {
                    " ".into()
                } else if "\\`*_[]<>#|&".contains(c) {
                    format!("\\{c}")
                } else {
                    c.to_string()
                }
            })
            .collect::<String>()
    };
    let (key, limits) = (assignment.entry.key(), &assignment.limits);
    let mut rules = vec![
        if assignment.powers_of_two { "n is a power of two." } else { "n is any number from 1; it need not be a power of two." }.to_owned(),
        match assignment.key_range.map(|_| crate::input::key_ends(assignment).map(|bits| key.display(bits))) {
            Some([low, high]) => format!("Keys are from {low} to {high}."),
            None if assignment.nans => "Keys are any floats. NaNs with the sign bit set go first, and the others last.".into(),
            None if key.is_float() => "Keys are any floats but NaNs, so infinities too. -0.0 and 0.0 may come in either order.".into(),
            None => format!("Keys are from 0 to {}, both included.", key.mask()),
        },
        "Your function is called many times in one process, with other keys each time.".into(),
        format!(
            "A call may take {} s ({} s on a small input), use {} MiB of host memory and print {} KiB.",
            limits.run_seconds,
            limits.seconds_for(1),
            limits.memory_mib,
            limits.output_kib
        ),
    ];
    rules.extend(
        (!assignment.banned.is_empty())
            .then(|| format!("You may not use `{}`.", assignment.banned.join("`, `"))),
    );

    let mut marks: Vec<String> = Vec::new();
    for test in &assignment.tests {
        marks.push(match test.hidden {
            true => format!("{} for a hidden test.", test.weight),
            false => format!(
                "{} for \"{}\", with n = {}.",
                test.weight,
                plain(&test.name),
                String::from(test.sizes.clone())
            ),
        });
    }
    marks.extend(assignment.speed.iter().map(|speed| {
        format!(
            "{} for speed at n = {}, if every test passes: all within {} times the time of `{}`, and none past {} times. Your allocations count.",
            speed.weight,
            speed.size.0[0],
            speed.full_marks_within,
            speed.reference,
            speed.no_marks_past
        )
    }));
    let list =
        |items: Vec<String>| items.iter().map(|item| format!("- {item}\n")).collect::<String>();
    format!(
        "# {}\n\nComplete `sort.cu`, and hand it in.\n\n```cpp\n{}\n```\n\n{}\n\n{}\n## Marks\n\nOne wrong run loses all of a test's marks.\n\n{}\n\
         ## Checking your work\n\nWith gpusort's `compare`, this runs the tests that are not hidden. It needs no GPU, except to grade speed and large sizes.\n\n\
         ```sh\ncompare grade sort.cu --assignment {ASSIGNMENT}\n```\n\nWith a GPU, this plots your sort beside others:\n\n```sh\ncompare --submission sort.cu --algos radix,cub-radix\n```\n",
        plain(&assignment.name),
        assignment.signature(),
        contract(assignment.entry),
        list(rules),
        list(marks)
    )
}
