//! What a sort's implementation is handed.

use crate::scratch::JobMemory;
use crate::{Columns, Numbering, Result, Segments, Side, SortOrder, Task};
use gpusort_device::{SliceMut, Stream};
use gpusort_keys::ValueType;
use std::ops::Range;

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
    /// For an argsort by a sort that makes positions, and for bare keys that a sort reads out of place.
    pub(crate) numbering: Option<Numbering>,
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
        let is_argsort = self.numbering.is_some() && self.value != ValueType::None;
        Task::new(self.len, key, self.value, options).with_argsort(is_argsort)
    }

    /// Whether the keys are read from an array that the sort leaves as it is.
    #[doc(hidden)]
    pub fn is_out_of_place(&self) -> bool {
        self.numbering().source != self.input.addresses()[0]
    }

    /// For a sort that [makes positions](crate::GpuSort::makes_positions) or
    /// [sorts out of place](crate::GpuSort::sorts_out_of_place): where the keys are read, and how they are
    /// numbered if the task is an argsort.
    #[doc(hidden)]
    pub fn numbering(&self) -> Numbering {
        self.numbering.unwrap_or(Numbering::of_keys_at(self.input.addresses()[0]))
    }

    /// The job of sorting one of the segments as an array of its own, which starts below 2^32.
    #[doc(hidden)]
    pub fn part(&mut self, keys: Range<usize>) -> Result<Job<'_>> {
        let sizes = [self.order.key_bytes(), self.value.bytes()];
        let numbering = self.numbering.map(|whole| Numbering {
            source: whole.source + (keys.start * sizes[0]) as u64,
            first: if whole.is_per_segment == 0 { keys.start as u32 } else { 0 },
            ..whole
        });
        let spare = self.spare.as_mut().map(|spare| spare.reborrow().range(&keys, sizes));
        Ok(Job {
            stream: self.stream,
            len: keys.len(),
            order: self.order,
            value: self.value,
            input: self.input.reborrow().range(&keys, sizes)?,
            spare: spare.transpose()?,
            end: Some(Side::Input),
            segments: None,
            numbering,
            memory: self.memory,
        })
    }

    /// Given the side on which a sort has left its result, copies that to the side on which it must end,
    /// and gives that side.
    #[doc(hidden)]
    pub fn settle(&mut self, landed: Side) -> Result<Side> {
        let (stream, wanted) = (self.stream, self.end.unwrap_or(landed));
        if wanted != landed {
            // A sort that has used both sides has allocated them.
            let (input, device) = (&mut self.input, stream.device());
            let spare = self.memory.spare.columns_unless_lent(&mut self.spare, input, device)?;
            let input = input.reborrow();
            let (from, to) = if landed == Side::Input { (input, spare) } else { (spare, input) };
            from.copy_to(stream, to)?;
        }
        Ok(wanted)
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
}
