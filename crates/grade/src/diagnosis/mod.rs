//! Working out, from a visible test's failure, what a student can act on. It changes no mark.

mod patterns;
mod probes;
mod shrink;

use crate::examiner::{Examiner, Miss};
use crate::fault::{Fault, Kind};
use crate::input::{Case, Input};
use crate::trial::first_difference;
use gpusort_keys::KeyType;
use probes::Probes;
use serde::{Deserialize, Serialize};
use shrink::SPELT_OUT;

/// An input of up to this many keys is shown whole.
const SHOWN_WHOLE: usize = 16;
/// Of a longer one, this many keys around the first wrong one are shown.
const WINDOW: usize = 8;

/// A failure at its smallest.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Diagnosis {
    pub fault: Fault,
    pub len: usize,
    /// The values of the further arguments, in words.
    pub arguments: String,
    /// Each has a label, and then a cell for each key that is shown.
    pub rows: Vec<Vec<String>>,
    /// The option that repeats it, and its value.
    pub repeat: [String; 2],
    pub patterns: Vec<String>,
}

/// `origin` is the test and the case that `input` came from, unless the user gave the keys.
pub fn diagnose(
    examiner: &mut Examiner,
    origin: Option<(&str, Case)>,
    input: Input,
    miss: Miss,
) -> Option<Diagnosis> {
    let kind = miss.fault()?.kind;
    let (mut input, mut miss, mut patterns) = (input, miss, Vec::new());
    let repeats = !matches!(kind, Kind::TimedOut | Kind::OverLimit | Kind::Varies);
    if let Some((_, case)) = origin.filter(|_| repeats) {
        patterns = patterns::find(&mut Probes::new(examiner), case, &input, &miss);
        (input, miss) = shrink::shrink(&mut Probes::new(examiner), kind, input, miss);
    }

    let (assignment, len) = (examiner.assignment, input.len());
    let part = &assignment.parts[input.callee.part];
    let words = |of: KeyType, column: &[u64]| {
        column.iter().map(|&bits| of.display(bits)).collect::<Vec<_>>()
    };
    let repeat = match origin {
        Some((test, _)) if len > SPELT_OUT || kind == Kind::Varies || input.callee.part > 0 => {
            ["--test".into(), test.into()]
        }
        _ => ["--keys".into(), words(part.key, &input.columns.keys).join(",")],
    };
    let expected = input.answer(assignment);
    let wrong = miss.got.as_ref().and_then(|got| {
        first_difference(&got.keys, &expected.keys)
            .or(first_difference(&got.values, &expected.values))
    });
    let longest = len.max(expected.keys.len());
    let first = wrong.unwrap_or(0).saturating_sub(WINDOW / 2).min(longest.saturating_sub(WINDOW));
    let shown = if longest <= SHOWN_WHOLE { 0..longest } else { first..first + WINDOW };

    let row = |label: &str, of: KeyType, column: &[u64]| {
        let cells = shown
            .clone()
            .map(|index| column.get(index).map_or(String::new(), |&bits| of.display(bits)));
        [label.into()].into_iter().chain(cells).collect()
    };
    let mut rows = vec![
        ["index".into()].into_iter().chain(shown.clone().map(|index| index.to_string())).collect(),
    ];
    let sides = [
        ("input", part.key, Some(&input.columns)),
        ("expected", part.result(), Some(&expected)),
        ("got", part.result(), miss.got.as_ref()),
    ];
    for (label, of, side) in sides {
        let Some(side) = side else { continue };
        rows.push(row(label, of, &side.keys));
        rows.extend(part.value().map(|value| row("  values", value, &side.values)));
    }
    let arguments = part.variants[input.callee.variant].describe();
    Some(Diagnosis { fault: miss.fault()?.clone(), len, arguments, rows, repeat, patterns })
}
