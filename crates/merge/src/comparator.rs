//! The merge sort under an order that the caller writes in CUDA C++.

use crate::passes::Passes;
use crate::tuning::{self, Merging};
use bytemuck::Pod;
use gpusort_core::{Error, Layout, Result, Scratch, Side};
use gpusort_device::{Program, Properties, SliceMut, Stream};
use gpusort_keys::{Key, Random};
use std::marker::PhantomData;

/// A tile of 128 keys of this size, with values, fits every GPU's shared memory.
const LARGEST_KEY_BYTES: usize = 256;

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

/// An order of your own over keys of type `T`, for `gpusort::Sorter` and the sharded sort.
///
/// The order is CUDA C++ that gives a `bool`: whether `a` goes before `b`. It is compiled on first use, and an
/// error has the compiler's message. It can use CUDA's mathematical functions and `int32_t` and its
/// kin, and no headers. It runs as it is written, beyond Rust's checks, and on the emulator in your own
/// process: it must touch nothing but `a` and `b`, and must not come from someone you do not trust.
///
/// It must be a strict weak order. If it is not, the sort still ends and stays within its arrays, but
/// **keys may be lost** and others doubled. `a < b` is no such order once there is a NaN: write
/// `a < b || (isnan(b) && !isnan(a))`, which puts NaNs last.
#[derive(Debug, Clone)]
pub struct Comparator<T> {
    type_name: String,
    definitions: String,
    expression: String,
    keys: PhantomData<fn(T)>,
}

impl<K: Key> Comparator<K> {
    /// An expression in the keys `a` and `b`, such as `a % 10 < b % 10`.
    pub fn expression(expression: &str) -> Self {
        Self::of_struct(&K::TYPE.cpp_name(), "", expression)
    }

    /// The `__device__` function `name` of two keys, which `definitions` defines.
    pub fn function(name: &str, definitions: &str) -> Self {
        Self::of_struct(&K::TYPE.cpp_name(), definitions, &format!("{name}(a, b)"))
    }
}

impl<T: Pod> Comparator<T> {
    /// An order over a `#[repr(C)]` struct of up to 256 bytes. `definitions` has its twin in C++, named
    /// `type_name`, and any `__device__` functions that the `expression` calls.
    pub fn of_struct(type_name: &str, definitions: &str, expression: &str) -> Self {
        Self {
            type_name: type_name.into(),
            definitions: definitions.into(),
            expression: expression.into(),
            keys: PhantomData,
        }
    }

    /// Queues a sort of `keys`, in the memory of the stream's device. Once it has run for the same length
    /// with the same scratch, it neither allocates nor waits.
    #[doc(hidden)]
    pub fn sort(&self, stream: &Stream, keys: SliceMut<T>, scratch: &mut Scratch) -> Result<()> {
        self.queue::<u32>(stream, keys, None, None, scratch)
    }

    /// The same, with a value of 4 or 8 bytes for each key.
    #[doc(hidden)]
    pub fn sort_pairs<V: Pod>(
        &self,
        stream: &Stream,
        keys: SliceMut<T>,
        values: SliceMut<V>,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let counts = (keys.slice().len(), values.slice().len());
        match size_of::<V>() {
            4 | 8 if counts.0 != counts.1 => {
                Err(Error::UnequalLengths { keys: counts.0, values: counts.1 })
            }
            4 => self.queue(stream, keys, Some(values.cast::<u32>()?), None, scratch),
            8 => self.queue(stream, keys, Some(values.cast::<u64>()?), None, scratch),
            bytes => Err(Error::Invalid(format!(
                "values have 4 or 8 bytes, not {bytes}; make them a field of the key"
            ))),
        }
    }

    /// Like [`sort`](Self::sort), through a `spare` array of the same length, and ending on the side `end`.
    #[doc(hidden)]
    pub fn sort_with_spare(
        &self,
        stream: &Stream,
        keys: SliceMut<T>,
        spare: SliceMut<T>,
        end: Side,
        scratch: &mut Scratch,
    ) -> Result<()> {
        spare.slice().check_on(stream.device())?;
        let spare = spare.slice().range(0..keys.slice().len())?.address();
        self.queue::<u32>(stream, keys, None, Some((spare, end)), scratch)
    }

