//! Lengths as people write them: `2^16..2^24`, `1000`, `500k`, `4M`, `2^22+611`.

use crate::{Error, Result};

/// No machine holds more keys than this, and sizes in bytes stay far from overflow.
const LARGEST: u128 = 1 << 48;

/// Reads a comma-separated list of sizes and ranges, and gives them in ascending order, once each.
/// A range doubles from its start and includes both ends. `k`, `M` and `G` are powers of 1000.
pub fn parse_sizes(text: &str) -> Result<Vec<usize>> {
    let mut sizes = Vec::new();
    for part in text.split(',').map(str::trim) {
        let invalid = |cause: &str| Error::Invalid(format!("{part:?} {cause}"));
        let (first, last) =
            part.split_once("..=").or(part.split_once("..")).unwrap_or((part, part));
        let (first, last) = (size(first).map_err(invalid)?, size(last).map_err(invalid)?);
        if first > last {
            return Err(invalid("runs backwards; put the smaller size first"));
        }
        sizes.extend(
            std::iter::successors(Some(first), |size| size.checked_mul(2))
                .take_while(|&size| size < last),
        );
        sizes.push(last);
    }
    sizes.sort_unstable();
    sizes.dedup();
    Ok(sizes)
}

const NOT_A_SIZE: &str = "is not a size; write sizes like 1000, 500k, 4M, 2^22+611 or 2^16..2^24";
const TOO_LARGE: &str = "is more keys than any memory holds";

fn size(text: &str) -> std::result::Result<usize, &'static str> {
    let sum = match (text.split_once('+'), text.split_once('-')) {
        (Some((a, b)), None) => term(a)? + term(b)?,
        (None, Some((a, b))) => term(a)?.saturating_sub(term(b)?),
        _ => term(text)?,
    };
    if sum == 0 {
        return Err("has no keys to time; sizes start at 1");
    }
    usize::try_from(sum).map_err(|_| TOO_LARGE)
}

fn term(text: &str) -> std::result::Result<u128, &'static str> {
    let text = text.trim();
    let value = if let Some((base, exponent)) = text.split_once('^') {
        let (base, exponent) = (whole(base)?, whole(exponent)?);
        u32::try_from(exponent).ok().and_then(|exponent| base.checked_pow(exponent))
    } else {
        let units = [(['k', 'K'], 3), (['m', 'M'], 6), (['g', 'G'], 9)];
        let with_unit = units
            .into_iter()
            .find_map(|(letters, zeros)| Some((text.strip_suffix(letters)?, zeros)));
        let (number, zeros) = with_unit.unwrap_or((text, 0));
        let (integer, fraction) = number.trim_end().split_once('.').unwrap_or((number, ""));
        // `1.000` may mean one or a thousand, so a fraction needs a unit to make it whole.
        let zeros = usize::checked_sub(zeros, fraction.len()).ok_or(NOT_A_SIZE)?;
        whole(&format!("{integer}{fraction}"))?.checked_mul(10u128.pow(zeros as u32))
    };
    value.filter(|&value| value <= LARGEST).ok_or(TOO_LARGE)
}

fn whole(text: &str) -> std::result::Result<u128, &'static str> {
    let digits = text.trim().replace('_', "");
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(NOT_A_SIZE);
    }
    digits.parse().map_err(|_| TOO_LARGE)
}

/// The shortest way to write `len` that [`parse_sizes`] reads back.
pub fn format_size(len: usize) -> String {
    const NEAR: usize = 1000;
    if len >= 16 && len.is_power_of_two() {
        return format!("2^{}", len.ilog2());
    }
    for (unit, letter) in [(1_000_000_000, 'G'), (1_000_000, 'M'), (1000, 'k')] {
        if len >= unit && len.is_multiple_of(unit) {
            return format!("{}{letter}", len / unit);
        }
    }
    match len.checked_ilog2().filter(|bits| (16..63).contains(bits)) {
        Some(bits) if len - (1 << bits) < NEAR => format!("2^{bits}+{}", len - (1 << bits)),
        Some(bits) if (2 << bits) - len < NEAR => format!("2^{}-{}", bits + 1, (2 << bits) - len),
        _ => len.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn lists_and_ranges() {
        assert_eq!(parse_sizes("2^4..2^6").unwrap(), [16, 32, 64]);
        assert_eq!(parse_sizes("100..=500, 200").unwrap(), [100, 200, 400, 500]);
        assert_eq!(
            parse_sizes("4M,1000,500k,2^22+611").unwrap(),
            [1000, 500_000, 4_000_000, 4_194_915]
        );
        assert_eq!(
            parse_sizes("1.5M, 2^32-43, 10^3, 1_024").unwrap(),
            [1000, 1024, 1_500_000, (1 << 32) - 43]
        );
    }

    #[test]
    fn each_refusal_names_its_cause() {
        let refusals = [
            ("runs backwards", &["2^24..2^16"][..]),
            ("more keys than any memory", &["2^99", "2^999999999999", "1..2^64", &"9".repeat(50)]),
            ("no keys", &["0", "5-9", "0..8"]),
            (
                "not a size",
                &["many", "", "1,,2", "-5", "1.000", "1.2345k", "2^", "1..2..3", "1+2+3", "k"],
            ),
        ];
        for (cause, texts) in refusals {
            for text in texts {
                let message = parse_sizes(text).unwrap_err().to_string();
                assert!(message.contains(cause), "{text}: {message}");
            }
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn written_sizes_read_back(bits in 0..40u32, offset in -1500..1500isize, round in 1..5000usize) {
            for len in [(1usize << bits).saturating_add_signed(offset).max(1), round * 1000] {
                prop_assert_eq!(parse_sizes(&format_size(len)).unwrap(), [len]);
            }
        }
    }
}
