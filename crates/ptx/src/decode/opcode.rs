//! An opcode's modifiers.

use crate::code::Cost;
use crate::real::Rounding;
use crate::types::{Space, Type};

/// `add.sat.s32` is the name `add`, the type `s32` and the modifier `sat`.
///
/// A modifier is taken once it is understood. One that is left makes the instruction unknown, so that none is
/// ever ignored by accident.
pub struct Opcode<'a> {
    pub name: &'a str,
    pub types: Vec<Type>,
    modifiers: Vec<&'a str>,
}

impl<'a> Opcode<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut parts = text.split('.');
        let name = parts.next().unwrap_or_default();
        let types = parts.clone().filter_map(Type::named).collect();
        Self { name, types, modifiers: parts.filter(|part| Type::named(part).is_none()).collect() }
    }

    pub fn is_understood(&self) -> bool {
        self.modifiers.is_empty()
    }

    /// Takes the first modifier that `meaning` knows.
    pub fn take<T>(&mut self, meaning: impl Fn(&'a str) -> Option<T>) -> Option<T> {
        let place = self.modifiers.iter().position(|modifier| meaning(modifier).is_some())?;
        meaning(self.modifiers.remove(place))
    }

    /// Takes the first modifier that is among `words`, which have spaces between them.
    pub fn one_of(&mut self, words: &str) -> Option<&'a str> {
        self.take(|modifier| words.split(' ').any(|word| word == modifier).then_some(modifier))
    }

    pub fn has(&mut self, word: &str) -> bool {
        self.one_of(word).is_some()
    }

    /// Takes every one of `words`, which change no result.
    pub fn ignore(&mut self, words: &str) {
        while self.has(words) {}
    }

    /// Takes the hints to the caches, and the scope. The machine has one memory, which all threads see at once.
    pub fn ignore_caching(&mut self) {
        self.ignore("weak nc ca cg cs lu cv wb wt L1 L2 cta cluster gpu sys");
        self.modifiers
            .retain(|modifier| !modifier.starts_with("L1::") && !modifier.starts_with("L2::"));
    }

    pub fn space(&mut self) -> Space {
        self.take(Space::named).unwrap_or(Space::Generic)
    }

    /// `suffix` is `i` for rounding to a whole number, and otherwise empty.
    pub fn rounding(&mut self, suffix: &str) -> Option<Rounding> {
        self.take(|modifier| match modifier.strip_suffix(suffix)? {
            "rn" => Some(Rounding::Nearest),
            "rz" => Some(Rounding::Zero),
            "rm" => Some(Rounding::Down),
            "rp" => Some(Rounding::Up),
            _ => None,
        })
    }

    /// A GPU's registers have 32 bits, and it has no instruction that divides.
    pub fn cost(mut self) -> Cost {
        let is_float = self.types.iter().any(|of| of.format.is_some());
        let words = if self.types.first().is_some_and(|of| of.bits >= 64) { 2 } else { 1 };
        let is_parameter = self.has("param");
        let slots = match self.name {
            "mov" | "cvta" => 0,
            "cvt" if !is_float => 0,
            "ld" | "st" if is_parameter => 0,
            "ld" | "st" | "atom" | "red" => 1,
            "div" | "rem" => 20 * words * words,
            "cvt" | "popc" | "clz" | "bfind" | "brev" => 4 * words,
            "sqrt" | "rsqrt" | "rcp" | "lg2" | "ex2" | "sin" | "cos" => 4 * words * words,
            _ => words,
        };
        Cost { slots, is_read_only: self.has("nc") }
    }

    /// Its first type, if that fits a register.
    pub fn main_type(&self) -> Option<Type> {
        self.types.first().copied().filter(|of| of.bits <= 64)
    }
}
