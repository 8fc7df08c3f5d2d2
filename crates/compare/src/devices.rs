//! Opening a device in this process.

use gpusort_device::toolchain::Nvrtc;
use gpusort_device::{Device, Emulation, Result};

/// The first GPU, if it can run our kernels.
pub fn gpu() -> Result<Device> {
    let device = Device::gpu(0)?;
    Nvrtc::find(Some(device.properties().driver_version.0))?;
    Ok(device)
}

pub fn emulator() -> Result<Device> {
    Device::best_emulator(Emulation::H100)
}
