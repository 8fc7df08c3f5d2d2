//! The scheduler's random choices.

/// A linear congruential generator.
pub struct Dice(u64);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(seed.wrapping_mul(0x9E37_79B9_7F4A_7C15))
    }

    #[inline]
    pub fn below(&mut self, bound: u32) -> u32 {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (((self.0 >> 32) * u64::from(bound)) >> 32) as u32
    }

    /// One of the set bits of `mask`, which has some.
    #[inline]
    pub fn pick_bit(&mut self, mask: u32) -> usize {
        let start = self.below(32);
        ((mask.rotate_right(start).trailing_zeros() + start) % 32) as usize
    }
}
