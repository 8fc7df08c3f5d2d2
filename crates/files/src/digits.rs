//! Numbers in text at their full precision, which may be more than a float's.

use gpusort_keys::KeyType;
use std::cmp::Ordering;
use std::fmt::Write;

/// A number's digits without the zeros at either end, and the power of ten that follows the first.
fn significant(number: &str) -> (impl Iterator<Item = u8> + Clone, i128) {
    let (mantissa, exponent) = match number.bytes().rposition(|byte| byte | 0x20 == b'e') {
        Some(at) => (&number[..at], &number[at + 1..]),
        None => (number, "0"),
    };
    let mantissa = mantissa.trim_start_matches(['+', '-']);
    let is_zero = |c| c == '0' || c == '.';
    let (point, first) =
        (mantissa.find('.').unwrap_or(mantissa.len()), mantissa.find(|c| !is_zero(c)));
    let place = first.map_or(0, |first| point as i128 - first as i128 - i128::from(first < point));
    let digits = mantissa.trim_matches(is_zero).bytes().filter(u8::is_ascii_digit);
    (digits, exponent.parse::<i128>().unwrap_or(0).saturating_add(place))
}

/// Whether another number with as few digits as `number` could have the same `bits` in this type of float.
pub fn may_be_rounded(number: &str, key: KeyType, bits: u64) -> bool {
    // A subnormal float has fewer digits, down to none. A decimal digit takes 3.32 bits.
    let is_tiny = (bits & !key.top_bit()) >> key.fraction_bits() == 0;
    let held = if is_tiny { 0 } else { key.fraction_bits() as usize * 100 / 332 };
    number.len() > held && significant(number).0.count() > held
}

/// How programs print floats so that they read back: in the fewest digits, or in those of `%.17g`, NumPy's `%.18e` or `%.9g`.
/// If all of a column's numbers are their floats in one of these forms, the floats lose nothing.
pub const PRINTED_DIGITS: [Option<usize>; 4] = [None, Some(17), Some(19), Some(9)];

/// Whether `number` is the float with these `bits`, printed with so many `digits`. It overwrites `room`.
pub fn is_printed(
    number: &str,
    key: KeyType,
    bits: u64,
    digits: Option<usize>,
    room: &mut String,
) -> bool {
    let (short, mut shortest) = (key.short_float(bits), ryu::Buffer::new());
    let float = short.map_or(f64::from_bits(bits), f64::from);
    if let Some(verdict) = digits.and_then(|digits| is_nearest(number, float, digits)) {
        return verdict;
    }
    let printed = match (digits, short) {
        (None, Some(short)) => shortest.format(short),
        (None, None) => shortest.format(float),
        (Some(digits), _) => {
            room.clear();
            let _ = write!(room, "{float:.*e}", digits - 1);
            room
        }
    };
    compare(number, printed).is_eq()
}

/// The same without printing, which is slow: whether `number` is within half a unit in its last place of `float`, once
/// it is padded to so many `digits`. None for numbers too large or too small to work that out in 128 bits.
fn is_nearest(number: &str, float: f64, digits: usize) -> Option<bool> {
    let (mut whole, mut count, mut tens, mut is_fraction) = (0u64, 0, 0i32, false);
    for (at, byte) in number.bytes().enumerate() {
        match byte {
            b'0'..=b'9' => {
                whole = whole.checked_mul(10)?.checked_add((byte - b'0').into())?;
                (count, tens) = (count + usize::from(whole > 0), tens - i32::from(is_fraction));
            }
            b'.' => is_fraction = true,
            b'e' | b'E' => {
                tens = tens.checked_add(number[at + 1..].parse().ok()?)?;
                break;
            }
            _ => {}
        }
    }
    let padding = digits.checked_sub(count).filter(|_| float.is_normal())? as u32;
    let (whole, places) =
        (u128::from(whole) * 10u128.pow(padding), padding.checked_add_signed(tens.checked_neg()?)?);
    // The float times 10^places is `scaled` over 2^shift.
    let (mantissa, exponent) =
        (float.to_bits() & ((1 << 52) - 1) | 1 << 52, (float.to_bits() >> 52 & 0x7FF) as u32);
    let scaled = u128::from(mantissa) * u128::from(5u64.checked_pow(places)?);
    let shift = 1075u32.checked_sub(exponent + places).filter(|shift| (1..128).contains(shift))?;
    Some(whole.checked_mul(1 << shift)?.abs_diff(scaled) <= 1 << (shift - 1))
}

/// The order of two numbers that round to the same float.
pub fn compare(a: &str, b: &str) -> Ordering {
    if a == b {
        return Ordering::Equal;
    }
    let [(sign, (digits, exponent)), (other_sign, (other_digits, other_exponent))] =
        [a, b].map(|number| {
            let parts = significant(number);
            let sign = i8::from(parts.0.clone().next().is_some());
            (if number.starts_with('-') { -sign } else { sign }, parts)
        });
    let magnitudes = exponent.cmp(&other_exponent).then_with(|| digits.cmp(other_digits));
    sign.cmp(&other_sign).then(match sign {
        0 => Ordering::Equal,
        1 => magnitudes,
        _ => magnitudes.reverse(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_printed_float_is_told_from_its_neighbours() {
        for float in (1..2000).map(|index| f64::from(index).sqrt() * 10f64.powi(index % 40 - 20)) {
            for digits in [17, 19] {
                let printed = format!("{float:.*e}", digits - 1);
                let (mantissa, exponent) = printed.split_once('e').unwrap();
                let last = (mantissa.as_bytes()[digits] - b'0' + 2) % 10;
                let other = format!("{}{last}e{exponent}", &mantissa[..digits]);
                let fits = |number| {
                    is_printed(
                        number,
                        KeyType::F64,
                        float.to_bits(),
                        Some(digits),
                        &mut String::new(),
                    )
                };
                assert!(fits(&printed) && !fits(&other), "{printed} and {other}");
            }
        }
    }

    #[test]
    fn the_spelling_of_a_number_does_not_count() {
        let rising: [&[&str]; 7] = [
            &["-10.5"],
            &["-4e-500", "-0.04E-498"],
            &["0", "-0.0", "0e9"],
            &["0.1", "+.10", "1e-1"],
            &["0.10000000000000001"],
            &["100", "1e2", "00100.00", "0.001e5"],
            &["100.01"],
        ];
        for (a_rank, equal) in rising.iter().enumerate() {
            for (b_rank, others) in rising.iter().enumerate() {
                for (a, b) in equal.iter().flat_map(|a| others.iter().map(move |b| (a, b))) {
                    assert_eq!(compare(a, b), a_rank.cmp(&b_rank), "{a} and {b}");
                }
            }
        }
    }
}
