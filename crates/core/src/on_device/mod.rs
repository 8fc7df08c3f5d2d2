//! A count of keys, or the offsets of segments, that only the device knows.
//!
//! The host plans for a bound. Before the sort, a small kernel checks the caller's numbers and leaves valid ones in the
//! scratch, so nothing waits, and no later kernel can go out of bounds.

mod count;
mod offsets;

pub(crate) use count::Span;

use crate::scratch::Growing;
use crate::{Error, Result, Segments};
use gpusort_device::{Device, DeviceKind, Program, Slice, SliceMut, Stream};

/// What the numbers on the device mean.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum OnDevice {
    /// One number says how many keys to sort, from the first on. The arrays' length is its bound, and stands in for
    /// a count that is invalid.
    Count {
        /// Whether arrays that only take a result get the rest of the input too, as if it had been sorted where it
        /// lies. Otherwise nothing past the count is written.
        copies_rest: bool,
    },
    /// Segment `i` reaches from number `i` up to the next. Equal rows stand in for offsets that are invalid.
    Offsets {
        /// The number of segments.
        segments: usize,
        /// No segment has more keys than this.
        longest: usize,
    },
}

/// The numbers themselves.
#[derive(Debug)]
pub struct Numbers<'a> {
    /// What they mean.
    pub meaning: OnDevice,
    /// Their bytes.
    pub array: Slice<'a, u8>,
    /// The size of one: 4 or 8. They may have a sign.
    pub number_bytes: usize,
    /// A word in which the device sets a bit if they are invalid. [`check_faults`] explains it.
    pub faults: Option<SliceMut<'a, u32>>,
}

// `gpusort.h` has the same bits.
const INVALID_COUNT: u32 = 1;
const INVALID_OFFSETS: u32 = 2;

/// Gives the error for what sorts have left in a word of faults that began as 0.
pub fn check_faults(word: u32) -> Result<()> {
    let count = "a count on the GPU was negative or above the number of keys, so all were sorted";
    let offsets = "offsets on the GPU did not start at 0, fell, did not end at the number of keys, or \
                   made a segment longer than its bound, so equal rows were sorted instead";
    let found = [(INVALID_COUNT, count), (INVALID_OFFSETS, offsets)];
    let found = Vec::from_iter(found.iter().filter(|(bit, _)| word & bit != 0).map(|it| it.1));
    if found.is_empty() { Ok(()) } else { Err(Error::Invalid(found.join("; "))) }
}

impl OnDevice {
    /// Whether this is a count, and not offsets.
    pub fn is_count(self) -> bool {
        matches!(self, Self::Count { .. })
    }

    /// How many numbers there are.
    pub fn numbers(self) -> usize {
        if let Self::Offsets { segments, .. } = self { segments + 1 } else { 1 }
    }

    /// For offsets, what the host knows of the segments of `len` keys. A request has no `others` beside them.
    pub(crate) fn segments(
        this: Option<Self>,
        others: Option<&Segments>,
        len: usize,
    ) -> Result<Option<Segments>> {
        match (this, others) {
            (Some(_), Some(_)) => Err(Error::Unsupported(
                "a count or offsets on the GPU go with no other segments".into(),
            )),
            (Some(Self::Offsets { segments, longest }), _) => {
                Segments::bounded(len, segments, longest).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// The device code that checks such numbers.
    pub(crate) fn program(self) -> Program {
        Program::built_in(if self.is_count() { count::FILE } else { offsets::FILE })
    }

    /// The room for what that check leaves.
    pub(crate) fn scratch_bytes(self) -> usize {
        match self {
            Self::Count { .. } => count::SCRATCH_BYTES,
            Self::Offsets { segments, .. } => offsets::scratch_bytes(segments),
        }
    }
}

impl Numbers<'_> {
    /// Refuses what the host can see to be wrong, for a sort of `len` keys.
    pub(crate) fn check(&self, device: &Device, len: usize) -> Result<()> {
        if device.kind() == DeviceKind::Host {
            return Err(Error::Unsupported(
                "a sort on the CPU takes its count and its offsets from the host".into(),
            ));
        }
        let name = if self.meaning.is_count() { "count" } else { "offsets" };
        let (wanted, bytes, address) =
            (self.meaning.numbers(), self.number_bytes, self.array.address());
        if !matches!(bytes, 4 | 8) {
            return Err(Error::Invalid(format!("the {name} must be in 4 or 8 bytes, not {bytes}")));
        }
        if !address.is_multiple_of(bytes as u64) {
            return Err(Error::Invalid(format!("the {name} must be aligned to {bytes} bytes")));
        }
        if self.array.len() != wanted * bytes {
            let given = self.array.len() / bytes;
            return Err(Error::Invalid(format!("the {name} must be {wanted} long, not {given}")));
        }
        if bytes == 4 && u32::try_from(len).is_err() {
            return Err(Error::Invalid(format!("the {name} of {len} keys must have 8 bytes")));
        }
        self.faults.iter().try_for_each(|word| word.slice().check_on(device))?;
        Ok(self.array.check_on(device)?)
    }

    /// Queues the check for a sort of `len` keys, and gives what the sort is to use in the numbers' place.
    pub(crate) fn queue_check(
        &self,
        stream: &Stream,
        len: usize,
        room: &mut Growing,
    ) -> Result<Checked> {
        let room = room.first(stream.device(), self.meaning.scratch_bytes())?;
        let faults = self.faults.as_ref().map_or(0, |word| word.slice().address());
        // The twin of `Given` in `kernels/common/given.cuh`.
        let given = |bit: u32| [self.array.address(), self.number_bytes as u64, faults, bit.into()];
        Ok(match self.meaning {
            OnDevice::Count { copies_rest } => {
                let [counted, rest] = count::read(stream, given(INVALID_COUNT), len, room)?;
                Checked { counted, rest: copies_rest.then_some(rest), segments: None }
            }
            OnDevice::Offsets { segments, longest } => {
                let bounds = Segments::bounded(len, segments, longest)?;
                let segments = offsets::check(stream, given(INVALID_OFFSETS), bounds, room)?;
                Checked { segments: Some(segments), ..Checked::default() }
            }
        })
    }
}

/// Valid numbers in the scratch, which last until its next use. The default is for a request that has none.
#[derive(Default)]
pub(crate) struct Checked {
    /// The keys to sort.
    pub counted: Span,
    /// Those after them, if they are to be copied.
    pub rest: Option<Span>,
    pub segments: Option<Segments>,
}
