//! The one description of a sort that every front end fills in, and the one function that runs it.
//!
//! Nothing here is generic, so it is compiled once for all types of key and value.

use crate::job::Job;
use crate::{Columns, Error, GpuSort, Result, Scratch, Segments, Side, SortOrder, Task};
use crate::{capability, positions};
use gpusort_device::{Device, Slice, SliceMut, Stream};
use gpusort_keys::ValueType;
use std::alloc::Layout as ElementLayout;

/// One sort of arrays in a device's memory.
#[derive(Debug)]
pub struct Request<'a> {
    /// The keys' bytes.
    pub keys: Keys<'a>,
    /// Their type and order.
    pub order: SortOrder<'a>,
    /// What is sorted along with them.
    pub beside: Beside<'a>,
    /// The runs that are each sorted on their own. None for the whole array.
    pub segments: Option<&'a Segments>,
    /// A second set of arrays on loan. Without one, the result ends in the first.
    pub spare: Option<Spare<'a>>,
}

/// Where the keys are, and whether they may be moved.
#[derive(Debug)]
pub enum Keys<'a> {
    /// The sort moves them.
    Writable(SliceMut<'a, u8>),
    /// They stay as they are. Only what lies beside them is put in order.
    ReadOnly(Slice<'a, u8>),
}

/// What lies beside the keys.
#[derive(Debug)]
pub enum Beside<'a> {
    /// The keys are alone.
    Nothing,
    /// Values, each of which moves with its key.
    Values(ValueType, SliceMut<'a, u8>),
    /// Room for where each sorted key was in the whole array, counting from 0. The sort fills it.
    Positions(ValueType, SliceMut<'a, u8>),
}

/// Arrays like the input's, which the sort may overwrite.
#[derive(Debug)]
pub struct Spare<'a> {
    /// The arrays.
    pub columns: Columns<'a>,
    /// Where the result must end. None leaves that to the algorithm, which can save a copy.
    pub end: Option<Side>,
}

impl<'a> Beside<'a> {
    /// Room for positions of `position_bytes`.
    pub fn positions(position_bytes: usize, array: SliceMut<'a, u8>) -> Result<Self> {
        let bits = 8 * position_bytes;
        let wrong = |_| Error::Invalid(format!("positions are u32 or u64, not u{bits}"));
        Ok(Self::Positions(value_type(position_bytes).map_err(wrong)?, array))
    }

    fn into_column(self) -> (ValueType, Option<SliceMut<'a, u8>>) {
        match self {
            Self::Nothing => (ValueType::None, None),
            Self::Values(value, array) | Self::Positions(value, array) => (value, Some(array)),
        }
    }
}

/// The type of values that have this many bytes.
pub fn value_type(bytes: usize) -> Result<ValueType> {
    match bytes {
        4 => Ok(ValueType::U32),
        8 => Ok(ValueType::U64),
        _ => Err(Error::Invalid(format!(
            "values have 4 or 8 bytes, not {bytes}; sort indices and gather by them"
        ))),
    }
}

/// The number of elements in `array`, which must be a whole, aligned array of them.
pub(crate) fn count(array: Slice<u8>, element: ElementLayout) -> Result<usize> {
    let (bytes, address, size) = (array.len(), array.address(), element.size());
    if bytes.is_multiple_of(size) && address.is_multiple_of(element.align() as u64) {
        return Ok(bytes / size);
    }
    Err(Error::Invalid(format!(
        "{bytes} bytes at {address:#x} are no aligned array of {size}-byte elements"
    )))
}

/// The number of values in `array`.
pub(crate) fn count_values(array: Slice<u8>, value: ValueType) -> Result<usize> {
    let element = ElementLayout::from_size_align(value.bytes(), value.bytes());
    let none = |_| Error::Invalid("values were given with the value type `none`".into());
    count(array, element.map_err(none)?)
}

impl<'a> Request<'a> {
    /// A sort of bare keys, in place and as one array.
    pub fn new(keys: SliceMut<'a, u8>, order: SortOrder<'a>) -> Self {
        let keys = Keys::Writable(keys);
        Self { keys, order, beside: Beside::Nothing, segments: None, spare: None }
    }

    /// Checks the request, queues it on `stream` with `algorithm`, and says where the result will lie.
    /// Keys that tie keep their order if the algorithm is stable.
    pub fn run(
        self,
        algorithm: &dyn GpuSort,
        stream: &Stream,
        scratch: &mut Scratch,
    ) -> Result<Side> {
        let len = self.check(algorithm, stream.device())?;
        let Self { keys, order, mut beside, segments, spare } = self;
        if stream.is_capturing()? {
            scratch.keep_for_a_graph();
        }
        let Scratch { own_keys, memory } = scratch;

        // Every algorithm sorts keys and values in place, so the other requests are put in that form.
        let keys = match keys {
            Keys::Writable(keys) => keys,
            Keys::ReadOnly(keys) => {
                let mut copy = own_keys.first(stream.device(), keys.len())?;
                stream.copy(keys, copy.reborrow())?;
                copy
            }
        };
        if let Beside::Positions(position, array) = &mut beside {
            positions::number(stream, *position, array.reborrow())?;
        }
        let (value, values) = beside.into_column();
        let end = spare.as_ref().map_or(Some(Side::Input), |spare| spare.end);
        let (input, spare) = (Columns::new(keys, values), spare.map(|spare| spare.columns));
        let mut job = Job { stream, len, order, value, input, spare, end, segments, memory };

        let landed = if has_work(order, len) { algorithm.run(&mut job)? } else { Side::Input };

        // Copy the result over if it lies on the wrong side.
        let wanted = end.unwrap_or(landed);
        if wanted != landed {
            let (input, spare) = job.both_sides()?;
            let (from, to) = if landed == Side::Input { (input, spare) } else { (spare, input) };
            from.copy_to(stream, to)?;
        }
        Ok(wanted)
    }

    /// Refuses a request whose parts do not fit each other, the algorithm or the device. Otherwise gives
    /// the number of keys.
    fn check(&self, algorithm: &dyn GpuSort, device: &Device) -> Result<usize> {
        if let SortOrder::Comparator(comparator) = self.order {
            comparator.check()?;
        }
        let keys = match &self.keys {
            Keys::Writable(keys) => keys.slice(),
            Keys::ReadOnly(keys) => *keys,
        };
        let len = count(keys, self.order.key_layout())?;
        let (value, values) = match &self.beside {
            Beside::Nothing if matches!(self.keys, Keys::ReadOnly(_)) => {
                return Err(Error::Invalid(
                    "the keys may not move, and nothing lies beside them".into(),
                ));
            }
            Beside::Nothing => (ValueType::None, None),
            Beside::Values(value, array) => match count_values(array.slice(), *value)? {
                values if values == len => (*value, Some(array.slice())),
                values => return Err(Error::UnequalLengths { keys: len, values }),
            },
            Beside::Positions(position, array) => {
                positions::check(len, *position, count_values(array.slice(), *position)?)?;
                (*position, Some(array.slice()))
            }
        };
        keys.check_on(device)?;
        values.map_or(Ok(()), |values| values.check_on(device))?;
        if let Some(Spare { columns, .. }) = &self.spare {
            let lent = [Some(columns.keys.slice()), columns.values.as_ref().map(SliceMut::slice)];
            if lent.map(|array| array.map(|array| array.len()))
                != [Some(keys.len()), values.map(|array| array.len())]
            {
                return Err(Error::Invalid("the spare arrays are not as long as the input".into()));
            }
            lent.iter().flatten().try_for_each(|array| array.check_on(device))?;
        }
        if let Some(segments) = self.segments {
            segments.check_len(len)?;
            segments.check_on(device)?;
        }

        match self.order {
            SortOrder::BuiltIn(key, options) => {
                capability::check_task(algorithm, &Task::new(len, key, value, options))?;
            }
            SortOrder::Comparator(_) => capability::check_comparator(algorithm)?,
        }
        self.segments.map_or(Ok(()), |_| capability::check_segments(algorithm))?;
        Ok(len)
    }
}

/// A comparator is compiled even for no keys, so that a mistake in it shows on any input.
fn has_work(order: SortOrder, len: usize) -> bool {
    match order {
        SortOrder::BuiltIn(key, options) => len > 0 && !options.bits(key).is_empty(),
        SortOrder::Comparator(_) => true,
    }
}
