//! PTX's types and state spaces.

use crate::real::Format;

/// The type that an instruction reads its operands as.
///
/// Every value is held in 64 bits. Those above the type's own may hold anything, so an operation
/// that depends on them calls [`extend`](Self::extend) first.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Type {
    pub bits: u32,
    pub is_signed: bool,
    /// A float's. `f16x2` and `bf16x2` have twice the bits of their format.
    pub format: Option<Format>,
}

impl Type {
    pub const U32: Self = Self::unsigned(32);
    pub const U64: Self = Self::unsigned(64);

    pub const fn unsigned(bits: u32) -> Self {
        Self { bits, is_signed: false, format: None }
    }

    pub fn named(name: &str) -> Option<Self> {
        let float = |bits, format| Self { format: Some(format), ..Self::unsigned(bits) };
        Some(match name {
            "pred" => Self::unsigned(1),
            "b8" | "u8" | "b16" | "u16" | "b32" | "u32" | "b64" | "u64" | "b128" => {
                Self::unsigned(name[1..].parse().ok()?)
            }
            "s8" | "s16" | "s32" | "s64" => {
                Self { is_signed: true, ..Self::unsigned(name[1..].parse().ok()?) }
            }
            "f16" => float(16, Format::F16),
            "f16x2" => float(32, Format::F16),
            "bf16" => float(16, Format::BF16),
            "bf16x2" => float(32, Format::BF16),
            "f32" => float(32, Format::F32),
            "f64" => float(64, Format::F64),
            _ => return None,
        })
    }

    pub fn bytes(self) -> u32 {
        self.bits.div_ceil(8)
    }

    /// All of its bits.
    pub fn mask(self) -> u64 {
        low_bits(self.bits.into())
    }

    /// The value in 64 bits: with its sign extended if it has one, and with zeros above it if not.
    #[inline]
    pub fn extend(self, value: u64) -> u64 {
        let sign = u64::from(self.is_signed) << ((self.bits - 1) % 64);
        ((value & self.mask()) ^ sign).wrapping_sub(sign)
    }

    /// An unsigned number that compares as the integer `value` does.
    #[inline]
    pub fn rank(self, value: u64) -> u64 {
        (value & self.mask()) ^ u64::from(self.is_signed) << ((self.bits - 1) % 64)
    }

    /// The integer that `value` stands for.
    #[inline]
    pub fn integer(self, value: u64) -> i128 {
        let value = self.extend(value);
        if self.is_signed { (value as i64).into() } else { value.into() }
    }

    /// The nearest integer that the type can hold.
    pub fn saturate(self, integer: i128) -> u64 {
        let largest = i128::from(self.mask() >> u32::from(self.is_signed));
        integer.clamp(if self.is_signed { -largest - 1 } else { 0 }, largest) as u64
    }
}

/// A word with its lowest `count` bits set.
#[inline]
pub fn low_bits(count: u64) -> u64 {
    if count >= 64 { u64::MAX } else { (1 << count) - 1 }
}

/// A kind of memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Space {
    /// Whichever the address lies in.
    Generic,
    Global,
    Constant,
    Shared,
    Local,
    Parameter,
}

impl Space {
    /// A block's shared memory, a thread's stack and a kernel's parameters each have a window of this
    /// many addresses. The windows lie below 2^32 and do not overlap, so an address is the same in its
    /// own space as in the generic one.
    pub const WINDOW: u64 = 1 << 24;
    pub const SHARED: u64 = Self::WINDOW;
    /// A GPU keeps the first KiB of a block's shared memory for itself.
    pub const FIRST_SHARED: u64 = Self::SHARED + 1024;
    pub const LOCAL: u64 = 2 * Self::WINDOW;
    pub const PARAMETERS: u64 = 3 * Self::WINDOW;
    /// A function's address is this plus its number.
    pub const FUNCTIONS: u64 = 4 * Self::WINDOW;

    pub fn named(name: &str) -> Option<Self> {
        Some(match name.split("::").next()? {
            "global" => Self::Global,
            "const" => Self::Constant,
            "shared" => Self::Shared,
            "local" => Self::Local,
            "param" => Self::Parameter,
            _ => return None,
        })
    }

    /// The space that an address lies in.
    #[inline]
    pub fn of(address: u64) -> Self {
        match address & !(Self::WINDOW - 1) {
            Self::SHARED => Self::Shared,
            Self::LOCAL => Self::Local,
            Self::PARAMETERS => Self::Parameter,
            _ => Self::Global,
        }
    }

    /// Whether an instruction for this space can use an address that lies in `actual`. A device function's
    /// parameters are on the stack, and constants in global memory.
    #[inline]
    pub fn includes(self, actual: Self) -> bool {
        self == actual
            || matches!(
                (self, actual),
                (Self::Generic, _)
                    | (Self::Parameter, Self::Local)
                    | (Self::Constant, Self::Global)
            )
    }

    /// The bits that count in an address of this space, which may come from a 32-bit register.
    pub fn address_mask(self) -> u64 {
        if matches!(self, Self::Shared | Self::Local) { u32::MAX.into() } else { u64::MAX }
    }
}
