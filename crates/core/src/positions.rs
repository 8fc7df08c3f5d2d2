//! Numbering an array, for argsort.

use crate::{Error, Result};
use gpusort_device::{DeviceKind, Program, SliceMut, Stream};
use gpusort_keys::ValueType;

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

/// Queues writing each element's own index into it.
pub fn number(stream: &Stream, position: ValueType, array: SliceMut<u8>) -> Result<()> {
    let (device, len) = (stream.device(), array.slice().len() / position.bytes());
    if device.kind() == DeviceKind::Host {
        if position == ValueType::U32 {
            array
                .cast::<u32>()?
                .into_host()?
                .iter_mut()
                .zip(0..=u32::MAX)
                .for_each(|(at, index)| *at = index);
        } else {
            array
                .cast::<u64>()?
                .into_host()?
                .iter_mut()
                .zip(0..)
                .for_each(|(at, index)| *at = index);
        }
        return Ok(());
    }
    let program = Program::built_in("common/positions.cu");
    let module = device.module(&program.define("POSITION_BYTES", position.bytes() as u8))?;
    let kernel = module.kernel("number")?;
    let resident = 2 * device.properties().multiprocessors as usize;
    let blocks = len.div_ceil(kernel.threads()).min(resident);
    // SAFETY: the arguments are the kernel's, and it writes `len` positions.
    Ok(unsafe { kernel.launch(stream, blocks, &[&array.slice().address(), &(len as u64)]) }?)
}
