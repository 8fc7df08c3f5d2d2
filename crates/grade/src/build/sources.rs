//! Which of a submission's files make up its sort.

use crate::class::is_cuda;
use crate::fault::Stop;
use crate::{Assignment, Submission};
use gpusort_foreign::Entry;
use gpusort_foreign::source::{Outline, Token, includes};
use std::collections::BTreeMap;

/// The entry point that a submission defines, or that it seems to be meant to.
pub fn guess_entry(submission: &Submission) -> Entry {
    let mentions = |word: &str| submission.files.values().any(|text| text.contains(word));
    let named = [Entry::Pairs, Entry::U64Host].into_iter().find(|entry| mentions(entry.function()));
    let detected = submission.files.values().find_map(|text| Entry::detect(text));
    detected.or(named).unwrap_or(if mentions("solve(float") { Entry::F32 } else { Entry::U32 })
}

pub struct Sources<'a> {
    /// Every file, apart from those that the assignment replaces.
    pub files: BTreeMap<&'a str, &'a str>,
    /// The `.cu` and `.cpp` files to compile, the entry point's first.
    pub compiled: Vec<&'a str>,
    /// Of those, and of all that they include.
    pub outlines: Vec<Outline<'a>>,
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

impl<'a> Sources<'a> {
    pub fn of(submission: &'a Submission, assignment: &Assignment) -> Result<Self, Stop> {
        let own = submission
            .files
            .iter()
            .filter(|(path, _)| !assignment.header_texts.contains_key(file_name(path)));
        let files: BTreeMap<&str, &str> = own.map(|(path, text)| (&**path, &**text)).collect();
        let included: Vec<&str> =
            files.values().flat_map(|text| includes(text)).map(file_name).collect();
        let mut roots: Vec<&str> = files.keys().copied().filter(|path| is_cuda(path)).collect();
        if roots.len() > 1 {
            roots.retain(|path| !included.contains(&file_name(path)));
        }

        let blank = Self { files, compiled: Vec::new(), outlines: Vec::new() };
        let mut candidates: Vec<Self> = roots.iter().map(|root| blank.with(root)).collect();
        if candidates.iter().any(|sources| sources.defines(assignment.function())) {
            candidates.retain(|sources| sources.defines(assignment.function()));
            if let [first, second, ..] = &candidates[..] {
                let (first, second, function) =
                    (first.compiled[0], second.compiled[0], assignment.function());
                return Err(Stop::Unclear(format!(
                    "both {first} and {second} define {function}; remove one"
                )));
            }
        }
        let nothing = || {
            Stop::Unclear(
                submission.unread.first().map_or("it has no .cu file".into(), Clone::clone),
            )
        };
        let mut sources = candidates.into_iter().next().ok_or_else(nothing)?;
        let is_host_code =
            |path: &&str| path.ends_with(".cpp") && !included.contains(&file_name(path));
        roots.extend(blank.files.keys().copied().filter(is_host_code));
        while let Some(helper) = roots.iter().find(|root| sources.needs(&blank.with(root))) {
            sources = sources.with(helper);
        }
        Ok(sources)
    }

    /// These sources with one more file to compile.
    fn with(&self, root: &'a str) -> Self {
        let compiled = [&self.compiled[..], &[root]].concat();
        let mut used = compiled.clone();
        let mut next = 0;
        while let Some(&path) = used.get(next) {
            // Macros may spell a name, so such a line counts as including everything.
            let text = self.files[path];
            let (names, lines) = (includes(text), gpusort_foreign::source::tokens(text));
            let is_computed = lines
                .iter()
                .filter(|token| token.text.starts_with('#') && token.text.len() > 1)
                .count()
                > names.len();
            let is_named = |other: &&str| {
                is_computed || names.iter().any(|name| file_name(name) == file_name(other))
            };
            let fresh: Vec<&str> = self
                .files
                .keys()
                .copied()
                .filter(|other| is_named(other) && !used.contains(other))
                .collect();
            used.extend(fresh);
            next += 1;
        }
        Self {
            files: self.files.clone(),
            compiled,
            outlines: used.iter().map(|path| Outline::new(self.files[path])).collect(),
        }
    }

    /// Whether `other` defines a function that these sources name and lack, and is no program of its own.
    fn needs(&self, other: &Self) -> bool {
        let mut functions = other.outlines.iter().flat_map(|outline| &outline.functions);
        !other.defines("main")
            && functions
                .any(|function| self.mentions(function.name) && !self.defines(function.name))
    }

    pub fn defines(&self, function: &str) -> bool {
        self.outlines.iter().any(|outline| outline.function(function).is_some())
    }

    pub fn tokens(&self) -> impl Iterator<Item = &Token<'a>> {
        self.outlines.iter().flat_map(|outline| &outline.tokens)
    }

    /// The tokens of each kernel and device function.
    pub fn device_functions(&self) -> impl Iterator<Item = &[Token<'a>]> {
        let bodies = self.outlines.iter().flat_map(|outline| {
            outline.functions.iter().map(|function| &outline.tokens[function.tokens.clone()])
        });
        bodies.filter(|body| has_row(body, &["__global__"]) || has_row(body, &["__device__"]))
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.tokens().any(|token| token.text == word)
    }

    /// Whether these tokens occur in a row.
    pub fn has(&self, row: &[&str]) -> bool {
        self.outlines.iter().any(|outline| has_row(&outline.tokens, row))
    }
}

pub fn has_row(tokens: &[Token], row: &[&str]) -> bool {
    tokens
        .windows(row.len())
        .any(|window| window.iter().map(|token| token.text).eq(row.iter().copied()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compiled(files: &[(&str, &str)]) -> Result<String, String> {
        let submission = Submission::of(files);
        let sources = Sources::of(&submission, &Assignment::preset(Entry::U32));
        sources.map(|sources| sources.compiled.join(" ")).map_err(|stop| stop.to_string())
    }

    #[test]
    fn the_entry_points_file_comes_with_what_it_needs() {
        let files = [
            ("a_main.cu", "int main() { solve(); } void scan() {}"),
            ("kernels.cu", "void k() {}"),
            ("scan.cu", "void scan() {}"),
            ("sort.cu", "#include \"kernels.cu\"\nvoid scan(); void solve() { scan(); k(); }"),
            ("unused.cu", "void other() {}"),
        ];
        assert_eq!(compiled(&files), Ok("sort.cu scan.cu".into()));
    }

    #[test]
    fn a_doubtful_choice_is_left_to_the_instructor() {
        assert!(
            compiled(&[("a.cu", "void solve() {}"), ("b.cu", "void solve() {}")])
                .unwrap_err()
                .contains("both a.cu and b.cu")
        );
        assert!(compiled(&[("a.h", "")]).unwrap_err().contains("no .cu file"));
    }
}
