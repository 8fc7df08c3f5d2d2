//! The inputs of a test, and their right answers.

use crate::assignment::{Assignment, Number, Pattern, Test};
use gpusort_foreign::Entry;
use gpusort_keys::{Distribution, KeyOrder, KeyType, Options, Random};
use gpusort_workload::{draw_words, stable_order};

/// One run of a test.
#[derive(Debug, Clone, Copy)]
pub struct Case {
    pub len: usize,
    pub pattern: Pattern,
    pub seed: u64,
}

impl Test {
    /// Smallest first. The last size comes again with other keys, which shows a remembered answer,
    /// and then with those same keys, which may show a race.
    pub fn cases(&self, most_keys: usize) -> Vec<Case> {
        let random = Random::new(crate::digest(&self.name)).fork(self.seed.into());
        let sizes = self.sizes.0.iter().filter(|&&len| len <= most_keys);
        let grid =
            sizes.flat_map(|&len| self.distributions.iter().map(move |&pattern| (len, pattern)));
        let mut cases: Vec<Case> = (1..)
            .zip(grid)
            .map(|(index, (len, pattern))| Case { len, pattern, seed: random.word(index) })
            .collect();
        let again = cases.last().map(|&last| Case { seed: random.word(0), ..last });
        cases.extend(again.into_iter().chain(again));
        cases
    }
}

/// The bits of some keys, and of their values if there are any.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Input {
    pub keys: Vec<u64>,
    pub values: Vec<u64>,
}

impl Input {
    /// Values are distinct, unlike their keys, and in no order, so that sorting by them is not stable.
    pub fn new(entry: Entry, keys: Vec<u64>) -> Self {
        const READABLE: u64 = 101;
        let len = if entry == Entry::Pairs { keys.len() as u64 } else { 0 };
        let (step, modulus) =
            if len <= READABLE { (37, READABLE) } else { (2_654_435_761, 1 << 32) };
        Self { values: (0..len).map(|index| (index * step + 75) % modulus).collect(), keys }
    }

    pub fn generate(assignment: &Assignment, case: Case) -> Self {
        let key = assignment.entry.key();
        let distribution =
            if let Pattern::Drawn(drawn) = case.pattern { drawn } else { Distribution::Bits };
        let mut keys = draw_words(distribution, key, case.len, case.seed);
        if key.is_float() && !assignment.nans {
            // Clearing a bit of the exponent leaves a number.
            keys.iter_mut()
                .filter(|bits| real(**bits).is_nan())
                .for_each(|bits| *bits &= !(1 << 30));
        }
        if let Some(range) = assignment.key_range {
            squeeze(&mut keys, key, range);
        }
        if case.pattern == Pattern::Extremes {
            let (extremes, random) = (extremes(assignment), Random::new(case.seed).fork(2));
            for (index, bits) in (0..).zip(&mut keys) {
                *bits = *extremes
                    .get(random.below(index, 2 * extremes.len() as u64) as usize)
                    .unwrap_or(bits);
            }
        }
        Self::new(assignment.entry, keys)
    }

    /// Reads keys as feedback writes them: separated by commas.
    pub fn parse(entry: Entry, text: &str) -> Result<Self, String> {
        let key = entry.key();
        let read = |word: &str| {
            let nan = word
                .strip_prefix("NaN(0x")
                .and_then(|rest| u64::from_str_radix(rest.strip_suffix(')')?, 16).ok());
            let bits = if key.is_float() {
                nan.or(word.parse().ok().map(bits_of))
            } else {
                word.parse().ok()
            };
            bits.filter(|&bits| bits <= key.mask())
                .ok_or_else(|| format!("{word:?} is not a {key} key"))
        };
        Ok(Self::new(entry, text.split(',').map(str::trim).map(read).collect::<Result<_, _>>()?))
    }

    /// The stable sort, with floats as `total_cmp` has them.
    pub fn sorted(&self, key: KeyType) -> Self {
        let codes = self.keys.iter().map(|&bits| code(key, bits)).collect();
        let order = stable_order(codes, &[0, self.keys.len()]);
        let gather =
            |column: &[u64]| order.iter().filter_map(|&at| column.get(at).copied()).collect();
        Self { keys: gather(&self.keys), values: gather(&self.values) }
    }
}

/// A number whose order is the key's.
pub fn code(key: KeyType, bits: u64) -> u64 {
    if key.is_float() {
        KeyOrder::new(key, Options::default()).encode(bits as u32).into()
    } else {
        bits
    }
}

pub fn real(bits: u64) -> f32 {
    f32::from_bits(bits as u32)
}

pub fn bits_of(real: f32) -> u64 {
    real.to_bits().into()
}

