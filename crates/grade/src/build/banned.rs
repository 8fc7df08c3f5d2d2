//! Finding the names that an assignment bans.
//!
//! Only code that the entry point can reach counts: a student's own `main` may check against
//! `std::sort`, and a course's skeleton may include a header that nobody uses.

use super::parts::{Parts, has_row};
use crate::Assignment;
use crate::fault::{Fault, Kind};
use gpusort_foreign::source::{Outline, Token};
use std::collections::HashSet;

/// What a library's sort leaves among a build's symbols, and the names that ban that sort.
const TRACES: [(&str, &[&str]); 5] = [
    ("DeviceRadixSort", &["thrust", "cub"]),
    ("DeviceMergeSort", &["thrust", "cub"]),
    ("__introsort", &["std::sort"]),
    ("__merge_without_buffer", &["std::stable_sort"]),
    ("\0qsort\0", &["qsort"]),
];

fn fault(name: &str) -> Fault {
    Kind::Banned.because(format!("this assignment does not allow {name}"))
}

pub fn in_source(parts: &Parts, assignment: &Assignment) -> Result<(), Fault> {
    let reached = reachable(&parts.outlines, assignment.function());
    let uses = |name: &&String| {
        let words: Vec<&str> = name.split("::").collect();
        let (last, scopes) = (words[words.len() - 1], &words[..words.len() - 1]);
        let spelt: Vec<&str> =
            scopes.iter().flat_map(|scope| [scope, ":", ":"]).chain([last]).collect();
        let is_in_scope = scopes.last().is_none_or(|scope| parts.has(&["namespace", scope]));
        let is_bare = |pair: &[Token]| pair[1].text == last && ![".", ">"].contains(&pair[0].text);
        (!scopes.is_empty() && has_row(&reached, &spelt))
            || (is_in_scope
                && !parts.defines(last)
                && reached.windows(2).any(is_bare)
                && (scopes.is_empty() || has_row(&reached, &[last, "("])))
    };
    assignment.banned.iter().find(uses).map_or(Ok(()), |name| Err(fault(name)))
}

/// A name that macros paste together, or that is split over lines, shows only in what was built.
pub fn in_library(library: &[u8], parts: &Parts, assignment: &Assignment) -> Result<(), Fault> {
    let is_split = |text: &&str| {
        text.match_indices("\\\n").any(|(at, _)| text[..at].ends_with(char::is_alphanumeric))
    };
    if !parts.has(&["#", "#"]) && !parts.files.values().any(is_split) {
        return Ok(());
    }
    let found = TRACES.iter().find(|(trace, names)| {
        names.iter().all(|name| assignment.banned.iter().any(|banned| banned == name))
            && !parts.defines(trace.trim_matches('\0'))
            && library.windows(trace.len()).any(|window| window == trace.as_bytes())
    });
    found.map_or(Ok(()), |(_, names)| Err(fault(&names.join(" or "))))
}

/// All tokens outside functions, and those of each function that is named from there or from `entry`.
fn reachable<'a>(outlines: &[Outline<'a>], entry: &str) -> Vec<Token<'a>> {
    let (mut reached, mut unreached) = (Vec::new(), Vec::new());
    for outline in outlines {
        let mut outside = vec![true; outline.tokens.len()];
        for function in &outline.functions {
            outside[function.tokens.clone()].fill(false);
            unreached.push((function.name, &outline.tokens[function.tokens.clone()]));
        }
        // A macro can be used anywhere, wherever it is defined.
        reached.extend(
            outline
                .tokens
                .iter()
                .zip(outside)
                .filter(|(token, outside)| *outside || token.in_directive)
                .map(|pair| *pair.0),
        );
    }
    loop {
        let named: HashSet<&str> = reached.iter().map(|token| token.text).chain([entry]).collect();
        let before = reached.len();
        reached.extend(
            unreached
                .extract_if(.., |(name, _)| named.contains(name))
                .flat_map(|(_, tokens)| tokens),
        );
        if reached.len() == before {
            return reached;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Submission;

    fn is_banned(source: &str) -> bool {
        let assignment = Assignment::parse(
            "version = 1\nentry = 'u32'\nbanned = ['thrust', 'std::sort', 'qsort']",
        )
        .unwrap();
        in_source(
            &Parts::of(&Submission::of(&[("a.cu", source)]), &assignment).unwrap(),
            &assignment,
        )
        .is_err()
    }

    #[test]
    fn a_use_is_found_however_it_is_reached() {
        for source in [
            "void solve() { thrust::sort(a, b); }",
            "namespace t = thrust; void solve() { t::sort(a, b); }",
            "void helper() { std :: sort(a, b); } void solve() { helper(); }",
            "using namespace std; void solve() { sort(a, b); }",
            "#define GO qsort\nvoid solve() { GO(a); }",
            "struct S { void go() { std::sort(a, b); } }; void solve() { S().go(); }",
        ] {
            assert!(is_banned(source), "{source}");
        }
    }

    #[test]
    fn a_mention_is_not_a_use() {
        for source in [
            "#include <thrust/host_vector.h>\nvoid solve() { puts(\"thrust\"); } // std::sort",
            "void solve() {} int main() { solve(); std::sort(a, b); }",
            "using namespace std; void sort(int* a) {} void qsort(int* a) {} void solve() { sort(a); qsort(a); }",
            "void solve() {\n#if 0\nthrust::sort(a, b);\n#endif\n}",
        ] {
            assert!(!is_banned(source), "{source}");
        }
    }
}
