//! Finding the names that an assignment bans. A ban costs every mark, so only a sure use counts: a
//! student's own `main` may check against `std::sort`, and a skeleton may include a header that
//! nobody uses.
//!
//! A library's sort is found among the symbols of what was built, however its name was spelt. Any
//! other name is found in the source that the entry point reaches. What a `using` line brings in is
//! found by compiling that source without the line.

use super::sources::Sources;
use crate::cases::{Fault, Kind};
use crate::machine::stop::Stop;
use crate::machine::submission::Submission;
use crate::spec::Assignment;
use crate::spec::cpp::{self, Outline, Token, has_row};
use object::{Object, ObjectSymbol};
use std::collections::HashSet;

/// What a library's sort leaves among the symbols.
#[derive(Clone, Copy)]
enum Trace {
    /// A C function is imported under its own name.
    Import(&'static str),
    /// A C++ template is defined in the library, under a mangled name that holds this.
    Template(&'static str),
}

impl Trace {
    fn is_in(self, library: &object::File) -> bool {
        match self {
            Self::Import(name) => library
                .dynamic_symbols()
                .any(|symbol| symbol.is_undefined() && symbol.name() == Ok(name)),
            Self::Template(part) => {
                library.symbols().any(|symbol| symbol.name().is_ok_and(|name| name.contains(part)))
            }
        }
    }
}

/// Host sorts, and their traces. The linker drops all that is not reached.
const HOST_TRACES: [(&str, Trace); 3] = [
    ("std::sort", Trace::Template("__introsort")),
    ("std::stable_sort", Trace::Template("__merge_without_buffer")),
    ("qsort", Trace::Import("qsort")),
];

/// The templates of CUB's sorts, which Thrust's use. Kernels are kept whether reached or not.
const DEVICE_TRACES: [&str; 3] = ["DeviceRadixSort", "DeviceMergeSort", "DeviceSegmentedSort"];
const DEVICE_LIBRARIES: [&str; 2] = ["thrust", "cub"];

fn fault(name: &str) -> Fault {
    Kind::Banned.because(format!("this assignment does not allow {name}"))
}

/// The name's tokens.
fn spelt(name: &str) -> Vec<&str> {
    name.split("::").flat_map(|word| [":", ":", word]).skip(2).collect()
}

/// The submission without the `using` lines of a banned name, if it has any.
pub fn without_usings(submission: &Submission, name: &str) -> Option<Submission> {
    let (mut own, spelt) = (submission.clone(), spelt(name));
    for text in own.files.values_mut() {
        let tokens = cpp::tokens(text);
        let lines = (0..tokens.len()).filter(|&at| tokens[at].text == "using").filter_map(|at| {
            let rest = tokens[at + 1..].iter().map(|it| it.text);
            let named = rest.skip_while(|word| ["namespace", ":"].contains(word));
            let end = tokens[at..].iter().find(|it| it.text == ";")?.end();
            named
                .take(spelt.len())
                .eq(spelt.iter().copied())
                .then(|| (tokens[at].start..end, String::new()))
        });
        *text = cpp::edited(text, lines.collect());
    }
    (own != *submission).then_some(own)
}

/// The use that the compiler's messages show, once those lines are gone. Only one within a function is sure.
pub fn in_messages(printed: &str, own: &Submission, name: &str) -> Result<(), Fault> {
    let place = |message: &str| {
        let (file, line) = message.split_once("): error")?.0.rsplit_once('(')?;
        let (text, line) = (own.files.get(file)?, line.parse().ok()?);
        let (outline, line_of) =
            (Outline::new(text), |at: usize| 1 + text[..at].matches('\n').count());
        let mut bodies = outline.functions.iter().map(|it| &outline.tokens[it.tokens.clone()]);
        bodies
            .any(|it| (line_of(it[0].start)..=line_of(it[it.len() - 1].start)).contains(&line))
            .then(|| format!("{name}, which {file}:{line} uses"))
    };
    printed.lines().find_map(place).map_or(Ok(()), |what| Err(fault(&what)))
}

pub fn in_source(sources: &Sources, assignment: &Assignment) -> Result<(), Fault> {
    let reached = reachable(&sources.outlines, &assignment.functions());
    let is_used = |name: &&String| {
        let spelt = spelt(name);
        // As a scope, a call, a template or the target of an alias. A library's name is otherwise a variable's.
        let is_library = DEVICE_LIBRARIES.contains(&name.as_str());
        let nexts: &[&[&str]] =
            if is_library { &[&[":", ":"]] } else { &[&[":", ":"], &["("], &["<"]] };
        let alias = [&["="], &spelt[..], &[";"]].concat();
        let is_alias = |row: &[Token]| {
            has_row(&row[2..], &alias) && (row[0].text == "namespace" || !is_library)
        };
        let is_used = nexts.iter().any(|next| has_row(&reached, &[&spelt, *next].concat()));
        (is_used || reached.windows(2 + alias.len()).any(is_alias)) && !sources.defines(name)
    };
    let mut names = assignment
        .code
        .banned
        .iter()
        .filter(|name| HOST_TRACES.iter().all(|(traced, _)| traced != name));
    names.find(is_used).map_or(Ok(()), |name| Err(fault(name)))
}

pub fn in_library(library: &[u8], sources: &Sources, assignment: &Assignment) -> Result<(), Stop> {
    let is_banned = |name: &str| assignment.code.banned.iter().any(|banned| banned == name);
    let file = object::File::parse(library)
        .map_err(|error| Stop::Machine(format!("the compiler's output cannot be read: {error}")))?;
    if let Some((name, _)) =
        HOST_TRACES.iter().find(|(name, trace)| is_banned(name) && trace.is_in(&file))
    {
        return Err(fault(name).into());
    }
    // What is reached names neither library, so a function that does is the student's own test.
    let in_a_test = sources.defines("main")
        && assignment.parts[0].as_program().is_none()
        && DEVICE_LIBRARIES.iter().any(|name| sources.has(&[name, ":"]));
    let is_cubs =
        |trace: &&'static str| Trace::Template(trace).is_in(&file) && !sources.defines(trace);
    if DEVICE_LIBRARIES.into_iter().all(is_banned)
        && !in_a_test
        && DEVICE_TRACES.iter().any(is_cubs)
    {
        return Err(fault("Thrust's and CUB's sorts").into());
    }
    Ok(())
}

/// For each token, whether it is compiled whatever the macros are, and is no `using` declaration.
fn surely_used(tokens: &[Token]) -> Vec<bool> {
    let text = |index: usize| tokens.get(index).map_or("", |token| token.text);
    // For each open #if, whether it is only a header's guard.
    let (mut open, mut in_using) = (Vec::new(), false);
    let step = |index: usize| {
        match [text(index), text(index + 1)] {
            ["#", "ifndef"] => {
                open.push(text(index + 4) == "define" && text(index + 5) == text(index + 2))
            }
            ["#", "if" | "ifdef"] => open.push(false),
            ["#", "endif"] => _ = open.pop(),
            ["using", _] => in_using = text(index + 2) != "=",
            [";", _] => in_using = false,
            _ => {}
        }
        !in_using && !open.contains(&false)
    };
    (0..tokens.len()).map(step).collect()
}

/// The tokens outside functions, and those of each function that is called from there or from `entries`.
fn reachable<'a>(outlines: &[Outline<'a>], entries: &[&str]) -> Vec<Token<'a>> {
    let (mut reached, mut unreached) = (Vec::new(), Vec::new());
    for outline in outlines {
        let mut left: Vec<Option<Token>> = outline
            .tokens
            .iter()
            .zip(surely_used(&outline.tokens))
            .map(|(token, is_used)| is_used.then_some(*token))
            .collect();
        for function in &outline.functions {
            let body: Vec<Token> =
                left[function.tokens.clone()].iter_mut().filter_map(Option::take).collect();
            unreached.push((function.name, body));
        }
        reached.extend(left.into_iter().flatten());
    }
    loop {
        // A name after a type is being declared.
        let is_call = |row: &&[Token]| {
            ["(", "<"].contains(&row[2].text) && !["void", "bool", "int"].contains(&row[0].text)
        };
        let called: HashSet<&str> = reached
            .windows(3)
            .filter(is_call)
            .map(|row| row[1].text)
            .chain(entries.iter().copied())
            .collect();
        let before = reached.len();
        reached.extend(
            unreached.extract_if(.., |(name, _)| called.contains(name)).flat_map(|(_, body)| body),
        );
        if reached.len() == before {
            return reached;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_banned(source: &str) -> bool {
        let assignment = Assignment::parse(
            "version = 1\nentry = 'u32'\nbanned = ['thrust', 'std::set', 'bsearch']",
        )
        .unwrap();
        in_source(
            &Sources::of(&Submission::of(&[("a.cu", source)]), &assignment).unwrap(),
            &assignment,
        )
        .is_err()
    }

    #[test]
    fn a_use_is_found_however_it_is_reached() {
        for source in [
            "void solve() { thrust::sort(a, b); }",
            "namespace t = thrust; void solve() { t::sort(a, b); }",
            "void helper() { std :: set<int> keys; } void solve() { helper(); }",
            "#ifndef A_H\n#define A_H\nvoid solve() { bsearch(a); }\n#endif",
            "struct S { void go() { thrust::sort(a, b); } }; void solve() { S().go(); }",
        ] {
            assert!(is_banned(source), "{source}");
        }
    }

    #[test]
    fn a_mention_is_not_a_use() {
        for source in [
            "#include <thrust/host_vector.h>\nvoid solve() { puts(\"thrust::\"); } // std::set<int>",
            "void solve() { int thrust = a < b ? thrust : b; a = thrust; if (thrust < a) {} }",
            "using namespace thrust; using thrust::sort; void solve() { int thrust; }",
            "void check(); void solve() { int check; } void check() { thrust::sort(a, b); } int main() { check(); }",
            "void bsearch(int* a) {} void solve() { bsearch(a); }",
            "void solve() {\n#ifdef DEBUG\nthrust::sort(a, b);\n#endif\n}",
        ] {
            assert!(!is_banned(source), "{source}");
        }
    }
}
