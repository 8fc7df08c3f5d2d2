//! What the failing inputs have in common.

use super::probes::Probes;
use crate::assignment::{Pattern, Task};
use crate::examiner::Miss;
use crate::input::{Case, Input};
use crate::keys::{self, is_within};
use gpusort_keys::{Distribution, Random};

/// In an order that tells the most if time runs out.
const SIZES: [usize; 20] = [
    1024, 1000, 256, 300, 2048, 1025, 768, 32, 33, 128, 64, 512, 16, 4096, 4099, 8, 5, 3072, 100, 6,
];

pub fn find(probes: &mut Probes, case: Case, input: &Input, miss: &Miss) -> Vec<String> {
    let assignment = probes.examiner.assignment;
    let mut found: Vec<String> = of_keys(probes, case, input).into_iter().collect();
    if probes.run(input).and_then(Result::err).is_some_and(|again| again.got != miss.got) {
        found.push("gives another wrong answer when run again, so look for a race or for memory that is never set".into());
    }
    if found.is_empty() {
        let sizes = SIZES
            .into_iter()
            .filter(|&len| {
                assignment.allows(case.callee.part, len) && len <= probes.examiner.most_keys()
            })
            .collect::<Vec<_>>();
        let tried = sizes.into_iter().map_while(|len| {
            Some((len, probes.run(&Input::generate(assignment, Case { len, ..case }))?.is_ok()))
        });
        found.extend(of_sizes(&tried.chain([(case.len, false)]).collect::<Vec<_>>()));
    }
    found
}

/// The kind of key without which it sorts. A rule must hold for the failing input, and for fresh keys of every other
/// kind, since a few keys may come into order by chance.
fn of_keys(probes: &mut Probes, case: Case, input: &Input) -> Option<String> {
    let assignment = probes.examiner.assignment;
    let part = Some(&assignment.parts[case.callee.part]).filter(|part| part.task == Task::Sort)?;
    let (key, ends @ [low, high]) = (part.key, assignment.key_ends(part));
    let len = [256, case.len].into_iter().find(|&len| assignment.allows(case.callee.part, len))?;
    let fresh = [Pattern::Drawn(Distribution::Bits), Pattern::Extremes].map(|pattern| {
        Input::generate(
            assignment,
            Case { len, pattern, key_bits: None, is_distinct: false, ..case },
        )
    });
    let mut passes_with = |change: &dyn Fn(&mut [u64])| {
        [input, &fresh[0], &fresh[1]].into_iter().try_fold(true, |passed, original| {
            let mut keys = original.columns.keys.clone();
            change(&mut keys);
            keys.iter().all(|&bits| is_within(key, bits, ends)).then_some(())?;
            Some(passed && probes.run(&Input::new(assignment, case.callee, keys))?.is_ok())
        })
    };

    if passes_with(&|keys| {
        keys.iter_mut().filter(|bits| **bits == high).for_each(|bits| *bits = low)
    }) == Some(true)
    {
        return Some(
            "fails only when a key is the largest possible, which padding may be mistaken for"
                .into(),
        );
    }
    if passes_with(&|keys| keys::spread(keys, key, ends, Random::new(0))) == Some(true)
        && passes_with(&|keys| {
            keys.iter_mut()
                .for_each(|bits| *bits = keys::narrowed(key, ends, 8)[(*bits % 2) as usize])
        }) == Some(false)
    {
        return Some("fails only when some keys are equal".into());
    }
    // The widest keys that it sorts. One bit more has been seen to fail.
    let mut sorts_below =
        |bits: u32| passes_with(&|keys| keys.iter_mut().for_each(|own| *own &= (1 << bits) - 1));
    let top = key.bits() - 1;
    if sorts_below(top)? {
        let rule = if key.is_signed() { "a key is negative" } else { "a key has its top bit set" };
        return Some(format!("fails only when {rule}"));
    }
    let (mut passing, mut failing) = (4, top);
    (!key.is_float() && sorts_below(passing)?).then_some(())?;
    while failing - passing > 1 {
        let middle = (passing + failing) / 2;
        *if sorts_below(middle)? { &mut passing } else { &mut failing } = middle;
    }
    Some(format!("sorts keys from 0 to below 2^{passing}, and fails once bit {passing} is used"))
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
