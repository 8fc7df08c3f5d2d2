//! Floating-point arithmetic.

use super::function::Builder;
use super::opcode::Opcode;
use crate::code::{Compute, Scalar, lanewise};
use crate::real::{Exact, Format, Rounding};
use crate::syntax::Operand;
use crate::types::{Type, low_bits};

/// How an instruction reads and writes floats.
#[derive(Clone, Copy)]
pub struct Mode {
    pub format: Format,
    pub rounding: Rounding,
    /// Whether subnormal numbers become zeros, both as operands and as results.
    pub flushes: bool,
    /// The result is held within these.
    pub limits: Option<[f64; 2]>,
}

impl Mode {
    pub fn plain(format: Format) -> Self {
        Self { format, rounding: Rounding::Nearest, flushes: false, limits: None }
    }

    pub fn of(format: Format, opcode: &mut Opcode) -> Self {
        let limits = opcode
            .one_of("sat relu")
            .map(|word| [0.0, if word == "sat" { 1.0 } else { f64::INFINITY }]);
        let rounding = opcode.rounding("").unwrap_or(Rounding::Nearest);
        Self { format, rounding, flushes: opcode.has("ftz"), limits }
    }

    #[inline]
    fn flush(self, bits: u64) -> u64 {
        if self.flushes { self.format.flush(bits) } else { bits }
    }

    #[inline]
    pub fn read(self, bits: u64) -> f64 {
        self.format.value(self.flush(bits))
    }

    pub fn write(self, exact: Exact) -> u64 {
        let exact = match self.limits {
            Some([_, high]) if exact.0.is_nan() && high.is_finite() => Exact::of(0.0),
            Some([low, _]) if exact.0 <= low => Exact::of(low),
            Some([_, high]) if exact.0 > high => Exact::of(high),
            _ => exact,
        };
        self.flush(self.format.round(exact, self.rounding))
    }

    /// The operation, on one number or on both halves of a pair such as `f16x2`.
    pub fn on_each(
        self,
        of: Type,
        operation: impl Fn([f64; 3]) -> Exact + Send + Sync + 'static,
    ) -> Scalar {
        let one = move |[a, b, c, _]: [u64; 4]| {
            self.write(operation([a, b, c].map(|bits| self.read(bits))))
        };
        if of.bits == self.format.bits() {
            return Box::new(one);
        }
        Box::new(move |pairs| one(pairs) & low_bits(16) | one(pairs.map(|pair| pair >> 16)) << 16)
    }
}

/// The smaller or the larger. -0 is below +0, and a number is preferred to a NaN unless `keeps_nan`.
fn extreme(a: f64, b: f64, wants_less: bool, keeps_nan: bool) -> f64 {
    match (a.is_nan(), b.is_nan()) {
        (false, false) if a.total_cmp(&b).is_lt() == wants_less => a,
        (true, false) if keeps_nan => a,
        (false, true) if !keeps_nan => a,
        _ => b,
    }
}

/// The commonest operations in the usual mode, for which the CPU's own arithmetic is right and much quicker.
fn native(name: &str, of: Type, mode: Mode) -> Option<(usize, Compute)> {
    macro_rules! operations {
        ($read:expr, $write:expr) => {{
            let (read, write) = ($read, $write);
            match name {
                "add" => (2, lanewise(move |[a, b, ..]| write(read(a) + read(b)))),
                "sub" => (2, lanewise(move |[a, b, ..]| write(read(a) - read(b)))),
                "mul" => (2, lanewise(move |[a, b, ..]| write(read(a) * read(b)))),
                "div" => (2, lanewise(move |[a, b, ..]| write(read(a) / read(b)))),
                "fma" => {
                    (3, lanewise(move |[a, b, c, _]| write(read(a).mul_add(read(b), read(c)))))
                }
                _ => return None,
            }
        }};
    }
    let is_usual = mode.rounding == Rounding::Nearest && !mode.flushes && mode.limits.is_none();
    Some(match of.format.filter(|_| is_usual)? {
        Format::F32 => operations!(|bits| f32::from_bits(bits as u32), Format::single),
        Format::F64 => operations!(f64::from_bits, f64::to_bits),
        _ => return None,
    })
}

impl Builder<'_, '_> {
    pub fn float(&mut self, opcode: &mut Opcode, operands: &[Operand]) -> Option<()> {
        let of = opcode.main_type()?;
        let mode = Mode::of(of.format?, opcode);
        let rounding = mode.rounding;
        // A GPU's approximations are within a few units of the last place. These are the nearest numbers.
        opcode.ignore("approx full");
        if let Some((count, compute)) = native(opcode.name, of, mode) {
            return self.apply(operands, of, count, compute);
        }
        let function =
            |function: fn(f64) -> f64| (1, mode.on_each(of, move |[a, ..]| Exact::of(function(a))));
        let (count, operation) = match opcode.name {
            "add" => (2, mode.on_each(of, move |[a, b, _]| Exact::sum(a, b, rounding))),
            "sub" => (
                2,
                mode.on_each(of, move |[a, b, _]| {
                    Exact::sum(a, if b.is_nan() { b } else { -b }, rounding)
                }),
            ),
            "mul" => (2, mode.on_each(of, |[a, b, _]| Exact::product(a, b))),
            "fma" | "mad" => {
                (3, mode.on_each(of, move |[a, b, c]| Exact::fused(a, b, c, rounding)))
            }
            "div" => (2, mode.on_each(of, |[a, b, _]| Exact::quotient(a, b))),
            "rcp" => (1, mode.on_each(of, |[a, ..]| Exact::quotient(1.0, a))),
            "sqrt" => (1, mode.on_each(of, |[a, ..]| Exact::root(a))),
            "min" | "max" => {
                let (wants_less, keeps_nan) = (opcode.name == "min", opcode.has("NaN"));
                (
                    2,
                    mode.on_each(of, move |[a, b, _]| {
                        Exact::of(extreme(a, b, wants_less, keeps_nan))
                    }),
                )
            }
            "copysign" => {
                let sign = mode.format.sign();
                (2, Box::new(move |[from, to, ..]: [u64; 4]| from & sign | to & !sign) as Scalar)
            }
            "abs" => function(|a| if a.is_nan() { a } else { a.abs() }),
            "neg" => function(|a| if a.is_nan() { a } else { -a }),
            "rsqrt" => function(|a| 1.0 / a.sqrt()),
            "sin" => function(libm::sin),
            "cos" => function(libm::cos),
            "tanh" => function(libm::tanh),
            "lg2" => function(libm::log2),
            "ex2" => function(libm::exp2),
            _ => return None,
        };
        self.apply(operands, of, count, lanewise(operation))
    }
}
