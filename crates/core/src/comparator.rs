//! An order that a caller wrote in CUDA C++, and the program that is built around it.

use crate::{Error, Result};
use gpusort_device::Program;
use gpusort_keys::Random;
use std::alloc::Layout;

/// A tile of 128 keys of this size, with values, fits every GPU's shared memory.
const LARGEST_KEY_BYTES: usize = 256;

/// What a `Comparator<T>` holds: its text, and of `T` only the size and alignment.
#[derive(Debug, Clone)]
pub struct ComparatorSource {
    /// The key's type in C++.
    pub type_name: String,
    /// Any types and functions that the expression needs.
    pub definitions: String,
    /// Whether `a` goes before `b`.
    pub expression: String,
    /// The key's size and alignment in Rust.
    pub key: Layout,
}

impl ComparatorSource {
    /// Refuses a key that is empty or too large.
    pub fn check(&self) -> Result<()> {
        match self.key.size() {
            1..=LARGEST_KEY_BYTES => Ok(()),
            bytes => Err(Error::Invalid(format!(
                "a key has 1 to {LARGEST_KEY_BYTES} bytes, not {bytes}; sort the fields that decide the order, with indices as values"
            ))),
        }
    }

    /// A hash of the text, which is the same in every process.
    pub fn digest(&self) -> u64 {
        let text = [&*self.type_name, &self.definitions, &self.expression].join("\0");
        text.bytes().fold(0, |digest, byte| Random::new(digest).word(byte.into()))
    }

    /// The kernels at `path`, with this order as their `goes_before`. The caller's names get a namespace
    /// of their own, the caller's macros do not meet the kernels', and the caller's lines keep their numbers.
    pub fn program(&self, path: &'static str) -> Result<Program> {
        self.check()?;
        let (bytes, alignment) = (self.key.size(), self.key.align());
        let Self { type_name, definitions, expression, .. } = self;
        let forget: String =
            macros_of(definitions).map(|name| format!("#undef {name}\n")).collect();
        let prelude = format!(
            r#"#include "merge/own_key.cuh"
namespace own {{
#line 1 "definitions"
{definitions}
#line 1 "type"
using OwnKey = {type_name};
static_assert(sizeof(OwnKey) == {bytes}, "the Rust type has {bytes} bytes, and the C++ type does not");
static_assert(alignof(OwnKey) <= {alignment}, "the C++ type needs more than the Rust type's alignment of {alignment}");
__device__ __forceinline__ auto own_order([[maybe_unused]] const OwnKey& a, [[maybe_unused]] const OwnKey& b) {{ return
#line 1 "expression"
{expression}
; }}
const OwnKey& own_key();
char own_is_bool(bool);
template <class Other> long long own_is_bool(Other);
#line 1 "expression"
static_assert(sizeof(own_is_bool(own_order(own_key(), own_key()))) == 1, "the order must give a bool, true if a goes before b: write a < b, and not a - b");
}}
{forget}#define OWN_KEY own::OwnKey
__device__ __forceinline__ bool goes_before(const OWN_KEY& a, const OWN_KEY& b) {{ return own::own_order(a, b); }}"#
        );
        let program = Program::with_prelude("the comparator", &prelude, path)?;
        Ok(program.define("KEY_BYTES", bytes as u32))
    }
}

/// The names that `text` may define as macros.
fn macros_of(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(|line| {
        let rest = line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("define")?;
        rest.trim_start()
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .next()
            .filter(|name| !name.is_empty())
    })
}
