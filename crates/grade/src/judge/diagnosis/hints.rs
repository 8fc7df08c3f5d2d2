//! What the failing inputs have in common. A hint is given only if changing just that one thing flips the result, on
//! several fresh inputs.

use super::probes::Probes;
use crate::cases::{Case, Input};
use crate::machine::Runner;
use crate::spec::keys::{code, is_within, nearest, of_code, real};
use crate::spec::{Pattern, Task};
use gpusort_keys::Random;
use gpusort_ptx::{Finding, Flaw};

/// The pairs of inputs on which a hint must hold.
const FRESH_PAIRS: u64 = 4;

/// In an order that tells the most if time runs out.
const SIZES: [usize; 20] = [
    1024, 1000, 256, 300, 2048, 1025, 768, 32, 33, 128, 64, 512, 16, 4096, 4099, 8, 5, 3072, 100, 6,
];

/// `case` is the one that failed.
pub fn find(runner: &mut Runner, case: Case) -> Option<String> {
    of_keys(&mut Probes::new(runner), case).or_else(|| of_sizes(&mut Probes::new(runner), case))
}

/// Whether, for each fresh seed, it passes on the first input of the pair and fails on the second.
fn flips(probes: &mut Probes, pair: impl Fn(u64) -> Option<[Input; 2]>) -> bool {
    (1..=FRESH_PAIRS).all(|seed| {
        pair(seed).is_some_and(|[without, with]| {
            probes.passes(&with) == Some(false) && probes.passes(&without) == Some(true)
        })
    })
}

/// The two inputs of each pair have their keys in the same order, so a fault that depends on that order never flips.
fn of_keys(probes: &mut Probes, case: Case) -> Option<String> {
    let (assignment, callee) = (probes.runner.assignment, case.callee);
    let part = Some(&assignment.parts[callee.part]).filter(|part| part.task == Task::Sort)?;
    let (key, ends @ [_, high]) = (part.key, assignment.key_ends(part));
    let len =
        [256, case.len].into_iter().find(|&len| len > 1 && assignment.allows(callee.part, len))?;
    let input = |keys: Vec<u64>| {
        keys.iter()
            .all(|&bits| is_within(key, bits, ends))
            .then(|| Input::new(assignment, callee, keys))
    };
    let pair = |without, with| Some([input(without)?, input(with)?]);
    let distinct = |seed, key_bits| {
        let case = Case {
            callee,
            len,
            seed,
            pattern: Pattern::default(),
            key_bits: Some(key_bits),
            is_distinct: true,
        };
        Input::generate(assignment, case).columns.keys
    };
    let in_order = |keys: &[u64]| {
        let mut sorted = keys.to_vec();
        sorted.sort_by_key(|&bits| code(key, bits));
        sorted
    };
    let with_largest = |seed, largest: u64| {
        let keys = distinct(seed, 16);
        let own = in_order(&keys)[len - 1];
        Vec::from_iter(keys.into_iter().map(|bits| if bits == own { largest } else { bits }))
    };

    let next_to_high = of_code(key, code(key, high).checked_sub(1)?);
    if flips(probes, |seed| pair(with_largest(seed, next_to_high), with_largest(seed, high))) {
        return Some(
            "fails only when a key is the largest possible, which padding may be mistaken for"
                .into(),
        );
    }
    let [above, power] = [65537.0, 65536.0].map(|number| nearest(key, number));
    if key.bits() > 16
        && flips(probes, |seed| pair(with_largest(seed, above), with_largest(seed, power)))
    {
        return Some("fails only when the largest key is a power of two".into());
    }
    let with_ties = |seed| {
        let (keys, sorted) = (distinct(seed, 16), in_order(&distinct(seed, 16)));
        let rank = |bits: u64| sorted.partition_point(|&other| code(key, other) < code(key, bits));
        pair(keys.clone(), keys.iter().map(|&bits| sorted[rank(bits) & !1]).collect())
    };
    if flips(probes, with_ties) {
        return Some("fails only when some keys are equal".into());
    }
    let with_negatives = |seed| {
        let keys = distinct(seed, 16);
        let number = |bits: u64| if key.is_float() { real(key, bits) } else { bits as f64 };
        let middle = number(in_order(&keys)[len * 3 / 4]);
        pair(keys.clone(), keys.iter().map(|&bits| nearest(key, number(bits) - middle)).collect())
    };
    if key.is_signed() && flips(probes, with_negatives) {
        return Some("fails only when a key is negative".into());
    }
    // What such a read gets is the interpreter's filler, which would pass for a limit on the keys' width.
    let reads_filler = |it: &Finding| matches!(it.flaw, Flaw::OutOfBounds | Flaw::Uninitialised);
    (!key.is_float() && !probes.runner.findings.iter().any(reads_filler)).then_some(())?;

    // The widest keys that it sorts. Doubling them keeps their order, and brings in one more bit.
    let below = |seed, bits: u32| {
        Vec::from_iter((0..len as u64).map(|index| Random::new(seed).word(index) >> (64 - bits)))
    };
    let usable =
        (4..=key.bits()).rfind(|&bits| is_within(key, u64::MAX >> (64 - bits), [0, high]))?;
    let (mut passing, mut failing) = (3, usable + 1);
    while failing - passing > 1 {
        let middle = (passing + failing) / 2;
        *if probes.passes(&input(below(0, middle))?)? { &mut passing } else { &mut failing } =
            middle;
    }
    let doubled = |seed| {
        pair(below(seed, passing), below(seed, passing).iter().map(|bits| bits << 1).collect())
    };
    (passing < usable && flips(probes, doubled)).then(|| match passing + 1 == key.bits() {
        true => "fails only when a key has its top bit set".into(),
        false => {
            format!("sorts keys from 0 to below 2^{passing}, and fails once bit {passing} is used")
        }
    })
}

