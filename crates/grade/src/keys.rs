//! Keys of any type as words of bits: their order, their ranges, and fitting them into one.

use crate::assignment::Number;
use gpusort_keys::{KeyType, Random};

/// The smallest and the largest key, NaNs apart.
pub type Ends = [u64; 2];

/// A number whose order is the key's, with floats as `total_cmp` has them.
pub fn code(key: KeyType, bits: u64) -> u64 {
    match () {
        () if key.is_float() && bits & key.top_bit() != 0 => bits ^ key.mask(),
        () if key.is_signed() => bits ^ key.top_bit(),
        () => bits,
    }
}

fn of_code(key: KeyType, own: u64) -> u64 {
    if key.is_float() && own & key.top_bit() == 0 { own ^ key.mask() } else { own ^ code(key, 0) }
}

/// The value of a float.
pub fn real(key: KeyType, bits: u64) -> f64 {
    key.short_float(bits).map_or(f64::from_bits(bits), f64::from)
}

/// The key that is nearest to a number.
pub fn nearest(key: KeyType, number: f64) -> u64 {
    key.float_bits(number).unwrap_or(number as i64 as u64 & key.mask())
}

fn of_whole(key: KeyType, whole: i128) -> Option<u64> {
    let lowest = if key.is_signed() { -i128::from(key.top_bit()) } else { 0 };
    (lowest..=lowest + i128::from(key.mask())).contains(&whole).then_some(whole as u64 & key.mask())
}

/// Reads a key as [`KeyType::display`] writes it.
pub fn parse(key: KeyType, word: &str) -> Option<u64> {
    let nan = word
        .strip_prefix("NaN(0x")
        .and_then(|rest| u64::from_str_radix(rest.strip_suffix(')')?, 16).ok());
    match key {
        KeyType::F32 => nan.or(word.parse().ok().map(|real: f32| real.to_bits().into())),
        _ if key.is_float() => nan.or_else(|| key.float_bits(word.parse().ok()?)),
        _ => of_whole(key, word.parse().ok()?),
    }
    .filter(|&bits| bits <= key.mask())
}

pub fn whole_range(key: KeyType) -> Ends {
    match () {
        () if key.is_float() => [key.infinity() | key.top_bit(), key.infinity()],
        () if key.is_signed() => [key.top_bit(), key.top_bit() - 1],
        () => [0, key.mask()],
    }
}

/// None unless both are finite keys, the smaller first.
pub fn range_of(key: KeyType, ends: [Number; 2]) -> Option<Ends> {
    let [low, high] = ends.map(|end| match key.float_bits(end.real()) {
        Some(bits) => real(key, bits).is_finite().then_some(bits),
        None => of_whole(key, end.whole()?),
    });
    Some([low?, high?]).filter(|&[low, high]| code(key, low) <= code(key, high))
}

pub fn is_within(key: KeyType, bits: u64, [low, high]: Ends) -> bool {
    (code(key, low)..=code(key, high)).contains(&code(key, bits))
}

/// The part of `ends` from 1 to just below `2^bits`, or all of it if that is little or nothing.
pub fn narrowed(key: KeyType, ends: Ends, bits: u32) -> Ends {
    let usable = if key.is_float() { key.fraction_bits() } else { key.bits() - 1 };
    let largest = (1u64 << bits.min(usable)) - 2;
    let own = [1, largest].map(|whole| key.float_bits(whole as f64).unwrap_or(whole));
    let order = |bits: &u64| code(key, *bits);
    let both = [
        std::cmp::max_by_key(ends[0], own[0], order),
        std::cmp::min_by_key(ends[1], own[1], order),
    ];
    let is_roomy = order(&both[0]) < order(&both[1])
        && (key.is_float() || order(&both[1]) - order(&both[0]) > 16);
    if is_roomy { both } else { ends }
}

/// The ends of a range, and the keys in it that lie around zero and the top bit.
pub fn extremes(key: KeyType, ends: Ends) -> Vec<u64> {
    let mut keys = if key.is_float() {
        let positive = [0, 1, 1 << key.fraction_bits(), key.infinity() - 1];
        positive.into_iter().flat_map(|bits| [bits, bits | key.top_bit()]).collect()
    } else {
        let below_highest = of_code(key, code(key, ends[1]).saturating_sub(1));
        let middle = [key.top_bit() - 1, key.top_bit()].map(|middle| of_code(key, middle));
        vec![1, middle[0], middle[1], below_highest]
    };
    keys.retain(|&bits| is_within(key, bits, ends));
    keys.extend([ends[0], ends[1], ends[1]]);
    keys
}

/// Maps keys that do not all lie within `ends` onto them, keeping their order.
pub fn squeeze(keys: &mut [u64], key: KeyType, ends: Ends) {
    if !key.is_float() {
        let [low, high] = ends.map(|bits| code(key, bits));
        let codes = keys.iter().map(|&bits| code(key, bits));
        let (least, most) =
            codes.fold((u64::MAX, 0), |(least, most), own| (least.min(own), most.max(own)));
        if least < low || most > high {
            let scale = |own: u64| {
                u128::from(own - least) * u128::from(high - low) / u128::from(most - least).max(1)
            };
            keys.iter_mut()
                .for_each(|bits| *bits = of_code(key, low + scale(code(key, *bits)) as u64));
        }
        return;
    }
    let ([low, high], largest) = (ends.map(|bits| real(key, bits)), real(key, key.infinity() - 1));
    // Halves, so that no difference overflows.
    let half = |bits: u64| real(key, bits).clamp(-largest, largest) / 2.0;
    let (least, most) = keys.iter().fold((f64::MAX, f64::MIN), |(least, most), &bits| {
        (least.min(half(bits)), most.max(half(bits)))
    });
    if keys.iter().any(|&bits| !(low..=high).contains(&real(key, bits))) {
        let share = |bits| if most > least { (half(bits) - least) / (most - least) } else { 0.5 };
        let place = |share: f64| 2.0 * (low / 2.0 + share * (high / 2.0 - low / 2.0));
        keys.iter_mut().for_each(|bits| *bits = nearest(key, place(share(*bits)).clamp(low, high)));
    }
}

/// Replaces the keys by different ones in the same order, spread over `ends`, if there is room for them.
pub fn spread(keys: &mut [u64], key: KeyType, ends: Ends, random: Random) {
    let [low, high] = ends.map(|bits| code(key, bits));
    // The ends themselves are left to the tests of extreme keys.
    let step = (high - low).saturating_sub(1) / keys.len().max(1) as u64;
    let mut order = Vec::from_iter(0..keys.len());
    order.sort_by_key(|&index| (code(key, keys[index]), random.word(index as u64)));
    for (rank, index) in (0..).zip(order).filter(|_| step > 0) {
        let own = low + 1 + rank * step + random.below(rank, step);
        keys[index] = of_code(key, own);
    }
}