    /// The same in every process that has the same text.
    #[doc(hidden)]
    pub fn digest(&self) -> u64 {
        let text = [&*self.type_name, &self.definitions, &self.expression].join("\0");
        text.bytes().fold(0, |digest, byte| Random::new(digest).word(byte.into()))
    }

    /// `lent` is the address of spare keys, and where the result should end.
    fn queue<V: Pod>(
        &self,
        stream: &Stream,
        keys: SliceMut<T>,
        values: Option<SliceMut<V>>,
        lent: Option<(u64, Side)>,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let (device, len) = (stream.device(), keys.slice().len());
        let (keys, values) = (keys.slice(), values.as_ref().map(SliceMut::slice));
        keys.check_on(device)?;
        values.map_or(Ok(()), |values| values.check_on(device))?;
        let value_bytes = values.map_or(0, |_| size_of::<V>());
        let (program, tuning) = self.sorting(device.properties(), len, value_bytes)?;
        let module = device.module(&program)?;

        let mut layout = Layout::default();
        let own_spare = [lent.map_or(size_of::<T>(), |_| 0), value_bytes]
            .map(|bytes| layout.add(len * bytes).start as u64);
        let passes = Passes::new(len, size_of::<T>(), tuning, &mut layout);
        let workspace = scratch.workspace(device, layout.bytes())?.slice().address();
        let input = [keys.address(), values.map_or(0, |values| values.address())];
        let (spare, end) = lent.unwrap_or((workspace + own_spare[0], Side::Input));
        let arrays = [input, [spare, workspace + own_spare[1]]];
        // SAFETY: the program asserts that its key has the layout of `T`, and the rest was laid out for it.
        unsafe { passes.launch(stream, &module, arrays, end, workspace, [0; 2]) }
    }

    fn sorting(
        &self,
        gpu: &Properties,
        len: usize,
        value_bytes: usize,
    ) -> Result<(Program, Merging)> {
        let program = self.program(crate::merge::SOURCE, value_bytes)?;
        let tuning = tuning::merging(gpu, len, size_of::<T>() + value_bytes, false);
        Ok((tuning.shape(program), tuning))
    }

    /// The kernels at `path` under this order. The caller's names get a namespace of their own, the
    /// caller's macros do not meet the kernels', and the caller's lines have their own numbers.
    #[doc(hidden)]
    pub fn program(&self, path: &'static str, value_bytes: usize) -> Result<Program> {
        let (bytes, alignment) = (size_of::<T>(), align_of::<T>());
        if !(1..=LARGEST_KEY_BYTES).contains(&bytes) {
            return Err(Error::Invalid(format!(
                "a key has 1 to {LARGEST_KEY_BYTES} bytes, not {bytes}; sort the fields that decide the order, with indices as values"
            )));
        }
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
        Ok(program.define("KEY_BYTES", bytes as u32).define("VALUE_BYTES", value_bytes as u32))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use gpusort_device::Emulation;
    use gpusort_device::toolchain::Nvrtc;

    #[test]
    #[ignore = "needs NVRTC"]
    fn nvrtc_compiles_a_struct_and_names_a_mistake() {
        let compile = |expression, gpu: Emulation| {
            let point =
                "#define ITEMS 0\n#define TILE\nstruct Point { float x, y; int32_t WAYS; };";
            let (order, gpu) =
                (Comparator::<[u32; 3]>::of_struct("Point", point, expression), gpu.properties());
            Nvrtc::find(None)
                .unwrap()
                .compile(&order.sorting(&gpu, 1, 8).unwrap().0, gpu.architecture)
        };
        compile("hypotf(a.x, a.y) < hypotf(b.x, b.y)", Emulation::H100).unwrap();
        let message = compile("a.z < b.x", Emulation::T4).unwrap_err().to_string();
        assert!(
            message.contains("expression(1)") && message.contains("no member \"z\""),
            "{message}"
        );
    }
}