fn of_sizes(probes: &mut Probes, case: Case) -> Option<String> {
    let (assignment, most_keys) = (probes.runner.assignment, probes.runner.most_keys());
    let fresh = |len: usize, seed: u64| {
        Input::generate(assignment, Case { seed: seed << 32 | len as u64, ..case.of_length(len) })
    };
    let sizes = SIZES
        .into_iter()
        .filter(|&len| assignment.allows(case.callee.part, len) && len <= most_keys);
    let tried = sizes.map_while(|len| Some((len, probes.passes(&fresh(len, 0))?)));
    let tried = Vec::from_iter(tried.chain([(case.len, false)]));
    let rule = rule_of_sizes(&tried)?;
    let pairs = tried.iter().filter(|it| it.1).flat_map(|&(right, _)| {
        tried.iter().filter(|it| !it.1).map(move |&(wrong, _)| [right, wrong])
    });
    let nearest = pairs
        .filter(|pair| pair[0].min(pair[1]) >= 8)
        .min_by_key(|pair| pair[0].abs_diff(pair[1]))?;
    flips(&mut Probes::new(probes.runner), |seed| Some(nearest.map(|len| fresh(len, seed))))
        .then_some(rule)
}

/// The rule that divides the sizes that passed from those that failed, given at least two of each.
fn rule_of_sizes(tried: &[(usize, bool)]) -> Option<String> {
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
            rule_of_sizes(&SIZES.map(|len| (len, rule(len)))).unwrap_or_default()
        };
        assert!(named(usize::is_power_of_two).ends_with("not a power of two"));
        assert!(named(|len| len % 256 == 0).ends_with("multiple of 256"));
        assert!(named(|len| len <= 1024).ends_with("right up to 1024 keys, wrong from 1025"));
        assert!(named(|len| len == 1024).ends_with("only when n is 1024"));
        assert_eq!([named(|len| len % 3 == 0), named(|_| false)], ["", ""]);
    }
}
