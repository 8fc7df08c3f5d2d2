//! The starter kit: an assignment, what students are handed, and Gradescope's autograder.

mod handout;

use crate::assignment::PRESET_TESTS;
use crate::{Assignment, Error, Result, write_file};
use gpusort_core::Info;
use handout::{ASSIGNMENT, instructions, skeleton};
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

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
