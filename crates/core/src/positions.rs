//! Numbering an array, for argsort.

use crate::{Error, Result};
use gpusort_device::{DeviceKind, Program, SliceMut, Stream};
use gpusort_keys::Bits;

/// Queues writing each element's own index into it.
pub fn number<P: Bits>(stream: &Stream, positions: SliceMut<P>) -> Result<()> {
    let (device, len) = (stream.device(), positions.slice().len());
    if len.saturating_sub(1) as u64 > P::TYPE.mask() {
        return Err(Error::Invalid(format!("{} cannot number {len} keys; use u64", P::TYPE)));
    }
    if device.kind() == DeviceKind::Host {
        (0..).zip(positions.into_host()?).for_each(|(index, slot)| *slot = P::from_low_bits(index));
        return Ok(());
    }
    let program = Program::built_in("common/positions.cu");
    let module = device.module(&program.define("POSITION_BYTES", size_of::<P>() as u8))?;
    let kernel = module.kernel("number")?;
    let resident = 2 * device.properties().multiprocessors as usize;
    let blocks = len.div_ceil(kernel.threads()).min(resident);
    // SAFETY: the arguments are the kernel's, and it writes `len` positions.
    Ok(unsafe { kernel.launch(stream, blocks, &[&positions.slice().address(), &(len as u64)]) }?)
}
