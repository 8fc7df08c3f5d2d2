//! Floating-point arithmetic in every format and rounding mode of PTX.
//!
//! Every format's values fit in an `f64`. An operation is done there, and also gives the sign of its
//! rounding error. The two together are enough to round correctly in any direction.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Format {
    exponent_bits: u32,
    fraction_bits: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rounding {
    Nearest,
    Zero,
    Down,
    Up,
}

/// The `f64` nearest to a result, and what must be added to it to give the result. Only the sign of the second
/// is used.
#[derive(Debug, Clone, Copy)]
pub struct Exact(pub f64, pub f64);

impl Format {
    pub const F16: Self = Self { exponent_bits: 5, fraction_bits: 10 };
    pub const BF16: Self = Self { exponent_bits: 8, fraction_bits: 7 };
    pub const F32: Self = Self { exponent_bits: 8, fraction_bits: 23 };
    pub const F64: Self = Self { exponent_bits: 11, fraction_bits: 52 };

    pub fn bits(self) -> u32 {
        1 + self.exponent_bits + self.fraction_bits
    }

    pub fn sign(self) -> u64 {
        1 << (self.bits() - 1)
    }

    fn infinity(self) -> u64 {
        self.sign() - (1 << self.fraction_bits)
    }

    /// The exponent of the smallest normal number.
    fn least_exponent(self) -> i32 {
        2 - (1 << (self.exponent_bits - 1))
    }

    pub fn is_subnormal(self, bits: u64) -> bool {
        bits & self.infinity() == 0 && bits & (self.sign() - 1) != 0
    }

    /// A zero of the same sign in place of a subnormal number.
    pub fn flush(self, bits: u64) -> u64 {
        if bits & self.infinity() == 0 { bits & self.sign() } else { bits }
    }

    #[inline]
    pub fn value(self, bits: u64) -> f64 {
        match self {
            Self::F64 => f64::from_bits(bits),
            Self::F32 => f32::from_bits(bits as u32).into(),
            Self::BF16 => f32::from_bits((bits as u32) << 16).into(),
            _ => half::f16::from_bits(bits as u16).into(),
        }
    }

    /// The bits of a result that is an `f32` already.
    #[inline]
    pub fn single(value: f32) -> u64 {
        if value.is_nan() { Self::F32.sign() - 1 } else { value.to_bits().into() }
    }

    /// The NaN with the sign of `nan`, and as much of its payload as fits.
    pub fn quiet_nan(self, nan: f64) -> u64 {
        let payload = (nan.to_bits() | 1 << 51) << 12 >> (64 - self.fraction_bits);
        ((nan.to_bits() >> 63) * self.sign()) | self.infinity() | payload
    }

    /// The bits of a result. A GPU gives one NaN for all, except in `f64`.
    pub fn round(self, Exact(value, error): Exact, rounding: Rounding) -> u64 {
        if self == Self::F32 && rounding == Rounding::Nearest && error == 0.0 {
            return Self::single(value as f32);
        }
        if value.is_nan() {
            return if self == Self::F64 { value.to_bits() | 1 << 51 } else { self.sign() - 1 };
        }
        let is_negative = value.is_sign_negative();
        let outward = if is_negative { -error } else { error };
        let is_away = rounding == if is_negative { Rounding::Down } else { Rounding::Up };
        let sign = if is_negative { self.sign() } else { 0 };
        let magnitude = value.abs().to_bits();
        if self == Self::F64 {
            return sign
                | match rounding {
                    Rounding::Nearest => magnitude,
                    _ if is_away => magnitude + u64::from(outward > 0.0),
                    _ => magnitude.saturating_sub(u64::from(outward < 0.0)),
                };
        }
        if value.is_infinite() {
            return sign | self.infinity();
        }
        // Rounding to odd first keeps the second rounding from being misled by the first.
        let odd = f64::from_bits(match () {
            () if outward > 0.0 => magnitude | 1,
            () if outward < 0.0 => magnitude.saturating_sub(1) | 1,
            () => magnitude,
        });
        let exponent = ((odd.to_bits() >> 52) as i32 - 1023).max(self.least_exponent());
        let steps = libm::scalbn(odd, self.fraction_bits as i32 - exponent);
        let (steps, largest) = match rounding {
            Rounding::Nearest => (steps.round_ties_even(), self.infinity()),
            _ if is_away => (steps.ceil(), self.infinity()),
            _ => (steps.floor(), self.infinity() - 1),
        };
        // The leading 1 of a normal number carries into the exponent.
        let below = ((exponent - self.least_exponent()) as u64) << self.fraction_bits;
        sign | (below + steps as u64).min(largest)
    }
}

