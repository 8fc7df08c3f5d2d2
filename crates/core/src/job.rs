//! What a sort's implementation is handed.

use crate::scratch::JobMemory;
use crate::{Columns, Result, Segments, Side, SortOrder, Task};
use gpusort_device::{SliceMut, Stream};
use gpusort_keys::ValueType;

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

    /// The number of keys, their order and what travels with them. Unlike a task, this can have a
    /// comparator, and then it can have no keys.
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
        let spare = self.memory.spare.columns_unless_lent(&mut self.spare, &self.input, device)?;
        let workspace = self.memory.workspace.first(device, workspace_bytes)?;
        Ok(Memory { input: self.input.reborrow(), spare, workspace })
    }

    /// The input and the spare arrays. Once a sort has used both, this allocates nothing.
    pub(crate) fn both_sides(&mut self) -> Result<(Columns<'_>, Columns<'_>)> {
        let device = self.stream.device();
        let spare = self.memory.spare.columns_unless_lent(&mut self.spare, &self.input, device)?;
        Ok((self.input.reborrow(), spare))
    }
}
