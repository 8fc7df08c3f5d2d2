//! One student's source files.

use super::files::{self, File, has_extension, is_compiled, is_cuda};
use crate::spec::cpp;
use std::collections::BTreeMap;
use std::path::Path;

/// What there is to build.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Submission {
    /// Source files by path.
    pub files: BTreeMap<String, String>,
    /// The files that could not be read, and why.
    pub unread: Vec<String>,
}

impl Submission {
    /// From paths and texts.
    pub fn of(files: &[(&str, &str)]) -> Self {
        let files = files.iter().map(|&(path, text)| (path.into(), text.into())).collect();
        Self { files, unread: Vec::new() }
    }

    /// A user's own folder, or else these source files and all that they include by relative paths. Never give it
    /// another's file, which could include a secret.
    pub fn with_headers(paths: &[impl AsRef<Path>]) -> Result<Self, String> {
        let (mut own, mut found, mut wanted) = (Self::default(), BTreeMap::new(), Vec::new());
        for path in paths.iter().map(AsRef::as_ref) {
            let files = files::read(path)?;
            if path.is_file() && is_compiled(&path.to_string_lossy()) {
                let whole = std::path::absolute(path).map_err(|it| it.to_string())?;
                wanted.push(whole);
            } else {
                files.into_iter().for_each(|file| own.add(file));
            }
        }
        while let Some(path) = wanted.pop() {
            // The file itself may be a link, and keeps the name by which it is included.
            let folder = path.parent().and_then(|it| it.canonicalize().ok());
            let Some(path) = folder.zip(path.file_name()).map(|(folder, name)| folder.join(name))
            else {
                continue;
            };
            if !found.contains_key(&path) && path.is_file() {
                let text = cpp::decode(&std::fs::read(&path).map_err(|it| it.to_string())?);
                let names =
                    cpp::includes(&text).into_iter().filter(|name| Path::new(name).is_relative());
                wanted.extend(names.map(|name| path.with_file_name(name)));
                found.insert(path, text);
            }
        }
        let mut above = found.keys().take(1).flat_map(|first| first.ancestors().skip(1));
        let root = above.find(|it| found.keys().all(|path| path.starts_with(it)));
        for (path, text) in &found {
            let name = root.and_then(|root| path.strip_prefix(root).ok()).unwrap_or(path);
            own.files.insert(includable(&name.to_string_lossy()), text.clone());
        }
        Ok(own)
    }

    /// A zip is unpacked, and a file that is no source is passed over.
    pub fn add(&mut self, File { path, bytes, .. }: File) {
        let path = includable(&path);
        match bytes {
            Err(cause) => self.unread.push(format!("{path}: {cause}")),
            Ok(bytes) if has_extension(&path, "zip") => match files::unpack(bytes) {
                Ok(files) => {
                    let files = files.into_iter().filter(|file| !has_extension(&file.path, "zip"));
                    files.for_each(|file| self.add(file));
                }
                Err(cause) => self.unread.push(format!("{path}: {cause}")),
            },
            Ok(bytes) if bytes.is_empty() && !is_cuda(&path) => {}
            Ok(bytes) => _ = self.files.insert(path, cpp::decode(&bytes)),
        }
    }

    /// The text of the file that the compiler called `path`.
    pub fn source(&self, path: &str) -> Option<&str> {
        self.files.get(path.split_once("submission/")?.1).map(|text| &**text)
    }

    /// A line of its source and that line's neighbours, numbered. It is empty if the line is not the student's.
    pub fn around(&self, line: &gpusort_ptx::Line) -> String {
        const WIDEST: usize = 160;
        let lines = self.source(&line.file).unwrap_or_default().lines().zip(1u32..);
        let shown =
            lines.filter(|(_, number)| number.abs_diff(line.number) <= 1).map(|(text, number)| {
                let mark = if number == line.number { '>' } else { ' ' };
                format!("{mark}{number:4} | {}", String::from_iter(text.chars().take(WIDEST)))
            });
        shown.collect::<Vec<_>>().join("\n")
    }
}

/// The same, so that an #include line can name it.
fn includable(path: &str) -> String {
    path.replace(|c: char| c.is_control() || c == '"' || c == '\\', "_")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_include_is_found_from_the_file_that_has_it() {
        let folder = tempfile::tempdir().unwrap();
        let files = [
            ("common.h", "#include \"src/inc/a.h\""),
            ("src/inc/a.h", "#include \"b.h\"\n#include <vector>"),
            ("src/inc/b.h", ""),
            ("src/sort.cu", "#include \"../common.h\""),
        ];
        std::fs::create_dir_all(folder.path().join("src/inc")).unwrap();
        for (name, text) in files.iter().chain(&[("src/other.h", "")]) {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        let read = Submission::with_headers(&[folder.path().join("src/sort.cu")]);
        assert_eq!(read, Ok(Submission::of(&files)));
    }
}
