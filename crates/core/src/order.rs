//! The type of a sort's keys together with their order, as a value.

use crate::{ComparatorSource, Options, Result, Task};
use gpusort_device::Program;
use gpusort_keys::{KeyType, ValueType};
use std::alloc::Layout;

/// What the keys are, and which goes first.
#[derive(Debug, Clone, Copy)]
pub enum SortOrder<'a> {
    /// Numbers, in a direction, with their NaNs and bits treated as the options say.
    BuiltIn(KeyType, Options),
    /// Any plain type, by the caller's comparator.
    Comparator(&'a ComparatorSource),
}

impl SortOrder<'_> {
    /// The size and alignment of one key.
    pub fn key_layout(&self) -> Layout {
        match self {
            Self::BuiltIn(key, _) => gpusort_keys::with_bits!(*key, B => Layout::new::<B>()),
            Self::Comparator(comparator) => comparator.key,
        }
    }

    /// The size of one key.
    pub fn key_bytes(&self) -> usize {
        self.key_layout().size()
    }

    /// The kernels at `path` below `kernels/`, built for these keys and such values.
    pub fn program(&self, path: &'static str, value: ValueType) -> Result<Program> {
        match *self {
            Self::BuiltIn(key, options) => {
                Ok(Task::new(0, key, value, options).specialise(Program::built_in(path)))
            }
            Self::Comparator(comparator) => {
                Ok(comparator.program(path)?.define("VALUE_BYTES", value.bytes() as u32))
            }
        }
    }

    /// The bytes of the kernels' `KeyOrder` parameter. A comparator is compiled in, and needs none.
    pub fn kernel_argument(&self) -> [u64; 2] {
        match *self {
            Self::BuiltIn(key, options) => {
                gpusort_keys::KeyOrder::new(key, options).kernel_argument()
            }
            Self::Comparator(_) => [0; 2],
        }
    }
}

impl From<&Task> for SortOrder<'_> {
    fn from(task: &Task) -> Self {
        Self::BuiltIn(task.key, task.options)
    }
}

/// Two orders read the same only if they sort alike.
impl std::fmt::Display for SortOrder<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match *self {
            Self::BuiltIn(key, options) => {
                let task = Task::new(0, key, ValueType::None, options).to_string();
                f.write_str(task.trim_start_matches("0 "))
            }
            Self::Comparator(comparator) => write!(
                f,
                "{}-byte keys by the comparator {:016x}",
                comparator.key.size(),
                comparator.digest()
            ),
        }
    }
}
