//! One input on one device, with the arrays in which sorts work on it.

use crate::arrays::Arrays;
use gpusort_core::request::Origin;
use gpusort_core::{Family, GpuSort, Result, Scratch, Segments, Side, Task};
use gpusort_device::Stream;
use gpusort_workload::Reference;
use std::sync::Arc;

pub struct Loaded {
    pub reference: Arc<Reference>,
    pub original: Arrays,
    pub work: Arrays,
    spare: Arrays,
    segments: Option<Segments>,
    /// Where the last run left its result.
    result: Side,
    pub scratch: Scratch,
}

/// Whether the positions of an argsort are made within the timed span. A peer, which can only sort pairs, finds
/// them filled in, and so does the copy.
fn numbers_itself(sort: &dyn GpuSort, task: &Task) -> bool {
    task.is_argsort && !matches!(sort.info().family, Family::Peer | Family::Floor)
}

impl Loaded {
    pub fn new(stream: &Stream, reference: Arc<Reference>) -> Result<Self> {
        let input = &reference.input;
        let arrays = || Arrays::new(stream, input.task, 0, 0);
        let (mut original, work, spare) = (arrays()?, arrays()?, arrays()?);
        original.upload(stream, input.views())?;
        let (segments, scratch) = (input.segments(stream)?, Scratch::default());
        Ok(Self { reference, original, work, spare, segments, result: Side::Input, scratch })
    }

    /// Readies the arrays for a run of `sort`. They lose any earlier answer.
    pub fn restore(&mut self, stream: &Stream, sort: &dyn GpuSort) -> Result<()> {
        self.spare.poison(stream)?;
        self.original.columns()?.copy_to(stream, self.work.columns()?)?;
        if numbers_itself(sort, &self.task()) {
            self.work.poison_values(stream)?;
        }
        Ok(())
    }

    pub fn task(&self) -> Task {
        self.reference.input.task
    }

    pub fn sort(&mut self, stream: &Stream, sort: &dyn GpuSort) -> Result<()> {
        let task = self.task();
        let data = self.work.data_with(Some(&mut self.spare), self.segments.as_ref())?;
        let mut request = data.into_request(task.options);
        if numbers_itself(sort, &task) {
            request.beside = request.beside.into_positions(Origin::Segment);
        }
        self.result = request.run(sort, stream, &mut self.scratch)?;
        Ok(())
    }

    pub fn result(&self) -> &Arrays {
        if self.result == Side::Input { &self.work } else { &self.spare }
    }
}
