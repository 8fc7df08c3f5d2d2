//! What the failing inputs have in common.

use super::probes::Probes;
use crate::examiner::Miss;
use crate::input::{Case, Input, code, key_ends};

/// In an order that tells the most if time runs out.
const SIZES: [usize; 20] = [
    1024, 1000, 256, 300, 2048, 1025, 768, 32, 33, 128, 64, 512, 16, 4096, 4099, 8, 5, 3072, 100, 6,
];

pub fn find(probes: &mut Probes, case: Case, input: &Input, miss: &Miss) -> Vec<String> {
    let assignment = probes.examiner.assignment;
    let mut found: Vec<String> = of_keys(probes, input).map(String::from).into_iter().collect();
    if probes.run(input).and_then(Result::err).is_some_and(|again| again.got != miss.got) {
        found.push("gives another wrong answer when run again, so look for a race or for memory that is never set".into());
    }
    if found.is_empty() {
        let sizes = SIZES
            .into_iter()
            .filter(|&len| assignment.allows(len) && len <= probes.examiner.most_keys())
            .collect::<Vec<_>>();
        let tried = sizes.into_iter().map_while(|len| {
            Some((len, probes.run(&Input::generate(assignment, Case { len, ..case }))?.is_ok()))
        });
        found.extend(of_sizes(&tried.chain([(case.len, false)]).collect::<Vec<_>>()));
    }
    found
}

/// The kind of key without which the input is sorted right.
fn of_keys(probes: &mut Probes, input: &Input) -> Option<&'static str> {
    let assignment = probes.examiner.assignment;
    let (key, [low, high]) = (assignment.entry.key(), key_ends(assignment));
    let changed = |change: &dyn Fn(u64) -> u64| {
        input.keys.iter().map(|&bits| change(bits)).collect::<Vec<_>>()
    };
    let mut seen = std::collections::HashSet::new();
    let distinct = input
        .keys
        .iter()
        .enumerate()
        .map(|(index, &bits)| if seen.insert(bits) { bits } else { bits ^ (index as u64 + 1) });
    let experiments = [
        (
            changed(&|bits| if bits == high { low } else { bits }),
            "fails only when a key is the largest possible, which padding may be mistaken for",
        ),
        (distinct.collect(), "fails only when some keys are equal"),
        (
            changed(&|bits| bits & !key.top_bit()),
            if key.is_float() {
                "fails only when a key is negative"
            } else {
                "fails only when a key has its top bit set"
            },
        ),
    ];
    experiments.into_iter().find_map(|(keys, pattern)| {
        let is_fair = keys != input.keys
            && keys
                .iter()
                .all(|&bits| (code(key, low)..=code(key, high)).contains(&code(key, bits)));
        let passes = |probes: &mut Probes, keys| {
            probes.run(&Input::new(assignment.entry, keys)).is_some_and(|run| run.is_ok())
        };
        // A few keys may come into order by chance, so the same keys are tried backwards too.
        let backwards = keys.iter().rev().copied().collect();
        (is_fair && passes(probes, keys) && passes(probes, backwards)).then_some(pattern)
    })
}

/// The rule that divides the sizes that passed from those that failed, given at least two of each.
fn of_sizes(tried: &[(usize, bool)]) -> Option<String> {
    let sizes =
        |passed| tried.iter().filter(|run| run.1 == passed).map(|run| run.0).collect::<Vec<_>>();
    let (passed, failed) = (sizes(true), sizes(false));
    let passes_when = |rule: &dyn Fn(usize) -> bool| {
        passed.len() > 1
            && failed.len() > 1
            && tried.iter().all(|&(len, passed)| rule(len) == passed)
    };
    let largest = *passed.iter().max()?;
    if passed.len() == 1 && failed.len() >= SIZES.len() / 2 {
        return Some(format!("works only when n is {largest}"));
    }
    if passes_when(&|len| len <= largest) {
        return Some(format!(
            "fails only when n is large: right up to {largest} keys, wrong from {}",
            failed.iter().min()?
        ));
    }
    if passes_when(&usize::is_power_of_two) {
        return Some("fails only when n is not a power of two".into());
    }
    let block = (1..=10)
        .map(|bits| 1 << bits)
        .find(|&block| passes_when(&|len| len.is_multiple_of(block)))?;
    Some(format!("fails only when n is not a multiple of {block}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_rule_that_fits_every_size_is_named() {
        let named = |rule: fn(usize) -> bool| {
            of_sizes(&SIZES.map(|len| (len, rule(len)))).unwrap_or_default()
        };
        assert!(named(usize::is_power_of_two).ends_with("not a power of two"));
        assert!(named(|len| len % 256 == 0).ends_with("multiple of 256"));
        assert!(named(|len| len <= 1024).ends_with("right up to 1024 keys, wrong from 1025"));
        assert!(named(|len| len == 1024).ends_with("only when n is 1024"));
        assert_eq!([named(|len| len % 3 == 0), named(|_| false)], ["", ""]);
    }
}
