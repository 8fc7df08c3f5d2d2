//! Telling what the emulator lacks from what a student got wrong.

use super::parts::{Parts, has_row};
use crate::fault::{Fault, Kind, Stop};
use gpusort_foreign::source::{Token, tokens};
use std::collections::HashSet;

/// Whether a word or a header's path may be CUDA's.
pub fn looks_like_cuda(word: &str) -> bool {
    const PREFIXES: [&str; 12] = [
        "cuda",
        "CUDA",
        "curand",
        "cublas",
        "CUB",
        "__",
        "atomic",
        "make_",
        "cooperative_groups",
        "nv",
        "device_",
        "sm_",
    ];
    const WORDS: [&str; 16] = [
        "thrust",
        "cub",
        "half",
        "half2",
        "clock64",
        "umin",
        "umax",
        "llmin",
        "llmax",
        "ullmin",
        "ullmax",
        "rsqrt",
        "texture",
        "tex1Dfetch",
        "vector_types.h",
        "math_constants.h",
    ];
    const VECTORS: [&str; 7] = ["char", "short", "int", "long", "longlong", "float", "double"];
    let scalar = word.trim_start_matches('u').strip_suffix(['1', '2', '3', '4']);
    PREFIXES.iter().any(|prefix| word.starts_with(prefix))
        || WORDS.contains(&word.split('/').next().unwrap_or(word))
        || scalar.is_some_and(|scalar| VECTORS.contains(&scalar))
}

/// The gap in the emulator that the host compiler's `log` may be due to.
pub fn explaining(log: &str, parts: &Parts) -> Option<String> {
    const CLASHES: [&str; 6] =
        ["no match", "ambigu", "redefinition", "conflict", "redeclared", "no member"];
    let lacks = |what: &str| Some(format!("the emulator lacks {what}"));
    if parts.mentions("asm") || parts.mentions("__asm__") {
        return lacks("inline assembly");
    }
    let headers = gpusort_kernels::FILES.iter().filter(|file| file.path.starts_with("emulator/"));
    let offered: HashSet<&str> =
        headers.flat_map(|file| tokens(file.text)).map(|token| token.text).collect();
    let mut errors = log
        .lines()
        .filter_map(|line| line.split_once("error: ").or(line.split_once("undefined reference")));
    errors.find_map(|(place, message)| {
        let mut words = message
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .filter(|word| parts.mentions(word));
        let clashes = CLASHES.iter().any(|clash| message.contains(clash));
        let is_gap = |word: &&str| match offered.contains(word) {
            true => clashes && (looks_like_cuda(word) || ["min", "max"].contains(word)),
            false => looks_like_cuda(word),
        };
        match words.find(is_gap) {
            Some(word) if offered.contains(word) => lacks(&format!("this use of {word}")),
            Some(word) => lacks(word),
            None if message.contains("from 'int' to") && log.contains("emulator::Launch") => {
                lacks("0 as a kernel's pointer argument")
            }
            None if place.contains("emulator/") => lacks("something that it uses"),
            None => None,
        }
    })
}

/// Reasons why code that fails on the emulator may work on a GPU.
#[derive(Debug, Clone, Default)]
pub struct Doubts {
    of_any_fault: Option<&'static str>,
    of_a_hang: Option<&'static str>,
}

impl Doubts {
    pub fn of(parts: &Parts) -> Self {
        let functions = parts.outlines.iter().flat_map(|outline| {
            outline.functions.iter().map(|function| &outline.tokens[function.tokens.clone()])
        });
        let on_device =
            |body: &&[Token]| has_row(body, &["__global__"]) || has_row(body, &["__device__"]);
        let shares = |row: &[Token]| {
            let declaration =
                row[1..].iter().take_while(|token| !["=", ";", ",", ")"].contains(&token.text));
            row[1].text == "volatile"
                && declaration
                    .chain(&row[..1])
                    .any(|token| ["*", "&", "__shared__", "__device__"].contains(&token.text))
        };
        let has_volatile =
            parts.outlines.iter().any(|outline| outline.tokens.windows(6).any(shares));
        let may_spin = |body: &[Token]| {
            (has_row(body, &["while"]) || has_row(body, &["for", "(", ";"]))
                && (has_volatile || body.iter().any(|token| token.text.starts_with("atomic")))
        };
        let in_step = (has_volatile && parts.mentions("__shared__")).then_some(
            "it may rely on a warp's threads running in step, through volatile shared memory",
        );
        Self {
            of_any_fault: in_step.or(parts
                .mentions("__CUDA_ARCH__")
                .then_some("it has code for the device alone, under __CUDA_ARCH__")),
            of_a_hang: functions
                .filter(on_device)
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
