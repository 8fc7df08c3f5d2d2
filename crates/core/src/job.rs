//! What a sort's implementation is handed, and the reusable memory behind it.

use crate::{Columns, Data, Result, Segments, Task};
use gpusort_device::{Buffer, Device, SliceMut, Stream};
use gpusort_keys::ValueType;
use std::ops::Range;

/// Device memory that sorts reuse. It grows on demand and never shrinks, so sorting the same task
/// again allocates nothing. Use it on one stream at a time.
#[derive(Default)]
pub struct Scratch {
    spare: Growing,
    workspace: Growing,
}

impl Scratch {
    /// The bytes that it holds now.
    pub fn bytes(&self) -> usize {
        [&self.spare, &self.workspace]
            .iter()
            .filter_map(|part| part.0.as_ref())
            .map(|buffer| buffer.slice().len())
            .sum()
    }

    /// This many of its bytes, with unspecified contents, for work that is no [`Job`].
    #[doc(hidden)]
    pub fn workspace(&mut self, device: &Device, bytes: usize) -> Result<SliceMut<'_, u8>> {
        self.workspace.first(device, bytes)
    }
}

#[derive(Default)]
struct Growing(Option<Buffer<u8>>);

impl Growing {
    fn first(&mut self, device: &Device, bytes: usize) -> Result<SliceMut<'_, u8>> {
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
    pub(crate) task: Task,
    pub(crate) data: Data<'a>,
    pub(crate) scratch: &'a mut Scratch,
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
        self.task
    }

    /// The segments to sort, unless it is the whole array.
    pub fn segments(&self) -> Option<&'a Segments> {
        self.data.segments
    }

    /// The caller's arrays, for a sort that needs nothing else.
    pub fn input(&mut self) -> Columns<'_> {
        self.data.input.reborrow()
    }

    /// The caller's arrays, and a workspace of this size with unspecified contents.
    pub fn with_workspace(&mut self, bytes: usize) -> Result<(Columns<'_>, SliceMut<'_, u8>)> {
        Ok((self.data.input.reborrow(), self.scratch.workspace.first(self.stream.device(), bytes)?))
    }

    /// The caller's arrays, spare ones (on loan, or else from the scratch) and a workspace.
    pub fn with_spare(&mut self, workspace_bytes: usize) -> Result<Memory<'_>> {
        let device = self.stream.device();
        let spare = match &mut self.data.spare {
            Some(lent) => lent.reborrow(),
            None => {
                let mut layout = Layout::default();
                let [keys, values] = [self.task.key.bytes(), self.task.value.bytes()]
                    .map(|bytes| layout.add(self.task.len * bytes));
                let (front, back) =
                    self.scratch.spare.first(device, layout.bytes())?.split_at(values.start)?;
                Columns {
                    keys: front.range(keys)?,
                    values: (self.task.value != ValueType::None).then_some(back),
                }
            }
        };
        let workspace = self.scratch.workspace.first(device, workspace_bytes)?;
        Ok(Memory { input: self.data.input.reborrow(), spare, workspace })
    }
}
