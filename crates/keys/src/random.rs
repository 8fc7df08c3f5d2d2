//! A counter-based generator: any draw can be made alone, so threads need share no state.

/// A seeded stream of random words (SplitMix64), the same on every machine.
#[derive(Debug, Clone, Copy)]
pub struct Random(u64);

impl Random {
    /// The stream for this seed.
    pub fn new(seed: u64) -> Self {
        Self(Self(seed).word(0))
    }

    /// The word at `index`. Distinct indices give distinct words.
    #[inline]
    pub fn word(self, index: u64) -> u64 {
        let x = self.0.wrapping_add(index.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15));
        let x = (x ^ (x >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let x = (x ^ (x >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        x ^ (x >> 31)
    }

    /// The word at `index`, scaled to `0..bound`.
    #[inline]
    pub fn below(self, index: u64, bound: u64) -> u64 {
        ((u128::from(self.word(index)) * u128::from(bound)) >> 64) as u64
    }

    /// An independent stream.
    #[inline]
    #[must_use]
    pub fn fork(self, index: u64) -> Self {
        Self(self.word(index))
    }

    /// The word at `index`, scaled to `[0, 1)`.
    #[inline]
    pub(crate) fn unit(self, index: u64) -> f64 {
        (self.word(index) >> 11) as f64 / (1u64 << 53) as f64
    }

    /// A standard normal draw, by Box and Muller's method. `libm` rounds alike everywhere.
    pub(crate) fn normal(self) -> f64 {
        let radius = libm::sqrt(-2.0 * libm::log(1.0 - self.unit(0)));
        radius * libm::cos(std::f64::consts::TAU * self.unit(1))
    }
}