/// The smallest and the largest key that an assignment has, NaNs apart.
pub fn key_ends(assignment: &Assignment) -> [u64; 2] {
    let key = assignment.entry.key();
    match assignment.key_range {
        Some([Number::Whole(low), Number::Whole(high)]) if !key.is_float() => [low, high],
        Some(ends) => ends.map(|end| bits_of(end.real() as f32)),
        None if key.is_float() => [f32::NEG_INFINITY, f32::INFINITY].map(bits_of),
        None => [0, key.mask()],
    }
}

fn extremes(assignment: &Assignment) -> Vec<u64> {
    let (key, [low, high]) = (assignment.entry.key(), key_ends(assignment));
    let mut keys = if key.is_float() {
        let positive = [0.0, f32::from_bits(1), f32::MIN_POSITIVE, f32::MAX];
        positive.into_iter().flat_map(|real| [real, -real]).map(bits_of).collect()
    } else {
        vec![1, key.top_bit() - 1, key.top_bit(), high.saturating_sub(1)]
    };
    keys.retain(|&bits| (code(key, low)..=code(key, high)).contains(&code(key, bits)));
    keys.extend([low, high, high]);
    keys.extend([f32::NAN, -f32::NAN].map(bits_of).into_iter().filter(|_| assignment.nans));
    keys
}

/// Maps keys that do not all lie in `range` onto it, keeping their order.
fn squeeze(keys: &mut [u64], key: KeyType, range: [Number; 2]) {
    if let (false, [Number::Whole(low), Number::Whole(high)]) = (key.is_float(), range) {
        let (least, most) = keys
            .iter()
            .fold((u64::MAX, 0), |(least, most), &bits| (least.min(bits), most.max(bits)));
        if least < low || most > high {
            let scale = |bits: u64| {
                u128::from(bits - least) * u128::from(high - low) / u128::from(most - least).max(1)
            };
            keys.iter_mut().for_each(|bits| *bits = low + scale(*bits) as u64);
        }
        return;
    }
    let [low, high] = range.map(Number::real);
    let finite = |bits: u64| f64::from(real(bits).clamp(f32::MIN, f32::MAX));
    let (least, most) = keys.iter().fold((f64::MAX, f64::MIN), |(least, most), &bits| {
        (least.min(finite(bits)), most.max(finite(bits)))
    });
    if least < low || most > high {
        let share = |bits| if most > least { (finite(bits) - least) / (most - least) } else { 0.5 };
        keys.iter_mut()
            .for_each(|bits| *bits = bits_of((low + share(*bits) * (high - low)).min(high) as f32));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn inputs(settings: &str) -> Vec<Input> {
        let assignment = Assignment::parse(&format!("version = 1\n{settings}")).unwrap();
        let cases = assignment.tests.iter().flat_map(|test| test.cases(5000));
        cases.map(|case| Input::generate(&assignment, case)).collect()
    }

    fn keys(settings: &str) -> Vec<u64> {
        inputs(settings).into_iter().flat_map(|input| input.keys).collect()
    }

    #[test]
    fn presets_have_infinities_and_no_nans() {
        let reals: Vec<f32> = keys("entry = 'f32'").into_iter().map(real).collect();
        assert!(reals.contains(&f32::INFINITY) && reals.contains(&f32::NEG_INFINITY));
        assert!(!reals.iter().any(|real| real.is_nan()));
        assert!(keys("entry = 'f32'\nnans = true").into_iter().any(|bits| real(bits).is_nan()));
    }

    #[test]
    fn keys_stay_in_their_range_and_reach_its_ends() {
        let whole = keys("entry = 'u64-host'\nkey_range = [10, 999]");
        assert_eq!((whole.iter().min(), whole.iter().max()), (Some(&10), Some(&999)));
        let mut reals: Vec<f32> =
            keys("entry = 'f32'\nkey_range = [-3, -0.1]").into_iter().map(real).collect();
        reals.sort_by(f32::total_cmp);
        assert_eq!((reals[0], reals[reals.len() - 1]), (-3.0, -0.1));
    }

    #[test]
    fn values_are_distinct_and_written_keys_read_back() {
        for mut input in inputs("entry = 'pairs'") {
            input.values.sort_unstable();
            input.values.dedup();
            assert_eq!(input.values.len(), input.keys.len());
        }
        for input in inputs("entry = 'f32'\nnans = true") {
            let words: Vec<_> = input.keys.iter().map(|&bits| KeyType::F32.display(bits)).collect();
            assert_eq!(Input::parse(Entry::F32, &words.join(",")), Ok(input));
        }
        assert!(Input::parse(Entry::U32, "1,4294967296").unwrap_err().contains("not a u32 key"));
    }
}
