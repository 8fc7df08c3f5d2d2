//! Writing a kit's files.

use super::handout::{ASSIGNMENT, instructions, skeleton};
use super::manifest::Manifest;
use super::starters;
use crate::course::exports::zip::zipped;
use crate::spec::{Assignment, File, Secret, presets};
use crate::{Error, Result};
use gpusort_core::Info;
use gpusort_files::write_in;
use std::path::{Path, PathBuf};

const AUTOGRADER: &str = "autograder.zip";

/// What [`write_kit`] did.
#[derive(Default)]
pub struct Kit {
    /// The files that it wrote.
    pub written: Vec<PathBuf>,
    /// Those that it left as they are, since they have been edited.
    pub kept: Vec<PathBuf>,
}

/// `source` is an assignment's file, or the name of a starter, whose files are the instructor's to edit. All else is made
/// from the assignment, and is written anew unless it has been edited. `sorts` are those that it may name as its reference.
pub fn write_kit(source: &Path, folder: &Path, sorts: &[Info]) -> Result<Kit> {
    let (mut kit, public) = (Kit::default(), folder.join("handout").join(ASSIGNMENT));
    let made = ["handout/README.md", "handout/sort.cu", AUTOGRADER].map(|name| folder.join(name));
    if let Some(path) = made.iter().find(|path| path.exists() && !public.exists()) {
        return Err(Error::would_be_lost(path));
    }
    let assignment = match source.to_str().and_then(starters::files) {
        None if !source.is_file() => {
            let cause =
                format!("it is no file, nor one of radix, bitonic, odd-even, {}", presets::names());
            return Err(Error::file("start a kit from", source, cause));
        }
        None if public.canonicalize().ok() == source.canonicalize().ok() => {
            return Err(Error::file(
                "write in",
                folder,
                "that would replace the assignment with its public part",
            ));
        }
        None => Assignment::open(source)?,
        Some(files) => {
            if let Some(path) =
                files.iter().map(|file| folder.join(file.0)).find(|path| path.exists())
            {
                let cause = "it exists; give the assignment's file in place of the name to renew the rest of the kit";
                return Err(Error::file("write", &path, cause));
            }
            files.iter().try_for_each(|(name, text)| write_in(folder, name, text))?;
            kit.written.extend(files.iter().map(|file| folder.join(file.0)));
            Assignment::open(&folder.join(ASSIGNMENT))?
        }
    };
    assignment.check_reference(sorts)?;
    let is_solution = |text: &String| Some(text) == assignment.solution.as_ref();
    if assignment.skeleton.iter().any(is_solution)
        || given(&assignment).any(|it| is_solution(&it.1))
    {
        let cause = "students would get its `solution`, which is also its `skeleton`, its `adapter` or one of its `files`";
        return Err(Error::file("make a kit of", source, cause));
    }
    let assignment = if assignment.needs_secret() {
        let cause = "a hidden test has no `seed`, and none can be kept in its folder; give it one that students cannot guess";
        let secret = Secret::beside(&assignment)?
            .ok_or_else(|| Error::file("use the assignment", source, cause))?;
        kit.written.push(secret.path);
        assignment.with_secret(secret.seed)
    } else {
        assignment
    };

    let mut manifest = Manifest::read(folder);
    for (name, bytes) in handout(&assignment).chain([(AUTOGRADER.into(), autograder(&assignment)?)])
    {
        if manifest.is_edited(folder, &name, &bytes) {
            kit.kept.push(folder.join(name));
        } else {
            manifest.write(folder, &name, &bytes)?;
            kit.written.push(folder.join(name));
        }
    }
    Ok(kit)
}

/// The files that every submission is built with.
fn given(assignment: &Assignment) -> impl Iterator<Item = (String, String)> {
    assignment
        .code
        .support
        .clone()
        .into_iter()
        .chain(assignment.file.adapter.clone().zip(assignment.code.adapter.clone()))
}

fn handout(assignment: &Assignment) -> impl Iterator<Item = (String, Vec<u8>)> {
    let mut public =
        File { skeleton: None, solution: None, follow_through: None, ..assignment.file.clone() };
    public.tests.retain(|test| !test.hidden);
    // Samples often carry no marks, and an assignment that has none is refused.
    if assignment.tests.iter().all(|test| test.hidden || test.weight == 0.0) {
        public.tests.iter_mut().for_each(|test| test.weight = 1.0);
    }
    let own = [
        (ASSIGNMENT, public.to_toml()),
        ("README.md", instructions(assignment)),
        ("sort.cu", skeleton(assignment)),
    ];
    let all = own.into_iter().map(|(name, text)| (name.into(), text)).chain(given(assignment));
    all.map(|(name, text)| (format!("handout/{name}"), text.into()))
}

/// It has the model solution only if marks depend on that.
fn autograder(assignment: &Assignment) -> Result<Vec<u8>> {
    let solution = assignment.file.solution.clone().filter(|_| assignment.follow_through > 0.0);
    let private = File { skeleton: None, solution: solution.clone(), ..assignment.file.clone() };
    let own = [
        ("setup.sh", include_str!("setup.sh").into()),
        ("run_autograder", include_str!("run_autograder").into()),
        (ASSIGNMENT, private.to_toml()),
    ];
    let texts = own
        .into_iter()
        .map(|(name, text)| (name.into(), text))
        .chain(given(assignment))
        .chain(solution.zip(assignment.solution.clone()));
    let program = std::env::current_exe().and_then(std::fs::read).map_err(Error::machine)?;
    zipped(texts.map(|(name, text)| (name, text.into_bytes())).chain([("compare".into(), program)]))
}
