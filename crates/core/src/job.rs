//! What a sort's implementation is handed, and the reusable memory behind it.

use crate::{Columns, Result, Segments, Side, SortOrder, Task};
use gpusort_device::{Buffer, Device, SliceMut, Stream};
use gpusort_keys::ValueType;
use std::ops::Range;

/// Device memory that sorts reuse. It grows on demand and never shrinks, so sorting the same task
/// again allocates nothing. Use it on one stream at a time.
#[derive(Default)]
pub struct Scratch {
    /// A copy of keys that the caller wants left alone.
    pub(crate) own_keys: Growing,
    pub(crate) memory: JobMemory,
}

/// The part of the scratch that an algorithm can ask for.
#[derive(Default)]
pub(crate) struct JobMemory {
    spare: Growing,
    workspace: Growing,
}

impl Scratch {
    /// The bytes that it holds now.
    pub fn bytes(&self) -> usize {
        [&self.own_keys, &self.memory.spare, &self.memory.workspace]
            .iter()
            .filter_map(|part| part.0.as_ref())
            .map(|buffer| buffer.slice().len())
            .sum()
    }

    /// This many of its bytes, with unspecified contents, for work that is no [`Job`].
    #[doc(hidden)]
    pub fn workspace(&mut self, device: &Device, bytes: usize) -> Result<SliceMut<'_, u8>> {
        self.memory.workspace.first(device, bytes)
    }
}

/// A buffer that is replaced whenever it is too short.
#[derive(Default)]
pub(crate) struct Growing(Option<Buffer<u8>>);

impl Growing {
    /// Its first `bytes`, with unspecified contents.
    pub fn first(&mut self, device: &Device, bytes: usize) -> Result<SliceMut<'_, u8>> {
        // A buffer that will not do is freed before its successor is allocated.
        let kept = self.0.take().filter(|buffer| {
            buffer.slice().len() >= bytes && buffer.slice().check_on(device).is_ok()
        });
        let buffer = kept.map_or_else(|| device.alloc(bytes), Ok)?;
        Ok(self.0.insert(buffer).slice_mut().range(0..bytes)?)
    }
}

/// Divides a workspace into parts.
#[derive(Debug, Clone, Default)]
pub struct Layout(usize);

impl Layout {
    /// Each part starts on a memory transaction of its own.
    const ALIGNMENT: usize = 256;

    /// Adds a part, and gives its place.
    pub fn add(&mut self, bytes: usize) -> Range<usize> {
        let start = self.0.next_multiple_of(Self::ALIGNMENT);
        self.0 = start + bytes;
        start..self.0
    }

    /// The size of all parts together.
    pub fn bytes(&self) -> usize {
        self.0
    }
}

/// One call of a sort. Its arguments are checked, and it has at least one key.
pub struct Job<'a> {
    pub(crate) stream: &'a Stream,
    pub(crate) len: usize,
    pub(crate) order: SortOrder<'a>,
    pub(crate) value: ValueType,
    pub(crate) input: Columns<'a>,
    pub(crate) spare: Option<Columns<'a>>,
    pub(crate) end: Option<Side>,
    pub(crate) segments: Option<&'a Segments>,
    pub(crate) memory: &'a mut JobMemory,
}

/// The memory of a sort that moves keys between two sets of arrays.
#[non_exhaustive]
pub struct Memory<'a> {
    /// The caller's arrays.
    pub input: Columns<'a>,
    /// As large as the input; contents unspecified.
    pub spare: Columns<'a>,
    /// Contents unspecified.
    pub workspace: SliceMut<'a, u8>,
}

impl<'a> Job<'a> {
    /// Where to queue the work.
    pub fn stream(&self) -> &'a Stream {
        self.stream
    }

    /// What to do.
    pub fn task(&self) -> Task {
        let SortOrder::BuiltIn(key, options) = self.order else {
            unreachable!("a sort that takes comparators asks for the order, and not the task")
        };
        Task::new(self.len, key, self.value, options)
    }

    /// The number of keys, their order and what travels with them. Unlike a task, this can have a comparator.
    #[doc(hidden)]
    pub fn order(&self) -> (usize, SortOrder<'a>, ValueType) {
        (self.len, self.order, self.value)
    }

    /// The side on which the result needs no further copy.
    #[doc(hidden)]
    pub fn best_side(&self) -> Side {
        self.end.unwrap_or(Side::Input)
    }

    /// The segments to sort, unless it is the whole array.
    pub fn segments(&self) -> Option<&'a Segments> {
        self.segments
    }

    /// The caller's arrays, for a sort that needs nothing else.
    pub fn input(&mut self) -> Columns<'_> {
        self.input.reborrow()
    }

    /// The caller's arrays, and a workspace of this size with unspecified contents.
    pub fn with_workspace(&mut self, bytes: usize) -> Result<(Columns<'_>, SliceMut<'_, u8>)> {
        Ok((self.input.reborrow(), self.memory.workspace.first(self.stream.device(), bytes)?))
    }

    /// The caller's arrays, spare ones (on loan, or else from the scratch) and a workspace.
    pub fn with_spare(&mut self, workspace_bytes: usize) -> Result<Memory<'_>> {
        let device = self.stream.device();
        let spare = match &mut self.spare {
            Some(lent) => lent.reborrow(),
            None => {
                let mut layout = Layout::default();
                let [keys, values] = [self.order.key_bytes(), self.value.bytes()]
                    .map(|bytes| layout.add(self.len * bytes));
                let (front, back) =
                    self.memory.spare.first(device, layout.bytes())?.split_at(values.start)?;
                Columns {
                    keys: front.range(keys)?,
                    values: (self.value != ValueType::None).then_some(back),
                }
            }
        };
        let workspace = self.memory.workspace.first(device, workspace_bytes)?;
        Ok(Memory { input: self.input.reborrow(), spare, workspace })
    }
}
