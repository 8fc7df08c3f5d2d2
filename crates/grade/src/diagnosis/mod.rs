//! Working out, from a visible test's failure, what a student can act on. It changes no mark.

mod patterns;
mod probes;
mod shrink;

use crate::examiner::{Examiner, Miss};
use crate::fault::{Fault, Kind};
use crate::input::{Case, Input};
use crate::judge::first_difference;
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

    let (key, len) = (examiner.assignment.entry.key(), input.keys.len());
    let words = |column: &[u64]| column.iter().map(|&bits| key.display(bits)).collect::<Vec<_>>();
    let repeat = match origin {
        Some((test, _)) if len > SPELT_OUT || kind == Kind::Varies => {
            ["--test".into(), test.into()]
        }
        _ => ["--keys".into(), words(&input.keys).join(",")],
    };
    let expected = input.sorted(key);
    let wrong = miss.got.as_ref().and_then(|got| {
        first_difference(&got.keys, &expected.keys)
            .or(first_difference(&got.values, &expected.values))
    });
    let first = wrong.unwrap_or(0).saturating_sub(WINDOW / 2).min(len.saturating_sub(WINDOW));
    let shown = if len <= SHOWN_WHOLE { 0..len } else { first..first + WINDOW };

    let row = |label: &str, cells: Vec<String>| [vec![label.into()], cells].concat();
    let mut rows = vec![row("index", shown.clone().map(|index| index.to_string()).collect())];
    for (label, side) in
        [("input", Some(&input)), ("expected", Some(&expected)), ("got", miss.got.as_ref())]
    {
        let Some(side) = side else { continue };
        rows.push(row(label, words(&side.keys[shown.clone()])));
        rows.extend(side.values.get(shown.clone()).map(|values| row("  values", words(values))));
    }
    Some(Diagnosis { fault: miss.fault()?.clone(), len, rows, repeat, patterns })
}
