//! Which files of a class are read, and how much of each.

/// No source file is larger; a submission that has one is left to the instructor.
const LARGEST_SOURCE: u64 = 4 << 20;
/// The most that a zip, or one student's zip within it, may unpack to.
pub const LARGEST_CLASS: u64 = 1 << 30;
pub const LARGEST_STUDENT_ZIP: u64 = 64 << 20;

const SOURCE_EXTENSIONS: [&str; 8] = ["cu", "cuh", "h", "hpp", "hh", "inl", "inc", "cpp"];

pub fn has_extension(path: &str, wanted: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| extension.eq_ignore_ascii_case(wanted))
}

pub fn is_cuda(path: &str) -> bool {
    has_extension(path, "cu")
}

/// What editors and archivers leave behind.
pub fn is_litter(name: &str) -> bool {
    name.starts_with('.') || name == "__MACOSX"
}

/// A file's path below the class's folder, with its bytes or why they were not read.
pub type File = (String, std::result::Result<Vec<u8>, String>);

/// Reads a file that grading may need. Any other counts as empty.
pub fn read_wanted(path: &str, reader: impl std::io::Read) -> std::io::Result<File> {
    use std::io::Read;
    let limit = match () {
        () if has_extension(path, "zip") => LARGEST_STUDENT_ZIP,
        () if SOURCE_EXTENSIONS.iter().any(|extension| has_extension(path, extension)) => {
            LARGEST_SOURCE
        }
        () => return Ok((path.into(), Ok(Vec::new()))),
    };
    let mut bytes = Vec::new();
    let fits = reader.take(limit + 1).read_to_end(&mut bytes)? as u64 <= limit;
    Ok((path.into(), if fits { Ok(bytes) } else { Err(format!("it is over {} MiB", limit >> 20)) }))
}
