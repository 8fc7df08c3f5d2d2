//! Telling what the emulator lacks from what a student got wrong.

use super::sources::{Sources, has_row};
use crate::fault::{Fault, Kind, Stop};
use gpusort_foreign::source::{Token, tokens};
use std::collections::HashSet;

const PREFIXES: &str =
    "cuda CUDA curand cublas CUB __ atomic make_ cooperative_groups nvtx nvcuda device_ sm_";
const WORDS: &str =
    "thrust cub half half2 clock64 umin umax llmin llmax ullmin ullmax rsqrt texture tex1Dfetch";
const HEADER_ENDINGS: &str = "_types.h _functions.h _constants.h _defines.h";
const VECTORS: &str = "char short int long longlong float double";

/// The namespaces of CUDA's C++ libraries, which are empty on the emulator.
pub const LIBRARIES: [&str; 4] = ["thrust", "cub", "cuda", "cooperative_groups"];

/// Whether a word or a header's path may be CUDA's.
pub fn looks_like_cuda(word: &str) -> bool {
    let scalar = word.trim_start_matches('u').strip_suffix(['1', '2', '3', '4']);
    PREFIXES.split(' ').any(|prefix| word.starts_with(prefix))
        || WORDS.split(' ').any(|known| word.split('/').next() == Some(known))
        || HEADER_ENDINGS.split(' ').any(|ending| word.ends_with(ending))
        || VECTORS.split(' ').any(|known| scalar == Some(known))
}

/// What the emulator lacks, if that may explain the host compiler's `log`, with the first error.
pub fn explaining(log: &str, sources: &Sources) -> Option<String> {
    let headers = gpusort_kernels::FILES.iter().filter(|file| file.path.starts_with("emulator/"));
    let offered: HashSet<&str> =
        headers.flat_map(|file| tokens(file.text)).map(|token| token.text).collect();
    let lines: Vec<&str> = log.lines().chain([""]).collect();
    let is_error = |pair: &&[&str]| {
        ["error: ", "Error: ", "undefined reference"].iter().any(|mark| pair[0].contains(mark))
    };
    let errors: Vec<&[&str]> = lines.windows(2).filter(is_error).collect();
    let lack = if sources.mentions("asm") || sources.mentions("__asm__") {
        Some("inline assembly")
    } else {
        let opened = LIBRARIES.into_iter().find(|library| sources.has(&["namespace", library]));
        opened.or_else(|| {
            errors.iter().find_map(|pair| missing_feature(pair[0], pair[1], &offered, sources))
        })
    };
    let first = errors.first().map_or(String::new(), |pair| format!(" ({})", pair[0]));
    lack.map(|lack| format!("the emulator lacks {lack}{first}"))
}

/// `quoted` is the line of source that the compiler shows after an error.
fn missing_feature<'a>(
    error: &'a str,
    quoted: &str,
    offered: &HashSet<&str>,
    sources: &Sources,
) -> Option<&'a str> {
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| error.contains(phrase));
    let (place, message) = error.split_once("error: ").unwrap_or(("", error));
    let is_missing = |word: &&str| match offered.contains(word) {
        true => {
            says(&["no match", "ambigu", "redefinition", "conflict", "redeclared", "no member"])
                && (looks_like_cuda(word) || ["min", "max"].contains(word))
        }
        false => looks_like_cuda(word),
    };
    let words = message.split(|c: char| !c.is_alphanumeric() && c != '_');
    let named = words.filter(|word| sources.mentions(word)).find(is_missing);
    // Launches and shared arrays are rewritten, and not every form of them survives that.
    let is_rewritten =
        ["emulator::", "<<<", "<< <", "__shared__"].iter().any(|mark| quoted.contains(mark));
    let is_plain_mistake =
        says(&["not declared", "too few", "too many", "cannot convert", "invalid conversion"]);
    let is_ours = place.contains("emulator/")
        || (is_rewritten && (!is_plain_mistake || says(&["from 'int' to"])));
    named.or(is_ours.then_some("this form of code"))
}

/// Reasons why code that fails on the emulator may work on a GPU.
#[derive(Debug, Clone, Default)]
pub struct Doubts {
    of_any_fault: Option<&'static str>,
    of_a_hang: Option<&'static str>,
}

impl Doubts {
    pub fn of(sources: &Sources) -> Self {
        let shares = |row: &[Token]| {
            let declaration =
                row[1..].iter().take_while(|token| !["=", ";", ",", ")"].contains(&token.text));
            row[1].text == "volatile"
                && declaration
                    .chain(&row[..1])
                    .any(|token| ["*", "&", "__shared__", "__device__"].contains(&token.text))
        };
        let has_volatile =
            sources.outlines.iter().any(|outline| outline.tokens.windows(6).any(shares));
        let may_spin = |body: &[Token]| {
            (has_row(body, &["while"]) || has_row(body, &["for", "(", ";"]))
                && (has_volatile || body.iter().any(|token| token.text.starts_with("atomic")))
        };
        let in_step = (has_volatile && sources.mentions("__shared__")).then_some(
            "it may rely on a warp's threads running in step, through volatile shared memory",
        );
        let approximate = [
            ("__CUDA_ARCH__", "it has code for the device alone, under __CUDA_ARCH__"),
            ("__activemask", "__activemask is only approximate there"),
            ("__managed__", "__managed__ variables are only approximate there"),
        ];
        let approximate = approximate.into_iter().find(|(word, _)| sources.mentions(word));
        Self {
            of_any_fault: in_step.or(approximate.map(|(_, doubt)| doubt)),
            of_a_hang: sources
                .device_functions()
                .any(may_spin)
                .then_some("its threads may wait for each other in a loop"),
        }
    }

    /// The fault, unless the emulator may be to blame.
    pub fn weigh(&self, fault: Fault) -> Stop {
        match self.of_any_fault.or(self.of_a_hang.filter(|_| fault.kind == Kind::TimedOut)) {
            Some(doubt) => Stop::NeedsGpu(format!(
                "it failed on the emulator ({}), but {doubt}",
                fault.kind.name()
            )),
            None => fault.into(),
        }
    }
}
