//! The key and value types, at compile time and at run time.

use crate::named_enum;
use bytemuck::Pod;
use half::{bf16, f16};
use std::fmt::Debug;

named_enum!(
    /// The type of the keys in a buffer.
    KeyType, "key type", {
    U8 = "u8", U16 = "u16", U32 = "u32", U64 = "u64",
    I8 = "i8", I16 = "i16", I32 = "i32", I64 = "i64",
    F32 = "f32", F64 = "f64", F16 = "f16", Bf16 = "bf16",
});

/// The size of a key. Code that depends on it matches every variant, so a new size is a
/// compile error wherever it is not handled.
#[doc(hidden)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Width {
    One = 1,
    Two = 2,
    Four = 4,
    Eight = 8,
}

impl KeyType {
    /// The size of one key, for [`with_bits!`](crate::with_bits).
    #[doc(hidden)]
    pub const fn width(self) -> Width {
        match self {
            Self::U8 | Self::I8 => Width::One,
            Self::U16 | Self::I16 | Self::F16 | Self::Bf16 => Width::Two,
            Self::U32 | Self::I32 | Self::F32 => Width::Four,
            Self::U64 | Self::I64 | Self::F64 => Width::Eight,
        }
    }

    /// The size of one key.
    pub const fn bytes(self) -> usize {
        self.width() as usize
    }

    /// The number of bits in one key.
    pub const fn bits(self) -> u32 {
        self.bytes() as u32 * 8
    }

    /// Whether this is a floating-point type.
    pub const fn is_float(self) -> bool {
        self.fraction_bits() > 0
    }

    /// The bits of a float that lie below its exponent. An integer has none.
    #[doc(hidden)]
    pub const fn fraction_bits(self) -> u32 {
        match self {
            Self::F16 => f16::MANTISSA_DIGITS - 1,
            Self::Bf16 => bf16::MANTISSA_DIGITS - 1,
            Self::F32 => f32::MANTISSA_DIGITS - 1,
            Self::F64 => f64::MANTISSA_DIGITS - 1,
            _ => 0,
        }
    }

    /// The bits of a float's positive infinity. Larger magnitudes are NaNs.
    #[doc(hidden)]
    pub const fn infinity(self) -> u64 {
        self.top_bit() - (1 << self.fraction_bits())
    }

    /// The bits of a float's usual NaN.
    #[doc(hidden)]
    pub const fn quiet_nan(self) -> u64 {
        self.infinity() | 1 << self.fraction_bits() >> 1
    }

    /// One float for both zeros and one for all NaNs, which NumPy takes for equal. Other bits stay as they are.
    #[doc(hidden)]
    #[inline]
    pub const fn tied(self, bits: u64) -> u64 {
        match bits & !self.top_bit() {
            0 => 0,
            magnitude if magnitude > self.infinity() => self.quiet_nan(),
            _ => bits,
        }
    }

    /// The bits of the float of this type that is nearest to `x`. None for an integer type.
    #[doc(hidden)]
    #[inline]
    pub fn float_bits(self, x: f64) -> Option<u64> {
        match self {
            Self::F16 => Some(f16::from_f64_const(x).to_bits().into()),
            Self::Bf16 => Some(bf16::from_f64_const(x).to_bits().into()),
            Self::F32 => Some((x as f32).to_bits().into()),
            Self::F64 => Some(x.to_bits()),
            _ => None,
        }
    }

    /// The float with these bits, if it has no more than 32.
    #[doc(hidden)]
    #[inline]
    pub fn short_float(self, bits: u64) -> Option<f32> {
        match self {
            Self::F16 => Some(f16::from_bits(bits as u16).to_f32_const()),
            Self::Bf16 => Some(bf16::from_bits(bits as u16).to_f32_const()),
            Self::F32 => Some(f32::from_bits(bits as u32)),
            _ => None,
        }
    }

    /// Whether the top bit is a sign.
    pub const fn is_signed(self) -> bool {
        !matches!(self, Self::U8 | Self::U16 | Self::U32 | Self::U64)
    }

    /// A word with all of the key's bits set.
    #[doc(hidden)]
    pub const fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    /// A word with only the key's top bit set.
    #[doc(hidden)]
    pub const fn top_bit(self) -> u64 {
        1 << (self.bits() - 1)
    }