impl Rounding {
    /// `value` as a whole number.
    pub fn whole(self, value: f64) -> f64 {
        match self {
            Self::Nearest => value.round_ties_even(),
            Self::Zero => value.trunc(),
            Self::Down => value.floor(),
            Self::Up => value.ceil(),
        }
    }
}

impl Exact {
    pub fn of(value: f64) -> Self {
        Self(value, 0.0)
    }

    pub fn integer(integer: i128) -> Self {
        let value = integer as f64;
        Self(value, (integer - value as i128) as f64)
    }

    /// An infinity that came from finite operands lies beyond the true result.
    fn from_operands(value: f64, error: f64, operands: &[f64]) -> Self {
        match value.is_finite() {
            true => Self(value, error),
            false if operands.iter().all(|operand| operand.is_finite()) => Self(value, -value),
            false => Self::of(value),
        }
    }

    pub fn sum(a: f64, b: f64, rounding: Rounding) -> Self {
        // Terms that cancel give -0 when rounding down.
        let sum = if rounding == Rounding::Down && a + b == 0.0 { -(-a - b) } else { a + b };
        let (large, small) = if a.abs() >= b.abs() { (a, b) } else { (b, a) };
        Self::from_operands(sum, small - (sum - large), &[a, b])
    }

    pub fn product(a: f64, b: f64) -> Self {
        // Without their exponents, the error of two factors cannot underflow.
        let ((a_fraction, a_exponent), (b_fraction, b_exponent)) = (libm::frexp(a), libm::frexp(b));
        let scaled = libm::scalbn(a * b, -a_exponent - b_exponent);
        Self::from_operands(a * b, a_fraction.mul_add(b_fraction, -scaled), &[a, b])
    }

    /// `a * b + c`, rounded once.
    pub fn fused(a: f64, b: f64, c: f64, rounding: Rounding) -> Self {
        let Self(product, product_error) = Self::product(a, b);
        let sum = Self::sum(product, c, rounding);
        if product_error == 0.0 {
            return sum;
        }
        let value = a.mul_add(b, c);
        let error = (sum.0 - value) + sum.1 + a.mul_add(b, -product);
        // Where that underflows or overflows, the product's own error decides.
        let error = if error == 0.0 && !product.is_normal() { product_error } else { error };
        Self::from_operands(value, error, &[a, b, c])
    }

    pub fn quotient(a: f64, b: f64) -> Self {
        if b == 0.0 || b.is_infinite() {
            return Self::of(a / b);
        }
        let ((a_fraction, a_exponent), (b_fraction, b_exponent)) = (libm::frexp(a), libm::frexp(b));
        let scaled = libm::scalbn(a / b, b_exponent - a_exponent);
        Self::from_operands(a / b, (-scaled).mul_add(b_fraction, a_fraction) / b_fraction, &[a])
    }

    pub fn root(a: f64) -> Self {
        let half_exponent = libm::frexp(a).1 / 2;
        let scaled = libm::scalbn(a.sqrt(), -half_exponent);
        let error = (-scaled).mul_add(scaled, libm::scalbn(a, -2 * half_exponent));
        Self::from_operands(a.sqrt(), error, &[a])
    }
}
