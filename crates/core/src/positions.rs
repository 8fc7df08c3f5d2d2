//! An argsort's positions.

use crate::{Error, Result, Segments};
use bytemuck::NoUninit;
use gpusort_device::{DeviceKind, Program, SliceMut, Stream};
use gpusort_keys::ValueType;

/// The twin of `Numbering` in `kernels/common/numbering.cuh`, which says what each field means.
#[derive(Debug, Clone, Copy, NoUninit)]
#[repr(C)]
pub struct Numbering {
    pub(crate) source: u64,
    pub(crate) first: u32,
    pub(crate) keeps_keys: u16,
    pub(crate) is_per_segment: u16,
}

impl Numbering {
    /// For a sort that makes no positions.
    pub(crate) fn of_keys_at(source: u64) -> Self {
        Self { source, first: 0, keeps_keys: 1, is_per_segment: 0 }
    }

    /// The address from which the keys are read.
    pub fn source(&self) -> u64 {
        self.source
    }

    /// The same, once the keys have been moved to this address.
    #[must_use]
    pub fn with_source(self, source: u64) -> Self {
        Self { source, ..self }
    }
}

/// Refuses unless `room` positions of this type can number `len` keys.
pub fn check(len: usize, position: ValueType, room: usize) -> Result<()> {
    if len != room {
        return Err(Error::Invalid(format!(
            "there are {len} keys and room for {room} positions; the two must be equal"
        )));
    }
    if position == ValueType::U32 && u32::try_from(len.saturating_sub(1)).is_err() {
        return Err(Error::Invalid(format!("u32 cannot number {len} keys; use u64")));
    }
    Ok(())
}

/// Queues writing into each element its index within its segment.
pub fn number(
    stream: &Stream,
    position: ValueType,
    array: SliceMut<u8>,
    segments: Option<&Segments>,
) -> Result<()> {
    let (device, len) = (stream.device(), array.slice().len() / position.bytes());
    let whole = Segments::rows(len, len.max(1))?;
    let segments = segments.unwrap_or(&whole);
    if device.kind() == DeviceKind::Host {
        let start = segments.starts(stream)?;
        let positions =
            (0..segments.count()).flat_map(|index| 0..(start(index + 1) - start(index)) as u64);
        if position == ValueType::U32 {
            let array = array.cast::<u32>()?.into_host()?;
            positions.zip(array).for_each(|(position, at)| *at = position as u32);
        } else {
            let array = array.cast::<u64>()?.into_host()?;
            positions.zip(array).for_each(|(position, at)| *at = position);
        }
        return Ok(());
    }
    let program = Program::built_in("common/positions.cu");
    let module = device.module(&program.define("POSITION_BYTES", position.bytes() as u8))?;
    let kernel = module.kernel("number")?;
    let resident = 2 * device.properties().multiprocessors as usize;
    let blocks = len.div_ceil(kernel.threads()).min(resident);
    // SAFETY: the arguments are the kernel's, and it writes `len` positions.
    Ok(unsafe {
        kernel.launch(stream, blocks, &[&array.slice().address(), &segments.kernel_argument()])
    }?)
}