    /// Its name in C++.
    #[doc(hidden)]
    pub fn cpp_name(self) -> String {
        match self {
            Self::F16 => "__half".into(),
            Self::Bf16 => "__nv_bfloat16".into(),
            Self::F32 => "float".into(),
            Self::F64 => "double".into(),
            _ => format!("{}int{}_t", if self.is_signed() { "" } else { "u" }, self.bits()),
        }
    }

    /// Writes the key with these bits as a number. A NaN also shows its bits.
    #[doc(hidden)]
    pub fn display(self, bits: u64) -> String {
        let unused = 64 - self.bits();
        let text = match self.short_float(bits) {
            Some(float) => format!("{float:?}"),
            None if self.is_float() => format!("{:?}", f64::from_bits(bits)),
            None if self.is_signed() => ((bits << unused) as i64 >> unused).to_string(),
            None => bits.to_string(),
        };
        if text == "NaN" { format!("NaN({bits:#x})") } else { text }
    }
}

named_enum!(
    /// What travels with each key. Sorts only move values, so the size is all that matters.
    ValueType, "value type", {
    /// Keys only.
    None = "none",
    /// Any plain type of 4 bytes.
    U32 = "u32",
    /// Any plain type of 8 bytes.
    U64 = "u64",
    /// An argsort: each key's position in the input, as a `u32` that the sort makes. A task that is made
    /// with it has `U32` values.
    Index = "index",
});

/// The size of a value, as [`Width`] is of a key.
#[doc(hidden)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ValueWidth {
    None = 0,
    Four = 4,
    Eight = 8,
}

impl ValueType {
    /// The size of one value, as an enum that other crates can match in full.
    #[doc(hidden)]
    pub const fn width(self) -> ValueWidth {
        match self {
            Self::None => ValueWidth::None,
            Self::U32 | Self::Index => ValueWidth::Four,
            Self::U64 => ValueWidth::Eight,
        }
    }

    /// The size of one value; 0 for keys only.
    pub const fn bytes(self) -> usize {
        self.width() as usize
    }
}

mod sealed {
    pub trait Sealed {}
}

/// A type that can be sorted: the integers of 8 to 64 bits, `f32`, `f64`, and the `half` crate's `f16`
/// and `bf16`.
pub trait Key: sealed::Sealed + Pod + Debug + Send + Sync {
    /// The run-time name of this type.
    const TYPE: KeyType;
    /// The unsigned integer of the same size.
    type Bits: Bits;
}

/// An unsigned integer that holds the bits of a key or a value.
pub trait Bits: Key + Ord {
    /// The low bits of `word`.
    #[doc(hidden)]
    fn from_low_bits(word: u64) -> Self;
    /// These bits, extended with zeros.
    #[doc(hidden)]
    fn to_word(self) -> u64;
}

macro_rules! keys {
    ($($key:ty, $name:ident, $bits:ty;)*) => {$(
        impl sealed::Sealed for $key {}
        impl Key for $key {
            const TYPE: KeyType = KeyType::$name;
            type Bits = $bits;
        }
    )*};
}
keys! {
    u8, U8, u8; u16, U16, u16; u32, U32, u32; u64, U64, u64;
    i8, I8, u8; i16, I16, u16; i32, I32, u32; i64, I64, u64;
    f32, F32, u32; f64, F64, u64; f16, F16, u16; bf16, Bf16, u16;
}

macro_rules! bits {
    ($($bits:ty)*) => {$(
        impl Bits for $bits {
            #[inline]
            fn from_low_bits(word: u64) -> Self { word as Self }
            #[inline]
            fn to_word(self) -> u64 { self.into() }
        }
    )*};
}
bits!(u8 u16 u32 u64);

/// Evaluates `$body` with `$B` naming the unsigned integer that is as wide as the [`KeyType`] `$key`.
///
/// ```
/// use gpusort_keys::{KeyType, with_bits};
/// assert_eq!(with_bits!(KeyType::F32, B => B::BITS), 32);
/// ```
#[doc(hidden)]
#[macro_export]
macro_rules! with_bits {
    ($key:expr, $B:ident => $body:expr) => {
        $crate::with_bits!(@each $key, $B, $body, One u8, Two u16, Four u32, Eight u64)
    };
    (@each $key:expr, $B:ident, $body:expr, $($width:ident $bits:ty),*) => {
        match $crate::KeyType::width($key) {
            $($crate::Width::$width => {
                type $B = $bits;
                $body
            })*
        }
    };
}
